-- An id's release is in its own row, so that one query tells which revision a bare id means. "release_body" is all of
-- it as JSON, and "released" its revision again, to join by. Both are null while the newest revision is live.
alter table definitions add column released integer;
alter table definitions add column release_body text;
alter table definition_revisions add column was_released integer;
-- The revisions of the suite's own gates, which a run must share with what is live to count for a release.
alter table suite_runs add column judge_pins text;
