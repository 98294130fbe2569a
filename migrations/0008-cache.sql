-- Answers that passed their gates. "key" is a digest of the request and of what the gates see, "answer" is a digest
-- of the result, and "body" refers to values of the root execution that got it.
create table cached_answers (
  key text primary key,
  workflow_id text not null,
  execution_id text not null,
  answer text not null,
  created_at bigint not null,
  expires_at bigint not null,
  body text not null
);
create index cached_answers_by_workflow on cached_answers (workflow_id);
create index cached_answers_by_execution on cached_answers (execution_id);
create index cached_answers_by_expiry on cached_answers (expires_at);
