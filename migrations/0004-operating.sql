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
