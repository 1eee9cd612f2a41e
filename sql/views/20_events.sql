CREATE OR REPLACE VIEW public.events AS
SELECT
    office, occurred_at, kind, occupied, leave, outdoor, work_area_lux, light_on, light_before,
    light_inferred
FROM bpm.office_events;

-- The events that models are scored on.
CREATE OR REPLACE VIEW public.scored_events AS
SELECT
    e.office, e.occurred_at, e.kind, e.occupied, e.leave, e.outdoor, e.work_area_lux, e.light_on,
    e.light_before, e.absence_s,
    (e.occurred_at AT TIME ZONE o.timezone)::date AS day,
    e.light_inferred
FROM (
    SELECT *, CASE WHEN NOT occupied THEN
        date_part('epoch', lead(occurred_at) OVER (PARTITION BY office ORDER BY occurred_at) - occurred_at)
    END AS absence_s
    FROM bpm.office_events
) AS e
INNER JOIN bpm.offices AS o ON e.office = o.office
WHERE e.light_on IS NOT NULL AND e.work_area_lux IS NOT NULL AND NOT EXISTS (
    SELECT FROM bpm.failed_stretches AS f
    WHERE f.office = e.office AND f.holds_back AND e.occurred_at >= f.since AND e.occurred_at < f.until
);
