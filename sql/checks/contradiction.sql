-- Downloads of a sampled sensor that differ at 30 instants or more, as when one was exported again with
-- another GMT offset. Either may be the wrong one. A clock that was set back does this too, but only
-- at the ends of its downloads.
WITH losers AS (
    SELECT DISTINCT s.series_id, s.logger, s.quantity, tstzrange(s.first_at, s.last_at) AS span,
        s.last_at - s.first_at AS length,
        tstzrange(p.since, p.until) AS stay
    FROM bpm.placements AS p
    INNER JOIN bpm.series AS s ON p.logger = s.logger AND (s.quantity = 'illuminance' OR p.table_name IS NOT NULL)
    WHERE p.office = :office AND s.series_id = ANY(ARRAY(
        SELECT series_id FROM bpm.segments WHERE conflicts > 0 GROUP BY series_id HAVING sum(conflicts) >= 30
    ))
),

stretches AS (
    SELECT l.logger, l.quantity, unnest(range_agg(tstzrange(s.first_at, s.last_at) * l.stay)) AS stretch
    FROM losers AS l
    INNER JOIN bpm.series AS s ON l.logger = s.logger AND l.quantity = s.quantity
    CROSS JOIN LATERAL (
        SELECT least(s.last_at, upper(l.span)) - greatest(s.first_at, lower(l.span)) AS overlap
    ) AS shared
    WHERE overlap > interval '30 minutes' AND (
        EXISTS (
            SELECT FROM bpm.series AS twin
            WHERE twin.logger = l.logger AND twin.quantity = l.quantity
                AND twin.last_at - twin.first_at = l.length AND twin.first_at <> lower(l.span)
                AND twin.first_at BETWEEN lower(l.span) - 0.4 * l.length AND lower(l.span) + 0.4 * l.length
        )
        OR NOT EXISTS (
            SELECT FROM bpm.failed_stretches AS f
            WHERE f.office = :office AND f.finding = 'clock' AND tstzrange(f.since, f.until) && l.span
        )
    )
    GROUP BY l.logger, l.quantity
)

SELECT logger, quantity, lower(stretch) AS since, upper(stretch) AS until, true AS holds_back
FROM stretches
