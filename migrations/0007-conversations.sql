-- The conversations that have a turn. "id" is a digest of the workflow's id and the key, "key" is JSON, and "recency"
-- is the time of the last turn followed by the id, to list them by.
create table conversations (
  id text primary key,
  workflow_id text not null,
  key text not null,
  turns integer not null,
  last_position integer not null,
  recency text not null
);
create index conversations_by_workflow on conversations (workflow_id, recency);

-- "body" refers to values of the root execution that wrote the turn. A fork that takes a turn over keeps its "id".
create table conversation_turns (
  id text primary key,
  conversation_id text not null,
  position integer not null,
  execution_id text not null,
  created_at bigint not null,
  body text not null
);
create index turns_in_order on conversation_turns (conversation_id, position);
create index turns_by_execution on conversation_turns (execution_id);
