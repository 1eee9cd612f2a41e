-- name: rejected
SELECT file, reason FROM public.rejected_files ORDER BY file, source;

-- name: lost_files
SELECT file, sha256, problem, has_readings FROM public.lost_files ORDER BY file;

-- name: unlisted_loggers
SELECT logger, files, first_at, last_at FROM public.unlisted_loggers ORDER BY logger;

-- name: events
SELECT
    found.*, scored.*
FROM (
    SELECT
        count(*) AS events,
        count(*) FILTER (WHERE light_on IS NULL) AS without_light_state,
        count(*) FILTER (WHERE light_on IS NOT NULL AND work_area_lux IS NULL) AS without_daylight,
        count(*) FILTER (WHERE light_inferred) AS inferred_events
    FROM public.events
    WHERE office = :office
) AS found
CROSS JOIN (
    SELECT count(*) AS scored_events, count(DISTINCT day) AS scored_days
    FROM public.scored_events
    WHERE office = :office
) AS scored;

-- name: former_offices
SELECT DISTINCT office FROM bpm.versions WHERE office <> ALL(CAST(:offices AS text[])) ORDER BY office;

-- name: findings
SELECT finding, logger, quantity, since, until, holds_back, detail
FROM public.findings
WHERE office = :office
ORDER BY finding, logger, quantity, since;

-- name: conflicts
SELECT file, logger, quantity, sum(readings) AS readings
FROM public.conflicts
GROUP BY sha256, file, logger, quantity
ORDER BY file, logger, quantity;

-- name: withdrawn
SELECT paths[1] AS file, sha256 FROM bpm.exports WHERE state = 'withdrawn' ORDER BY file;

-- name: source_problems
SELECT source, problem FROM bpm.source_problems ORDER BY source;

-- name: loggers
-- `complete` is the share of the hours between a logger's first and last that it has data for.
WITH covered AS (
    SELECT
        logger, place, min(hour) AS first_hour, max(hour) AS last_hour,
        count(DISTINCT hour) AS hours
    FROM bpm.hours
    WHERE office = :office
    GROUP BY logger, place
)

SELECT DISTINCT ON (p.place, p.logger)
    p.logger, p.place, c.first_hour AS first_at,
    (SELECT least(max(s.last_at), p.until) FROM bpm.series AS s WHERE s.logger = p.logger AND c.hours > 0) AS last_at,
    c.hours / (1 + date_part('epoch', c.last_hour - c.first_hour) / 3600) AS complete,
    m.timeout_s AS measured_timeout_s, m.is_taken_off AS timeout_taken_off
FROM bpm.placements AS p
LEFT JOIN covered AS c ON p.logger = c.logger AND p.place = c.place
LEFT JOIN bpm.measured_timeouts AS m ON (p.office, p.logger, p.since) = (m.office, m.logger, m.since)
WHERE p.office = :office
ORDER BY p.place ASC, p.logger ASC, p.until DESC;

-- name: is_shared
-- Whether a sensor has counted more than one person, or two desks had a motion sensor at one time.
WITH motion AS (
    SELECT p.logger, p.place, p.since, p.until
    FROM bpm.placements AS p
    WHERE p.office = :office
        AND EXISTS (SELECT FROM bpm.series AS s WHERE s.logger = p.logger AND s.quantity = 'occupancy')
)

SELECT
    EXISTS (
        SELECT FROM motion AS m
        INNER JOIN bpm.table_sensors AS t ON m.logger = t.logger
        WHERE t.counts_people
    )
    OR EXISTS (
        SELECT FROM motion AS a
        INNER JOIN motion AS b ON a.logger < b.logger AND a.since < b.until AND b.since < a.until
        WHERE a.place = 'desk' AND b.place = 'desk'
    ) AS is_shared;

-- name: problem
SELECT string_agg(DISTINCT value, ' ') AS problem
FROM bpm.office_state
WHERE office = :office AND starts_with(key, 'problem in ');
