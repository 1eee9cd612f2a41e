-- name: rejected
SELECT file, reason FROM public.rejected_files ORDER BY file, source;

-- name: lost_files
SELECT file, sha256, problem, has_readings FROM public.lost_files ORDER BY file;

-- name: unlisted_loggers
SELECT logger, files, first_at, last_at FROM public.unlisted_loggers ORDER BY logger;

-- name: of_each_office
-- Any query about one office, asked of each in turn. OFFSET keeps its plan as it is for one.
SELECT asked.name, found.*
FROM unnest(CAST(:offices AS text[])) AS asked (name)
CROSS JOIN LATERAL (SELECT * FROM ({query}) AS of_one OFFSET 0) AS found;

-- name: events
SELECT
    count(*) AS events,
    count(*) FILTER (WHERE light_on IS NULL) AS without_light_state,
    count(*) FILTER (WHERE light_on IS NOT NULL AND work_area_lux IS NULL) AS without_daylight,
    count(*) FILTER (WHERE light_inferred) AS inferred_events
FROM public.events
WHERE office = :office;

-- name: scored_days
SELECT day, count(*) AS events, min(work_area_lux) AS lowest_lux, max(work_area_lux) AS highest_lux
FROM public.scored_events
WHERE office = :office
GROUP BY day
ORDER BY day;

-- name: held_back
-- The events that only a failed check keeps from being scored. Each counts for one check.
SELECT finding, count(*) AS events
FROM (
    SELECT min(f.finding) AS finding
    FROM bpm.failed_stretches AS f
    INNER JOIN bpm.office_events AS e
        ON f.office = e.office AND e.occurred_at >= f.since AND e.occurred_at < f.until
    WHERE f.office = :office AND f.holds_back AND e.light_on IS NOT NULL AND e.work_area_lux IS NOT NULL
    GROUP BY e.occurred_at
) AS held
GROUP BY finding
ORDER BY finding;

-- name: channels
SELECT DISTINCT p.place, s.quantity
FROM bpm.placements AS p
INNER JOIN bpm.series AS s ON p.logger = s.logger AND p.since <= s.last_at AND p.until > s.first_at
WHERE p.office = :office;

-- name: files_left_out
-- A file that gave no readings is placed by the serials in it or in its name. With neither, it may
-- be of any office that has loggers.
WITH unread AS (
    SELECT path AS file, 'refused' AS why, problem AS reason, CAST(NULL AS text[]) AS serials
    FROM bpm.source_files
    WHERE problem IS NOT NULL
    UNION
    SELECT f.path, 'refused', e.reason, e.serials
    FROM bpm.exports AS e
    INNER JOIN bpm.source_files AS f ON e.sha256 = f.sha256
    WHERE e.state = 'rejected'
    UNION
    SELECT paths[1], CASE WHEN was_loaded AND state = 'rejected' THEN 'refused' ELSE state END, reason, serials
    FROM bpm.exports
    WHERE state = 'withdrawn' OR (was_loaded AND state = 'rejected')
),

placed AS MATERIALIZED (
    SELECT
        u.*,
        ARRAY(
            SELECT p.office FROM bpm.placements AS p
            WHERE p.logger = ANY(
                u.serials || u.file || substring(u.file FROM '[^/]*$')
                || regexp_split_to_array(u.file, '[^0-9]+') || regexp_split_to_array(u.file, '[^[:alnum:]]+')
            )
        ) AS offices
    FROM unread AS u
)

SELECT file, why, reason, :office = ANY(offices) AS is_certain
FROM placed
WHERE :office = ANY(offices) OR (
    offices = '{}' AND coalesce(array_remove(serials, ''), '{}') = '{}'
    AND EXISTS (SELECT FROM bpm.placements WHERE office = :office)
)
UNION
SELECT c.file, 'conflict', NULL, true
FROM public.conflicts AS c
WHERE c.logger IN (SELECT logger FROM bpm.placements WHERE office = :office)
ORDER BY is_certain DESC, file ASC, why ASC;

-- name: former_offices
SELECT DISTINCT office FROM bpm.versions WHERE office <> ALL(CAST(:offices AS text[])) ORDER BY office;

-- name: findings
SELECT finding, logger, quantity, since, until, holds_back, detail
FROM public.findings
WHERE office = :office
ORDER BY finding, logger, quantity, since;

-- name: quiet_loggers
-- The one finding that time alone brings.
SELECT logger FROM bpm.quiet_loggers WHERE office = :office ORDER BY logger;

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
SELECT DISTINCT ON (p.place, p.logger)
    p.logger, p.place, c.first_hour AS first_at,
    (SELECT least(max(s.last_at), p.until) FROM bpm.series AS s WHERE s.logger = p.logger AND c.hours > 0) AS last_at,
    c.hours / (1 + date_part('epoch', c.last_hour - c.first_hour) / 3600) AS complete,
    m.timeout_s AS measured_timeout_s, m.is_taken_off AS timeout_taken_off
FROM bpm.placements AS p
LEFT JOIN bpm.logger_hours AS c ON (p.office, p.logger, p.place) = (c.office, c.logger, c.place)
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
