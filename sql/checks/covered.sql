-- A desk sensor that stays in a U12's two lowest levels, although the lamp is on for half an hour,
-- or someone works there for three hours by day. The cover came and went in the hours on each side.
WITH dark AS (
    SELECT logger, hour
    FROM bpm.hours
    WHERE office = :office AND quantity = 'illuminance' AND place = 'desk' AND highest <= 12.5
),

signs_of_light AS (
    SELECT
        hour,
        max(on_s) FILTER (WHERE quantity = 'light_state' AND place <> 'window' AND on_s >= 600) AS lit_s,
        bool_or(quantity = 'occupancy' AND on_s >= 1800 AND date_part('hour', hour) BETWEEN 9 AND 15)
            AS at_work
    FROM bpm.hours
    WHERE office = :office AND quantity <> 'illuminance' AND NOT hour <@ (
        SELECT coalesce(range_agg(tstzrange(since - interval '1 hour', until)), '{}')
        FROM bpm.failed_stretches
        WHERE office = :office AND finding IN ('bright_at_night', 'clock', 'contradiction', 'light_threshold')
    )
    GROUP BY hour
),

runs AS (
    SELECT
        *, hour - interval '1 hour' * dense_rank() OVER (PARTITION BY logger ORDER BY hour) AS run
    FROM dark
    LEFT JOIN signs_of_light USING (hour)
)

SELECT
    logger, 'illuminance' AS quantity, min(hour) - interval '1 hour' AS since,
    max(hour) + interval '2 hours 30 minutes' AS until, true AS holds_back
FROM runs
GROUP BY logger, run
HAVING sum(lit_s) >= 1800 OR count(*) FILTER (WHERE at_work) >= 3
