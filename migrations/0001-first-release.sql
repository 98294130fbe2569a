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

-- This table, the labels and the tasks are projections of the log, written in the same transaction.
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

-- A key is stored as its SHA-256 digest, and a revoked one not at all.
create table api_keys (
  id text primary key,
  digest text not null unique,
  body text not null
);

create table audit (
  id text primary key,
  created_at bigint not null,
  body text not null
) without rowid;

-- Webhook messages that have not been delivered. "due_at" is null once one has been given up.
create table deliveries (
  id text primary key,
  webhook text not null,
  execution_id text,
  created_at bigint not null,
  due_at bigint,
  attempts integer not null,
  body text not null
);
create index due_deliveries on deliveries (webhook, due_at, id) where due_at is not null;
create index deliveries_by_age on deliveries (created_at);
create index deliveries_by_execution on deliveries (execution_id) where execution_id is not null;

-- What is too large for Temporal to hold is kept here for a while, and Temporal gets its key. Empty on SQLite.
create table payloads (
  key text primary key,
  created_at bigint not null,
  body text not null
);
create index payloads_by_age on payloads (created_at);
