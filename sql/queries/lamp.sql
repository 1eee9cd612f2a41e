-- name: day_signatures
SELECT day, signature FROM bpm.office_days WHERE office = :office;

-- name: week_signatures
SELECT week, signature FROM bpm.inferred_weeks WHERE office = :office;

-- name: failed_illuminance
SELECT logger, since, until FROM bpm.failed_stretches
WHERE office = :office AND holds_back AND quantity = 'illuminance'
ORDER BY logger, since, until;

-- name: remove_weeks
DELETE FROM bpm.inferred_weeks WHERE office = :office AND week = ANY(CAST(:weeks AS integer[]));

-- name: add_weeks
COPY bpm.inferred_weeks (office, week, signature) FROM STDIN (FORMAT csv);

-- name: add_inferred
COPY bpm.inferred_stretches (office, week, logger, since_ms, until_ms, verdict, blur_ms)
FROM STDIN (FORMAT csv);

-- name: inferred
SELECT logger, since_ms, until_ms, verdict, blur_ms FROM bpm.inferred_stretches
WHERE office = :office
ORDER BY logger, since_ms;

-- name: stretches
SELECT since_ms, until_ms, light_on, inferred FROM bpm.light_stretches WHERE office = :office;

-- name: remove_stretches
DELETE FROM bpm.light_stretches
WHERE office = :office AND since_ms = ANY(CAST(:starts_ms AS bigint[]));

-- name: add_stretches
COPY bpm.light_stretches (office, since_ms, until_ms, light_on, inferred) FROM STDIN (FORMAT csv);

-- name: hours
-- How long the state is measured, inferred or both, and how long it is unknown for each reason.
WITH office AS (
    SELECT
        coalesce(range_agg(stretch) FILTER (WHERE NOT inferred AND light_on), '{}') AS measured_on,
        coalesce(range_agg(stretch) FILTER (WHERE NOT inferred AND NOT light_on), '{}') AS measured_off,
        coalesce(range_agg(stretch) FILTER (WHERE inferred), '{}') AS inferred
    FROM bpm.light_stretches, int8range(since_ms, until_ms) AS stretch
    WHERE office = :office
),

verdicts AS (
    SELECT verdict, range_agg(int8range(since_ms, until_ms)) AS stretches
    FROM bpm.inferred_stretches
    WHERE office = :office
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

SELECT kind, CAST(sum(upper(stretch) - lower(stretch)) AS float8) / 3600000 AS hours
FROM kinds, unnest(stretches) AS stretch
GROUP BY kind
ORDER BY hours DESC, kind ASC;
