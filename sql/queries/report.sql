-- name: hours
-- The latest year, by the lab's clock.
WITH lamp AS (
    SELECT hour, coalesce(sum(known_s) FILTER (WHERE light_on), 0) / sum(known_s) AS lit
    FROM public.light_states
    CROSS JOIN generate_series(date_trunc('hour', since, 'UTC'), until, interval '1 hour') AS hour
    CROSS JOIN date_part('epoch', least(until, hour + interval '1 hour') - greatest(since, hour)) AS known_s
    WHERE office = :office AND known_s > 0
    GROUP BY hour
)

SELECT
    h.hour::date AS day,
    date_part('hour', h.hour)::integer AS hour,
    max(on_s / known_s) FILTER (WHERE quantity = 'occupancy') AS presence,
    max(lamp.lit) AS lamp,
    avg(mean) FILTER (WHERE place = 'desk') AS desk_lux
FROM bpm.hours AS h
LEFT JOIN lamp ON h.hour = lamp.hour
WHERE office = :office
    AND h.hour > (SELECT max(hour) FROM bpm.hours WHERE office = :office) - interval '366 days'
GROUP BY 1, 2;

-- name: busy_day
-- The events of the busiest among the latest ten days that have any.
SELECT occurred_at, kind, leave, outdoor, work_area_lux, light_on, light_inferred
FROM public.events
WHERE office = :office AND occurred_at::date = (
    SELECT day
    FROM (
        SELECT occurred_at::date AS day, count(*) AS events, count(work_area_lux) AS measured
        FROM public.events
        WHERE office = :office
        GROUP BY day
        ORDER BY day DESC
        LIMIT 10
    ) AS latest
    ORDER BY measured DESC, events DESC, day DESC
    LIMIT 1
)
ORDER BY occurred_at;

-- name: files
SELECT e.paths[1] AS file, e.sha256, s.logger, min(s.first_at) AS first_at, max(s.last_at) AS last_at
FROM bpm.placements AS p
INNER JOIN bpm.series AS s ON p.logger = s.logger AND p.since <= s.last_at AND p.until > s.first_at
INNER JOIN bpm.exports AS e ON s.sha256 = e.sha256
WHERE p.office = :office
GROUP BY e.sha256, s.logger
ORDER BY first_at, file;
