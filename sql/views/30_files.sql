-- Files in the sources that gave no readings, or not all, and archived ones that no longer do, and why.
CREATE OR REPLACE VIEW public.rejected_files AS
SELECT source, path AS file, problem AS reason FROM bpm.source_files WHERE problem IS NOT NULL
UNION ALL
SELECT f.source, f.path, e.reason
FROM bpm.exports AS e
INNER JOIN bpm.source_files AS f ON e.sha256 = f.sha256
WHERE e.state = 'rejected'
UNION ALL
SELECT 'archive', paths[1], reason
FROM bpm.exports AS e
WHERE was_loaded AND NOT EXISTS (SELECT FROM bpm.source_files AS f WHERE f.sha256 = e.sha256);

-- Loggers whose readings are kept, but which lab.toml puts in no office.
CREATE OR REPLACE VIEW public.unlisted_loggers AS
SELECT s.logger, count(DISTINCT s.sha256) AS files, min(s.first_at) AS first_at,
    max(s.last_at) AS last_at
FROM bpm.series AS s
WHERE NOT EXISTS (SELECT FROM bpm.placements AS p WHERE p.logger = s.logger)
GROUP BY s.logger;

-- Files that neither the archive nor any source has whole. Refused and withdrawn ones matter no more.
CREATE OR REPLACE VIEW public.lost_files AS
SELECT l.file, l.sha256, l.problem, e.sha256 IS NOT NULL AS has_readings
FROM bpm.lost_copies AS l
LEFT JOIN bpm.exports AS e ON l.sha256 = e.sha256
WHERE coalesce(e.state, 'loaded') = 'loaded';
