-- name: add_file
INSERT INTO bpm.table_files (sha256, table_name, sensors, first_ms, last_ms, pulses_ms, problems)
VALUES (:sha256, :table, :sensors, :first_ms, :last_ms, :pulses_ms, :problems);
DELETE FROM bpm.settled_tables WHERE table_name = :table;

-- name: add_series
INSERT INTO bpm.table_series (series_id, step_ms, poll_ms, low, high, day_digests)
VALUES (:series_id, :step_ms, :poll_ms, :low, :high, CAST(:day_digests AS bigint[]));

-- name: nested_files
-- The loaded files that could hold all the rows of a new one, or whose rows it could hold.
SELECT e.sha256, e.paths, e.table_rows, e.serials, holds_it
FROM bpm.table_files AS f
INNER JOIN bpm.exports AS e ON f.sha256 = e.sha256
CROSS JOIN LATERAL (
    SELECT
        f.first_ms <= :first_ms AND f.last_ms >= :last_ms AND f.sensors @> CAST(:sensors AS text[])
            AS holds_it,
        f.first_ms >= :first_ms AND f.last_ms <= :last_ms AND f.sensors <@ CAST(:sensors AS text[])
            AS lies_within
    WHERE f.last_ms >= :first_ms AND f.first_ms <= :last_ms
) AS nesting
WHERE f.table_name = :table AND f.sha256 <> :sha256 AND (holds_it OR lies_within)
ORDER BY e.table_rows DESC;

-- name: pass_on_replaced
UPDATE bpm.exports SET replaced_by = :by WHERE replaced_by = :sha256;

-- name: forget_spares
-- Of the files that one has replaced, the largest are kept, up to its own size, in case it is
-- withdrawn. Its own earlier versions are not: they are withdrawn with it.
WITH replaced AS (
    SELECT
        e.sha256, holder.table_rows AS room, e.paths <@ holder.paths AS is_earlier_version,
        sum(e.table_rows) FILTER (WHERE NOT e.paths <@ holder.paths)
            OVER (ORDER BY e.table_rows DESC, e.sha256) AS rows_so_far
    FROM bpm.exports AS e
    INNER JOIN bpm.exports AS holder ON e.replaced_by = holder.sha256
    WHERE holder.sha256 = :sha256
),

forgotten AS (
    DELETE FROM bpm.exports
    WHERE sha256 IN (SELECT sha256 FROM replaced WHERE is_earlier_version OR rows_so_far > room)
    RETURNING sha256
),

unlinked AS (
    UPDATE bpm.source_files SET sha256 = NULL WHERE sha256 IN (SELECT sha256 FROM forgotten)
)

SELECT sha256 FROM forgotten;

-- name: revive
-- A replaced file is read again once its replacement is out. So are those that only a source has.
WITH revived AS (
    UPDATE bpm.exports AS e SET read_key = ''
    WHERE e.state = 'replaced' AND NOT EXISTS (
        SELECT FROM bpm.table_files AS f WHERE f.sha256 = e.replaced_by
    )
    RETURNING sha256
),

retaken AS (
    DELETE FROM bpm.source_files
    WHERE sha256 IS NULL AND problem IS NULL AND EXISTS (SELECT FROM revived)
)

SELECT sha256 FROM revived;

-- name: fingerprints
SELECT
    name,
    (SELECT md5(string_agg(sha256, '' ORDER BY sha256)) FROM bpm.table_files WHERE table_name = name) AS files,
    (SELECT fingerprint FROM bpm.settled_tables WHERE table_name = name) AS settled
FROM unnest(CAST(:tables AS text[])) AS name;

-- name: pulses
SELECT pulses_ms FROM bpm.table_files WHERE table_name = :table;

