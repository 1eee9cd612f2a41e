-- name: readings
-- The rows of the view `readings`, still packed by day.
SELECT
    p.place, s.quantity, s.serial,
    greatest(p.since, :since) AS since, least(p.until, :until) AS until,
    (1000 * date_part('epoch', g.midnight))::bigint AS midnight_ms,
    g.packed, g.offsets_ms, g.thousandths
FROM bpm.placements AS p
INNER JOIN bpm.series AS s ON p.logger = s.logger
INNER JOIN bpm.segments_as_bytes AS g ON s.series_id = g.series_id
WHERE p.office = :office
    AND p.place = coalesce(:place, p.place) AND s.quantity = coalesce(:quantity, s.quantity)
    AND s.last_at >= :since AND s.first_at < :until
    AND g.midnight > greatest(p.since, :since) - interval '24 hours'
    AND g.midnight < least(p.until, :until)
ORDER BY p.place, s.quantity, s.serial, g.midnight, s.first_at;

-- name: events
SELECT e.*, s.occurred_at IS NOT NULL AS scored
FROM public.events AS e
LEFT JOIN public.scored_events AS s ON s.office = :office AND e.occurred_at = s.occurred_at
WHERE e.office = :office AND e.occurred_at >= :since AND e.occurred_at < :until
ORDER BY e.occurred_at;
