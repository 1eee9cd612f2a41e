-- name: lock
SELECT pg_advisory_xact_lock(hashtextextended('bpm:' || :name, 0));

-- name: exists
SELECT count(*) > 0 FROM pg_tables WHERE schemaname = 'bpm' AND tablename = 'migrations';

-- name: create
CREATE SCHEMA IF NOT EXISTS bpm;
CREATE TABLE IF NOT EXISTS bpm.migrations (
    name text PRIMARY KEY,
    applied_at timestamptz NOT NULL DEFAULT now()
);

-- name: applied
SELECT name FROM bpm.migrations;

-- name: record
DELETE FROM bpm.migrations WHERE name <> ALL(:names);
INSERT INTO bpm.migrations (name) SELECT unnest(:names) ON CONFLICT DO NOTHING;

-- name: open_read_only
SET TRANSACTION READ ONLY;
SELECT bpm.open_cursor('answer', :query);

-- name: fetch
FETCH 20000 FROM answer;

-- name: mark
SELECT value FROM bpm.marks WHERE office = :office AND mark = :mark;

-- name: set_mark
INSERT INTO bpm.marks AS m (office, mark, value) VALUES (:office, :mark, :value)
ON CONFLICT (office, mark) DO UPDATE SET value = excluded.value
WHERE m.value IS DISTINCT FROM excluded.value;
