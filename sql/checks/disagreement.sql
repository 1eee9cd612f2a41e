-- Days on which door and desk contradict each other: in four hours or more, and in three quarters
-- of the hours that either calls busy, one says "on" for over half the hour and the other never.
-- A door sensor that sees only the passages agrees too often to be caught.
WITH paired AS (
    SELECT
        door.quantity, door.logger || ' and ' || desk.logger AS logger,
        date_trunc('day', door.hour) AS day,
        least(door.on_s, desk.on_s) = 0 AS contradictory
    FROM bpm.hours AS door
    INNER JOIN bpm.hours AS desk USING (office, quantity, hour)
    WHERE office = :office AND door.place = 'door' AND desk.place = 'desk'
        AND door.known_s = 3600 AND desk.known_s = 3600 AND greatest(door.on_s, desk.on_s) > 1800
),

days AS (
    SELECT logger, quantity, day
    FROM paired
    GROUP BY logger, quantity, day
    HAVING count(*) FILTER (WHERE contradictory) >= greatest(4, 0.75 * count(*))
),

stretches AS (
    SELECT logger, quantity, unnest(range_agg(tstzrange(day, day + interval '1 day'))) AS stretch
    FROM days
    GROUP BY logger, quantity
)

SELECT logger, quantity, lower(stretch) AS since, upper(stretch) AS until, true AS holds_back
FROM stretches
