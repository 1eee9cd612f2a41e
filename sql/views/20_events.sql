CREATE OR REPLACE VIEW public.events AS
SELECT office, occurred_at, kind, occupied, leave, outdoor, work_area_lux, light_on
FROM bpm.office_events;

-- The events that models are scored on.
CREATE OR REPLACE VIEW public.scored_events AS
SELECT e.*, (e.occurred_at AT TIME ZONE o.timezone)::date AS day
FROM public.events AS e
INNER JOIN bpm.offices AS o ON e.office = o.office
WHERE e.light_on IS NOT NULL AND e.work_area_lux IS NOT NULL;
