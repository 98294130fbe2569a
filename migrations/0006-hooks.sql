-- The deliveries that hooks have accepted lately, by a digest of the hook's name and of what identifies each.
create table hook_deliveries (
  digest text primary key,
  received_at bigint not null
) without rowid;
create index hook_deliveries_by_age on hook_deliveries (received_at);

-- A delivery's leave for one trigger to start one execution. It is open until it has an "execution_id", which is set in
-- that execution's first commit and outlives its erasure, or a "failure", which is an error's code.
create table hook_tickets (
  id text primary key,
  delivery text not null,
  workflow_id text not null,
  trigger_id text not null,
  execution_id text,
  failure text
) without rowid;
create index hook_tickets_by_delivery on hook_tickets (delivery, id);

-- What any revision of a definition can be looked up by, such as the hooks that a workflow listens to.
create table definition_keys (
  kind text not null,
  key text not null,
  id text not null,
  primary key (kind, key, id)
) without rowid;
