-- A lamp does not switch itself on. This finds a light-state channel that came on by day, with
-- nobody in during that hour and no step on the desk, on two days or more at most a week apart.
WITH vacant AS (
    SELECT hour
    FROM bpm.hours
    WHERE office = :office AND quantity = 'occupancy'
    GROUP BY hour
    HAVING max(on_s) = 0 AND max(known_s) = 3600
),

-- A lamp is a sharp rise, where daylight is a slow one. Then the motion sensor missed someone.
stepped AS (
    SELECT date_trunc('hour', to_timestamp(moment_ms / 1000), 'UTC') AS hour
    FROM bpm.desk_steps
    CROSS JOIN LATERAL unnest(ARRAY[after_ms - :clock_skew_ms, by_ms + :clock_skew_ms]) AS moment_ms
    WHERE office = :office AND lux > 0
),

days AS (
    -- A switch just before the hour may belong to someone who is first seen just after it.
    SELECT DISTINCT logger, date_trunc('day', hour) AS day
    FROM bpm.hours
    WHERE office = :office AND quantity = 'light_state' AND place <> 'window' AND switch_ons > 0
        AND date_part('hour', hour) BETWEEN 3 AND 17
        AND hour IN (SELECT hour FROM vacant)
        AND hour + interval '1 hour' IN (SELECT hour FROM vacant)
        AND hour NOT IN (SELECT hour FROM stepped)
        AND NOT EXISTS (
            SELECT FROM bpm.failed_stretches
            WHERE office = :office AND finding IN ('clock', 'covered') AND hour BETWEEN since AND until
        )
),

pairs AS (
    SELECT logger, lag(day) OVER (PARTITION BY logger ORDER BY day) AS earlier, day FROM days
),

stretches AS (
    SELECT logger, unnest(range_agg(tstzrange(earlier, day + interval '1 day'))) AS stretch
    FROM pairs
    WHERE day <= earlier + interval '7 days'
    GROUP BY logger
)

SELECT
    logger, 'light_state' AS quantity, lower(stretch) AS since, upper(stretch) AS until,
    true AS holds_back
FROM stretches
