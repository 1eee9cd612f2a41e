-- name: held_back
SELECT since, until
FROM bpm.failed_stretches
WHERE office = :office AND holds_back;

-- name: decisions
SELECT occupied, leave, outdoor, work_area_lux, light_before, light_on
FROM public.scored_events
WHERE office = :office
ORDER BY occurred_at;
