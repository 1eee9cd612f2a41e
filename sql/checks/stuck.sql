-- For 24 hours or more: a light sensor that stays bright and nearly level although no lamp is
-- known to be on for 22 of them, or that never moves although the sun rose or the lamp was switched;
-- or a motion sensor that never rests.
WITH lamp AS (
    SELECT hour, bool_or(on_s = known_s) AS stayed_on, max(switch_ons) AS switch_ons
    FROM bpm.hours
    WHERE office = :office AND quantity = 'light_state' AND place <> 'window'
    GROUP BY hour
),

days AS (
    SELECT
        logger, quantity, place, hour,
        count(*) OVER day AS hours,
        min(lowest) OVER day AS lowest,
        max(highest) OVER day AS highest,
        sum(on_s) OVER day AS on_s,
        count(*) FILTER (WHERE lamp.stayed_on) OVER day AS lamp_hours,
        sum(lamp.switch_ons) OVER day AS lamp_switch_ons
    FROM bpm.hours
    LEFT JOIN lamp USING (hour)
    WHERE office = :office AND quantity <> 'light_state'
        -- What holds of 24 hours holds of each, which spares most hours the window.
        AND (lowest = highest OR (lowest >= 100 AND highest < 1.5 * lowest) OR on_s = known_s)
    WINDOW day AS (
        PARTITION BY logger, quantity ORDER BY hour RANGE interval '23 hours' PRECEDING
    )
),

stretches AS (
    SELECT
        logger, quantity,
        unnest(range_agg(tstzrange(hour - interval '23 hours', hour + interval '1 hour'))) AS stretch
    FROM days
    WHERE hours >= 24 AND (
        (lowest >= 100 AND highest < 1.5 * lowest AND lamp_hours < hours - 2)
        OR (lowest = highest AND (place = 'window' OR lamp_switch_ons > 1))
        OR on_s >= 86400
    )
    GROUP BY logger, quantity
)

SELECT logger, quantity, lower(stretch) AS since, upper(stretch) AS until, true AS holds_back
FROM stretches
