-- The root executions that wait for a place, or have one. "lane" is a digest of the workflow's id and the key, and
-- "places" is the limit that the execution started under. Its "stage" goes from waiting to called to running, and is
-- held instead of waiting while its trigger is paused.
create table queue (
  execution_id text primary key,
  workflow_id text not null,
  trigger_id text,
  lane text not null,
  places integer not null,
  stage text not null
) without rowid;
create index queue_by_lane on queue (lane, stage, execution_id);
create index queue_by_stage on queue (stage, execution_id);
create index queue_by_workflow on queue (workflow_id, execution_id);

-- The triggers of the live workflows. "body" is the trigger as it is defined. "next_time" is a schedule's cursor: the
-- first time that has been neither started nor passed over. It is null for a hook, and while the schedule is paused.
-- "error" says why it could not start its workflow the last time that it tried.
create table triggers (
  workflow_id text not null,
  trigger_id text not null,
  body text not null,
  paused integer not null,
  next_time bigint,
  last_time bigint,
  last_completed_time bigint,
  last_execution_id text,
  error text,
  primary key (workflow_id, trigger_id)
) without rowid;
create index triggers_by_time on triggers (next_time, workflow_id, trigger_id);
create index triggers_failing on triggers (workflow_id, trigger_id, error) where error is not null;
