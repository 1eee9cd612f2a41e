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
