-- Hours in which a desk's sensor sat at the top of its range, where that is known.
-- At a window that still means "bright", so it is no fault.
WITH topped AS (
    SELECT *, max(highest) OVER (PARTITION BY logger) AS ceiling
    FROM bpm.hours
    WHERE office = :office AND quantity = 'illuminance' AND place <> 'window' AND highest >= 0.999 * (
        SELECT min(p.saturates_lux) FROM bpm.placements AS p WHERE p.logger = hours.logger
    )
),

stretches AS (
    SELECT logger, unnest(range_agg(tstzrange(hour, hour + interval '1 hour'))) AS stretch
    FROM topped
    WHERE highest >= 0.999 * ceiling AND at_highest >= 3
    GROUP BY logger
)

SELECT
    logger, 'illuminance' AS quantity, lower(stretch) AS since, upper(stretch) AS until,
    true AS holds_back
FROM stretches
