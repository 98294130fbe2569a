-- A suite's run is a root execution, and this is a projection of it. "report" is null until it has ended. "pins" and
-- "model" are those of its last variant, which a release goes by.
create table suite_runs (
  run_id text primary key,
  suite_id text not null,
  suite_revision integer not null,
  passed integer not null,
  pins text not null,
  model text,
  report text
) without rowid;
create index suite_runs_by_suite on suite_runs (suite_id, run_id);
