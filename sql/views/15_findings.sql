-- Listed loggers that are meant to be recording, and from which nothing recent has come.
CREATE OR REPLACE VIEW bpm.quiet_loggers AS
SELECT p.office, p.logger, max(s.last_at) AS last_at
FROM bpm.placements AS p
INNER JOIN bpm.offices AS o ON p.office = o.office
LEFT JOIN bpm.series AS s ON p.logger = s.logger AND p.since <= s.last_at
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

-- What the checks in sql/checks found, and the quiet loggers.
CREATE OR REPLACE VIEW public.findings AS
SELECT office, finding, logger, quantity, since, until, holds_back FROM bpm.failed_stretches
UNION ALL
SELECT office, 'quiet', logger, NULL, last_at, NULL, false FROM bpm.quiet_loggers;