-- name: settle
DELETE FROM bpm.table_uptime WHERE table_name = :table;
DELETE FROM bpm.settled_tables WHERE table_name = :table;
INSERT INTO bpm.settled_tables (table_name, fingerprint) VALUES (:table, :fingerprint);
DELETE FROM bpm.table_sensors WHERE starts_with(logger, :table || ':');
-- A level is on when it is clear of the level at which it rests, such as a driver's standby power.
-- The threshold is rounded, so that a new file seldom moves it.
INSERT INTO bpm.table_sensors (logger, gap_after_ms, poll_ms, off_up_to, counts_people)
SELECT
    logger,
    CASE WHEN sampled > on_change THEN greatest(3 * round(step_ms / 60000) * 60000, 900000) END,
    poll_ms,
    CASE WHEN quantity = 'light_state' AND high >= 3 * low THEN
        CAST(to_char(greatest(1.5 * low, low + 0.03 * high), '9EEEE') AS double precision)
    END,
    quantity = 'occupancy' AND high > 1
FROM (
    SELECT
        s.logger, s.quantity,
        sum(s.last_at - s.first_at) FILTER (WHERE t.step_ms > 0) AS sampled,
        coalesce(sum(s.last_at - s.first_at) FILTER (WHERE t.step_ms = 0), interval '0') AS on_change,
        percentile_cont(0.5) WITHIN GROUP (ORDER BY nullif(t.step_ms, 0)) AS step_ms,
        percentile_disc(0.75) WITHIN GROUP (ORDER BY t.poll_ms) AS poll_ms,
        percentile_disc(0.25) WITHIN GROUP (ORDER BY t.low) AS low,
        percentile_disc(0.9) WITHIN GROUP (ORDER BY t.high) AS high
    FROM bpm.series AS s
    INNER JOIN bpm.table_series AS t ON s.series_id = t.series_id
    WHERE starts_with(s.logger, :table || ':')
    GROUP BY s.logger, s.quantity
) AS sensors;

-- name: add_uptime
COPY bpm.table_uptime (table_name, since_ms, until_ms, is_silent) FROM STDIN (FORMAT csv);

-- name: holding
SELECT s.gap_after_ms, coalesce(s.poll_ms, 0) AS poll_ms, s.off_up_to, u.since_ms, u.until_ms, u.is_silent
FROM (
    SELECT
        coalesce(array_agg(since_ms ORDER BY since_ms), '{}') AS since_ms,
        coalesce(array_agg(until_ms ORDER BY since_ms), '{}') AS until_ms,
        coalesce(array_agg(is_silent ORDER BY since_ms), '{}') AS is_silent
    FROM bpm.table_uptime
    WHERE table_name = split_part(:logger, ':', 1)
) AS u
LEFT JOIN bpm.table_sensors AS s ON s.logger = :logger;

-- name: day_before
-- The latest whole day before then on which the sensor has a row.
SELECT max(g.midnight)
FROM bpm.series AS s
INNER JOIN bpm.segments AS g ON s.series_id = g.series_id
WHERE s.logger = :logger AND s.first_at < :since AND g.midnight <= :since - interval '24 hours';

-- name: missing_sensors
-- Listed sensors that are in no file of their table, with those that are.
SELECT DISTINCT p.table_name, p.sensor, found.sensors
FROM bpm.placements AS p
CROSS JOIN LATERAL (
    SELECT array_agg(DISTINCT sensor ORDER BY sensor) AS sensors
    FROM bpm.table_files AS f
    CROSS JOIN unnest(f.sensors) AS sensor
    WHERE f.table_name = p.table_name
) AS found
WHERE p.table_name IS NOT NULL AND NOT EXISTS (SELECT FROM bpm.series AS s WHERE s.logger = p.logger)
    AND NOT coalesce(p.sensor = ANY(found.sensors), false)
ORDER BY p.table_name, p.sensor;

-- name: left_out
-- A problem that many files share is told once, with the latest of them.
SELECT t.table_name, problem, (array_agg(e.paths[1] ORDER BY t.last_ms DESC))[1] AS file
FROM bpm.table_files AS t
INNER JOIN bpm.exports AS e ON t.sha256 = e.sha256
CROSS JOIN unnest(t.problems) AS problem
GROUP BY t.table_name, problem
ORDER BY t.table_name, problem;
