-- name: make_reader
-- A role that nobody can log in as, with the right to read each view. On a shared server our own
-- account may be unable to make or take it.
DO $$
DECLARE
    view record;
BEGIN
    IF to_regrole('bpm_reader') IS NULL THEN
        CREATE ROLE bpm_reader;
        GRANT bpm_reader TO CURRENT_USER;
    END IF;
    FOR view IN
        SELECT CAST(c.oid AS regclass) AS name, nspname
        FROM pg_class AS c
        INNER JOIN pg_namespace AS n ON c.relnamespace = n.oid
        WHERE relkind IN ('v', 'm') AND nspname = ANY(current_schemas(false))
            AND pg_has_role(relowner, 'USAGE') AND NOT has_table_privilege('bpm_reader', c.oid, 'SELECT')
    LOOP
        EXECUTE 'GRANT USAGE ON SCHEMA ' || quote_ident(view.nspname) || ' TO bpm_reader';
        EXECUTE 'GRANT SELECT ON ' || view.name || ' TO bpm_reader';
    END LOOP;
EXCEPTION WHEN insufficient_privilege THEN
    NULL;
END $$;

-- name: become_reader
-- A query could undo SET ROLE, but not from inside a SECURITY DEFINER function. So these two do
-- all of its planning and running. A cursor takes a single statement, so the query cannot end its
-- transaction either. Returns whether the role that we are left with can read files.
SELECT set_config('search_path', string_agg(quote_ident(name), ','), true)
FROM unnest(current_schemas(false)) AS name;
SELECT set_config('role', 'bpm_reader', true) WHERE pg_has_role(to_regrole('bpm_reader'), 'MEMBER');
CREATE FUNCTION pg_temp.open_answer(query text) RETURNS void SECURITY DEFINER LANGUAGE plpgsql AS $$
DECLARE
    answer refcursor = 'answer';
BEGIN
    OPEN answer NO SCROLL FOR EXECUTE query;
END $$;
CREATE FUNCTION pg_temp.next_rows() RETURNS SETOF text SECURITY DEFINER LANGUAGE plpgsql AS $$
DECLARE
    one record;
BEGIN
    FOR one IN EXECUTE 'FETCH 20000 FROM answer' LOOP
        RETURN NEXT CAST(one AS text);
    END LOOP;
END $$;
SET TRANSACTION READ ONLY;
SELECT has_function_privilege('pg_read_file(text)', 'EXECUTE');

-- name: open
-- Fetching no row gives the columns, and runs nothing.
SELECT pg_temp.open_answer(:query);
FETCH 0 FROM answer;

-- name: fetch
-- Each row as PostgreSQL writes a record: CSV in brackets.
SELECT pg_temp.next_rows();
