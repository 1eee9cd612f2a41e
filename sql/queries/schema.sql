-- name: begin
-- For this transaction alone, because PgBouncer drops a connection's settings or lends them to others.
-- A lock is an idle transaction that lasts as long as its work, so no time-out may end it.
SELECT
    set_config('timezone', :lab_timezone, true),
    set_config('jit', 'off', true),
    set_config('idle_in_transaction_session_timeout', '0', true);

-- name: lock
SET LOCAL statement_timeout = 0;
SET LOCAL lock_timeout = 0;
SELECT set_config('transaction_timeout', '0', true)
WHERE current_setting('transaction_timeout', true) IS NOT NULL;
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

-- name: drop_views
-- Every view and function that any release's sql/views has made. A retired one stays listed.
DROP FUNCTION IF EXISTS public.readings_between;
DROP VIEW IF EXISTS
    bpm.quiet_loggers, bpm.segments_as_bytes, bpm.unplaced_readings,
    public.conflicts, public.decisions, public.events,
    public.findings, public.light_states, public.lost_files, public.readings,
    public.rejected_files, public.scored_events, public.traced_readings, public.unlisted_loggers;

-- name: grants_on_views
-- Statements that give other roles back their access, which a dropped view takes with it.
SELECT format(
    'DO %L',
    format(
        'BEGIN GRANT %s ON public.%I TO %s %s; EXCEPTION WHEN undefined_table THEN END',
        access.privilege_type,
        c.relname,
        CASE WHEN access.grantee = 0 THEN 'PUBLIC' ELSE CAST(CAST(access.grantee AS regrole) AS text) END,
        CASE WHEN access.is_grantable THEN 'WITH GRANT OPTION' END
    )
)
FROM pg_class AS c
CROSS JOIN LATERAL aclexplode(c.relacl) AS access
WHERE c.relkind = 'v' AND c.relnamespace = CAST('public' AS regnamespace)
    AND pg_has_role(c.relowner, 'USAGE') AND access.grantee <> c.relowner;
