-- Which executions were forked, and into what. Once a fork is erased its "fork_id" is empty, so that its source
-- still counts as forked.
create table forks (
  source_id text not null,
  fork_id text not null,
  primary key (source_id, fork_id)
) without rowid;

-- The summary's usage, split by model. It is null where no model was used, and where release 1.0.0 wrote the row last.
alter table executions add column usage_by_model text;
