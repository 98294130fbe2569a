-- The only truth about an execution and its children. A row holds the events of one commit, as log-row.ts writes
-- them, and "sequence" is the number of events before them.
create table execution_log (
  execution_id text not null,
  sequence integer not null,
  events text not null,
  primary key (execution_id, sequence)
);

-- Inputs, prompts, answers and results, each stored once. Events refer to them by key, and hold the shortest
-- themselves.
create table execution_values (
  execution_id text not null,
  key text not null,
  body text not null,
  primary key (execution_id, key)
);

-- This table and those below are projections of the log, written in the same transaction.
create table executions (
  id text primary key,
  workflow_id text not null,
  status text not null,
  -- 1 while commands are in flight: these are taken up again at a start.
  busy integer not null,
  wake_at bigint,
  ended_at bigint,
  idempotency_key text,
  request_digest text,
  summary text not null
) without rowid;
create index executions_by_workflow on executions (workflow_id, id);
create index executions_by_status on executions (status, id);
create index executions_by_workflow_and_status on executions (workflow_id, status, id);
create index busy_executions on executions (id) where busy = 1;
create index sleeping_executions on executions (wake_at, id) where wake_at is not null;
create index ended_executions on executions (ended_at) where ended_at is not null;
create unique index executions_by_idempotency_key on executions (idempotency_key) where idempotency_key is not null;

-- "label" is a digest of name:value.
create table execution_labels (
  execution_id text not null,
  label text not null,
  primary key (execution_id, label)
) without rowid;
create index executions_by_label on execution_labels (label, execution_id);

-- Open tasks only.
create table tasks (
  id text primary key,
  position text not null,
  execution_id text not null,
  workflow_id text not null,
  kind text not null,
  body text not null
);
create index tasks_in_order on tasks (position);
create index tasks_by_kind on tasks (kind, position);
create index tasks_by_execution on tasks (execution_id, position);
create index tasks_by_workflow on tasks (workflow_id, position);
