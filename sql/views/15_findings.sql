-- Listed loggers that are meant to be recording, and from which nothing recent has come.
CREATE OR REPLACE VIEW bpm.quiet_loggers AS
SELECT p.office, p.logger, max(s.last_at) AS last_at
FROM bpm.placements AS p
INNER JOIN bpm.offices AS o ON p.office = o.office
CROSS JOIN unnest(ARRAY['illuminance', 'occupancy', 'light_state']) AS measured
CROSS JOIN LATERAL (  -- For one quantity, the index has the answer.
    SELECT max(last_at) AS last_at FROM bpm.series
    WHERE logger = p.logger AND quantity = measured AND last_at >= p.since
) AS s
WHERE p.until > now() AND p.since < now()
GROUP BY p.office, p.logger, o.quiet_after
HAVING coalesce(max(s.last_at) < now() - o.quiet_after, true);

-- Files whose readings lost to different ones at the same instants.
CREATE OR REPLACE VIEW public.conflicts AS
SELECT e.paths[1] AS file, s.sha256, s.logger, s.quantity, g.midnight AS utc_day,
    g.conflicts AS readings
FROM bpm.segments AS g
INNER JOIN bpm.series AS s ON g.series_id = s.series_id
INNER JOIN bpm.exports AS e ON s.sha256 = e.sha256
WHERE g.conflicts > 0;

-- Readings of a listed logger that belong to no office, because every `from` and `until` shuts them out.
CREATE OR REPLACE VIEW bpm.unplaced_readings AS
SELECT placed.office, placed.logger, lower(stretch) AS since, upper(stretch) AS until
FROM bpm.placements AS placed
CROSS JOIN LATERAL (
    SELECT range_agg(tstzrange(since, until)) AS stays, max(since) AS latest_since
    FROM bpm.placements
    WHERE logger = placed.logger
) AS all_stays
CROSS JOIN LATERAL (
    SELECT unnest(range_agg(tstzrange(first_at, last_at, '[]')) - stays) AS stretch
    FROM bpm.series AS s
    WHERE s.logger = placed.logger AND NOT tstzrange(first_at, last_at, '[]') <@ stays
) AS outside
WHERE placed.since = latest_since AND (
    upper(stretch) - lower(stretch) > interval '1 hour'
    OR NOT EXISTS (SELECT FROM unnest(stays) AS stay WHERE stay -|- stretch)
);

-- What the checks found, the quiet loggers, and the readings that no office has.
CREATE OR REPLACE VIEW public.findings AS
SELECT office, finding, logger, quantity, since, until, holds_back, detail FROM bpm.failed_stretches
UNION ALL
SELECT office, 'quiet', logger, NULL, last_at, NULL, false, NULL FROM bpm.quiet_loggers
UNION ALL
SELECT office, 'unplaced', logger, NULL, since, until, false, NULL FROM bpm.unplaced_readings;
