-- Hours in which a light sensor sat at the top of its range: 32,280 lux for a U12.
-- At a window that still means "bright", so those events are scored.
WITH topped AS (
    SELECT *, max(highest) OVER (PARTITION BY logger) AS ceiling
    FROM bpm.hours
    WHERE office = :office AND quantity = 'illuminance' AND highest >= 32000
),

stretches AS (
    SELECT logger, place, unnest(range_agg(tstzrange(hour, hour + interval '1 hour'))) AS stretch
    FROM topped
    WHERE highest >= 0.999 * ceiling AND at_highest >= 3
    GROUP BY logger, place
)

SELECT
    logger, 'illuminance' AS quantity, lower(stretch) AS since, upper(stretch) AS until,
    place <> 'window' AS holds_back
FROM stretches
