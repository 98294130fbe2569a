-- What is too large for Temporal to hold is kept here for a while, and Temporal gets its key. Empty on SQLite.
create table payloads (
  key text primary key,
  created_at bigint not null,
  body text not null
);
create index payloads_by_age on payloads (created_at);
