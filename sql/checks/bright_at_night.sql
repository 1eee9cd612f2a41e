-- A window's sensor that sees daylight around midnight while the desk is dark, on two nights or more
-- at most a week apart. Its clock is many hours off.
WITH nights AS (
    SELECT DISTINCT outside.logger, date_trunc('day', outside.hour + interval '2 hours') AS day
    FROM bpm.hours AS outside
    INNER JOIN bpm.hours AS desk USING (office, quantity, hour)
    WHERE office = :office AND quantity = 'illuminance' AND outside.place = 'window' AND desk.place = 'desk'
        AND date_part('hour', hour + interval '2 hours') < 5 AND outside.lowest > 1000 AND desk.highest <= 12.5
),

pairs AS (
    SELECT logger, lag(day) OVER (PARTITION BY logger ORDER BY day) AS earlier, day FROM nights
),

stretches AS (
    SELECT logger, unnest(range_agg(tstzrange(earlier - interval '1 day', day + interval '1 day'))) AS stretch
    FROM pairs
    WHERE day <= earlier + interval '7 days'
    GROUP BY logger
)

SELECT logger, 'illuminance' AS quantity, lower(stretch) AS since, upper(stretch) AS until, true AS holds_back
FROM stretches
