-- A light sensor that is dark around noon, and bright around midnight with no lamp on, on two days or
-- more at most a week apart. Its clock is many hours off. This needs no switch, and serves a window too.
WITH unlit AS (
    SELECT hour
    FROM bpm.hours
    WHERE office = :office AND quantity = 'light_state' AND place <> 'window'
    GROUP BY hour
    HAVING max(on_s) = 0
),

nights AS (
    SELECT logger, date_trunc('day', hour) AS day
    FROM bpm.hours
    WHERE office = :office AND quantity = 'illuminance' AND NOT EXISTS (
        SELECT FROM bpm.failed_stretches AS f
        WHERE f.office = :office AND f.logger = hours.logger AND f.finding = 'clock'
            AND hour BETWEEN f.since AND f.until
    )
    GROUP BY logger, day
    HAVING bool_or(date_part('hour', hour) BETWEEN 10 AND 13 AND highest <= 12.5) AND bool_or(
        date_part('hour', hour) NOT BETWEEN 3 AND 21 AND lowest > 50
        AND (place = 'window' OR hour IN (SELECT hour FROM unlit))
    )
),

pairs AS (
    SELECT logger, lag(day) OVER (PARTITION BY logger ORDER BY day) AS earlier, day FROM nights
),

stretches AS (
    SELECT logger, unnest(range_agg(tstzrange(earlier - interval '1 day', day + interval '2 days'))) AS stretch
    FROM pairs
    WHERE day <= earlier + interval '7 days'
    GROUP BY logger
)

SELECT logger, 'illuminance' AS quantity, lower(stretch) AS since, upper(stretch) AS until, true AS holds_back
FROM stretches
