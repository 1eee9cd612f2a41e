-- Totals over an office's whole history. The Lab page shows them for every office at once, so they
-- are added up when the office's readings change, and not each time that someone looks.

-- The hours for which a logger has data at a place.
CREATE TABLE bpm.logger_hours (
    office text NOT NULL REFERENCES bpm.offices ON DELETE CASCADE,
    logger text NOT NULL,
    place text NOT NULL,
    first_hour timestamptz NOT NULL,
    last_hour timestamptz NOT NULL,
    hours integer NOT NULL,
    PRIMARY KEY (office, logger, place)
);

-- How long the lamp's state is measured, inferred or both, and how long it is unknown for each reason.
CREATE TABLE bpm.lamp_hours (
    office text NOT NULL REFERENCES bpm.offices ON DELETE CASCADE,
    kind text NOT NULL,
    hours float8 NOT NULL,
    PRIMARY KEY (office, kind)
);

CREATE FUNCTION bpm.add_up_hours(office_name text) RETURNS void LANGUAGE sql AS $$
    DELETE FROM bpm.logger_hours WHERE office = office_name;
    DELETE FROM bpm.lamp_hours WHERE office = office_name;

    INSERT INTO bpm.logger_hours
    SELECT office_name, logger, place, min(hour), max(hour), count(*)
    FROM (SELECT DISTINCT logger, place, hour FROM bpm.hours WHERE office = office_name) AS covered
    GROUP BY logger, place;

    WITH office AS (
        SELECT
            coalesce(range_agg(stretch) FILTER (WHERE NOT inferred AND light_on), '{}') AS measured_on,
            coalesce(range_agg(stretch) FILTER (WHERE NOT inferred AND NOT light_on), '{}') AS measured_off,
            coalesce(range_agg(stretch) FILTER (WHERE inferred), '{}') AS inferred
        FROM bpm.light_stretches, int8range(since_ms, until_ms) AS stretch
        WHERE office = office_name
    ),

    verdicts AS (
        SELECT verdict, range_agg(int8range(since_ms, until_ms)) AS stretches
        FROM bpm.inferred_stretches
        WHERE office = office_name
        GROUP BY verdict
    ),

    desks AS (
        SELECT
            coalesce((SELECT stretches FROM verdicts WHERE verdict = 'on'), '{}') AS any_on,
            coalesce((SELECT stretches FROM verdicts WHERE verdict = 'off'), '{}') AS any_off
    ),

    kinds (kind, stretches) AS (
        SELECT 'measured', measured_on + measured_off FROM office
        UNION ALL
        SELECT 'inferred', inferred FROM office
        UNION ALL
        SELECT 'compared', (measured_on + measured_off) * (any_on + any_off) FROM office, desks
        UNION ALL
        SELECT 'agreeing', measured_on * any_on + measured_off * (any_off - any_on) FROM office, desks
        UNION ALL
        SELECT verdict, stretches - (measured_on + measured_off + inferred) FROM office, verdicts
    )

    INSERT INTO bpm.lamp_hours
    SELECT office_name, kind, CAST(sum(upper(stretch) - lower(stretch)) AS float8) / 3600000
    FROM kinds, unnest(stretches) AS stretch
    GROUP BY kind;
$$;

SELECT bpm.add_up_hours(office) FROM bpm.offices;
