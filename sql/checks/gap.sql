-- Over an hour with no readings. No event is made up across a gap, so nothing more is held back.
WITH steps AS (
    SELECT logger, lag(last_at) OVER (PARTITION BY logger ORDER BY hour) AS since, first_at AS until
    FROM bpm.hours
    WHERE office = :office AND quantity = 'illuminance'
),

usual AS (
    SELECT logger, percentile_disc(0.5) WITHIN GROUP (ORDER BY until - since) AS step
    FROM steps
    GROUP BY logger
),

-- A HOBO state logger writes changes only, so its gaps are those between its downloads.
between_downloads AS (
    SELECT
        p.logger, s.quantity,
        unnest(
            range_agg(tstzrange(p.since, p.until))
            * tstzmultirange(tstzrange(min(s.first_at), max(s.last_at)))
            - range_agg(tstzrange(s.first_at, s.last_at))
        ) AS stretch
    FROM bpm.placements AS p
    INNER JOIN bpm.series AS s ON p.logger = s.logger
    WHERE p.office = :office AND s.quantity <> 'illuminance' AND p.table_name IS NULL
    GROUP BY p.logger, s.quantity
)

SELECT logger, 'illuminance' AS quantity, since, until, false AS holds_back
FROM steps
INNER JOIN usual USING (logger)
WHERE until - since > greatest(interval '1 hour', 3 * step)
    AND EXISTS (
        SELECT FROM bpm.placements AS p
        WHERE p.logger = steps.logger AND p.since <= steps.since AND steps.until < p.until
    )
UNION ALL
SELECT logger, quantity, lower(stretch), upper(stretch), false
FROM between_downloads
WHERE upper(stretch) - lower(stretch) > interval '1 hour'
