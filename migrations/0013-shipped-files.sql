-- "is_shipped" is 1 if the file that was last read under the id was in the shipped folder, and not in one of the user's.
alter table definition_files add column is_shipped integer;
-- These are the digests of the files that release 1.0.0 shipped.
update definition_files set is_shipped = 1 where digest in (
  '6fc0bfab944d4b98b48086a41778066a952f58c0d0610747addb9e28c4de28a9',
  '995339e6b83587da534eba74014f9a876b7913c273183f7e7f58e2830b2d9a54',
  '1e96a9cf1a64ab9c152f68e3c540b29b4dbd6d8e336116c91067d4df7b599a9f',
  'ce6432d368626881233c8408cb82ab9f78acd60e60010633e0207eceac4b5d75',
  '26dc89af4e8f86a72a6e267a1780570c8939eecb1c544ee34dcf62e320a5b360',
  '429000d1f464562eecdacad56c3126ee9142de1640a1dbbb2bd8274b8d5063a1',
  'f532557b1f39c82551e30764c1a40f3877806fd755a7277a01ed824831a01b16',
  '5e52803436d1c811ba0f664e8b96172ad6b8da17f1e231f167a815b2cb395c2c',
  '27eb2a6c18e780d4837f1213c8cf6b4c6b932eeef18f4703b37bf29f3b656159',
  '68aac99c2b19b892f00bdbdbd3b6bfbc2f4d2cf73540df74677a9f70b4d81370',
  '31a02c25d085023a5721558344925de641d212ea439befe3f1e5ab30ca973555',
  'fd1303fdee74c6d1cb32f760042e8592215d48b0305b3fe10e45d13cffec27b6'
);
