-- Past verdicts, without the content that was judged.
create table evaluations (
  id text primary key,
  gate_id text not null,
  execution_id text,
  created_at bigint not null,
  body text not null
);
create index evaluations_by_gate on evaluations (gate_id, id);
create index evaluations_by_execution on evaluations (execution_id) where execution_id is not null;
create index lone_evaluations_by_age on evaluations (created_at) where execution_id is null;

-- Running totals, so that metrics cost the same however much is stored.
create table counters (
  subject text not null,
  name text not null,
  count bigint not null,
  total double precision not null,
  primary key (subject, name)
) without rowid;
