-- A digest of each name that may answer the task, joined by spaces. It is null where a role is enough.
alter table tasks add column approvers text;
