-- The newest revision of each definition. A deleted id keeps its row, so its revision numbers are never used twice.
create table definitions (
  kind text not null,
  id text not null,
  revision integer not null,
  deleted integer not null,
  primary key (kind, id)
);

create table definition_revisions (
  kind text not null,
  id text not null,
  revision integer not null,
  digest text not null,
  created_at bigint not null,
  summary text not null,
  body text not null,
  primary key (kind, id, revision)
);

-- What each definition's file held when it was last read.
create table definition_files (
  kind text not null,
  id text not null,
  digest text not null,
  primary key (kind, id)
);
