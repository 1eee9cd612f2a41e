-- Every reading of a listed logger, once, with the file that it came from.
CREATE OR REPLACE VIEW public.traced_readings AS
SELECT office, place, quantity, serial, observed_at, thousandths / 1000::float8 AS value,
    file, sha256, midnight AS utc_day
FROM (
    SELECT
        p.office, p.place, s.quantity, s.serial, p.since, p.until, s.sha256, g.midnight,
        e.paths[1] AS file,
        -- Times are listed or evenly spaced. The one of these two that runs out gives NULL.
        unnest(g.offsets_ms) AS listed_ms,
        generate_series(
            g.offsets_ms[1], g.offsets_ms[1] + g.step_ms * (cardinality(g.thousandths) - 1), g.step_ms
        ) AS even_ms,
        unnest(g.thousandths) AS thousandths
    FROM bpm.placements AS p
    INNER JOIN bpm.series AS s ON p.logger = s.logger
    INNER JOIN bpm.segments AS g ON s.series_id = g.series_id
    LEFT JOIN bpm.exports AS e ON s.sha256 = e.sha256
    WHERE g.midnight < p.until AND g.midnight + interval '24 hours' > p.since
) AS unpacked
CROSS JOIN LATERAL (
    SELECT midnight + coalesce(listed_ms, even_ms) * interval '1 millisecond' AS observed_at
) AS timed
-- PostgreSQL works out `observed_at` at each mention, so the cheap tests come first.
WHERE (since <= midnight OR observed_at >= since)
    AND (until >= midnight + interval '24 hours' OR observed_at < until)
    AND thousandths <> -999000;  -- Marks where a table's sensor became unavailable.

CREATE OR REPLACE VIEW public.readings AS
SELECT office, place, quantity, serial, observed_at, value FROM public.traced_readings;

-- The rows of `readings` in [since, until), unpacking those days alone.
CREATE OR REPLACE FUNCTION public.readings_between(since timestamptz, until timestamptz)
RETURNS SETOF public.readings LANGUAGE sql STABLE AS $$
    SELECT office, place, quantity, serial, observed_at, value
    FROM public.traced_readings
    WHERE utc_day > since - interval '24 hours' AND utc_day < until
        AND observed_at >= since AND observed_at < until
$$;

-- Segments as Python reads them: see `lab/warehouse/segments.py`.
CREATE OR REPLACE VIEW bpm.segments_as_bytes AS
SELECT
    series_id, midnight, conflicts, packed,
    CASE WHEN packed IS NULL THEN array_send(offsets_ms) END AS offsets_ms,
    CASE WHEN packed IS NULL THEN array_send(thousandths) END AS thousandths,
    array_send(hidden_offsets_ms) AS hidden_offsets_ms,
    array_send(hidden_thousandths) AS hidden_thousandths
FROM bpm.segments;
