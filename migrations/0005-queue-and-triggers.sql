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

-- What is known of a trigger besides its definition.
create table triggers (
  workflow_id text not null,
  trigger_id text not null,
  paused integer not null,
  primary key (workflow_id, trigger_id)
) without rowid;
