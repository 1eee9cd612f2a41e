-- name: rejected
SELECT file, reason FROM public.rejected_files ORDER BY file, source;

-- name: unlisted_loggers
SELECT logger, files, first_at, last_at FROM public.unlisted_loggers ORDER BY logger;

-- name: events
SELECT
    (SELECT count(*) FROM public.events WHERE office = :office) AS events,
    count(*) AS scored_events,
    count(DISTINCT day) AS scored_days
FROM public.scored_events
WHERE office = :office;

-- name: findings
SELECT finding, logger, quantity, since, until, holds_back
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
