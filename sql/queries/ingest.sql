-- name: set_offices
DELETE FROM bpm.placements;
DELETE FROM bpm.offices WHERE office <> ALL(CAST(:offices AS text[]));
DELETE FROM bpm.source_files WHERE source <> ALL(CAST(:sources AS text[]));
DELETE FROM bpm.source_problems WHERE source <> ALL(CAST(:sources AS text[]));
INSERT INTO bpm.offices AS o (office, timezone, quiet_after)
SELECT unnest(CAST(:offices AS text[])), :timezone, :quiet_after
ON CONFLICT (office) DO UPDATE SET timezone = excluded.timezone, quiet_after = excluded.quiet_after
WHERE (o.timezone, o.quiet_after) <> (excluded.timezone, excluded.quiet_after);

-- name: add_placements
COPY bpm.placements (office, place, logger, since, until, occupancy_timeout_s, table_name, sensor, saturates_lux)
FROM STDIN (FORMAT csv);

-- name: seen
-- A file that the archive has lost gets no stamp, so it is taken again.
-- As one value, which is quicker to fetch than a row for each file.
SELECT coalesce(json_object_agg(f.path, CASE WHEN l.sha256 IS NULL THEN f.stamp END), '{}')
FROM bpm.source_files AS f
LEFT JOIN bpm.lost_copies AS l ON f.sha256 = l.sha256
WHERE f.source = :source;

-- name: unread
SELECT path FROM bpm.source_files WHERE source = :source AND problem IS NOT NULL;

-- name: forget_files
DELETE FROM bpm.source_files WHERE source = :source AND path = ANY(CAST(:paths AS text[]));

-- name: see_file
-- No need to wait for the disk: a load that a power cut undoes is done again, from the start.
SET LOCAL synchronous_commit = off;
INSERT INTO bpm.source_files (source, path, stamp, sha256, problem)
VALUES (:source, :path, :stamp, :sha256, :problem)
ON CONFLICT (source, path) DO UPDATE
SET stamp = excluded.stamp, sha256 = excluded.sha256, problem = excluded.problem;

-- name: renamed
-- Files whose names in the sources are not those on record. One that is gone keeps its last.
SELECT e.sha256, array_agg(DISTINCT f.path COLLATE "C" ORDER BY f.path COLLATE "C") AS paths
FROM bpm.exports AS e
INNER JOIN bpm.source_files AS f ON e.sha256 = f.sha256
WHERE e.key_checked IS NULL
GROUP BY e.sha256
HAVING NOT (array_agg(f.path) @> e.paths AND array_agg(f.path) <@ e.paths);

-- name: rename
UPDATE bpm.exports SET paths = :paths WHERE sha256 = :sha256;

-- name: exports
-- Those with these hashes, or all for NULL.
SELECT sha256, paths, state, read_at, was_loaded, replaced_by
FROM bpm.exports
WHERE CAST(:hashes AS text[]) IS NULL OR sha256 = ANY(CAST(:hashes AS text[]));

-- name: hashes
SELECT coalesce(string_agg(sha256, ' '), '') FROM bpm.exports;

-- name: withdrawn
SELECT sha256 FROM bpm.exports WHERE state = 'withdrawn';

-- name: unchecked
SELECT sha256, paths, serials, read_key
FROM bpm.exports
WHERE key_checked IS DISTINCT FROM :settings || read_key
    AND sha256 NOT IN (SELECT sha256 FROM bpm.lost_copies);

-- name: mark_checked
UPDATE bpm.exports SET key_checked = :settings || read_key WHERE sha256 = ANY(CAST(:hashes AS text[]));

-- name: remove_export
-- Returns the days that it had readings in, where other downloads' readings may now count.
WITH removed AS (DELETE FROM bpm.exports WHERE sha256 = :sha256)

SELECT s.logger, s.quantity, array_agg(DISTINCT g.midnight) AS midnights
FROM bpm.series AS s
INNER JOIN bpm.segments AS g ON s.series_id = g.series_id
WHERE s.sha256 = :sha256
GROUP BY s.logger, s.quantity;

-- name: add_export
INSERT INTO bpm.exports (sha256, paths, state, reason, serials, read_key, replaced_by, table_rows)
VALUES (:sha256, :paths, :state, :reason, :serials, :read_key, :replaced_by, :table_rows);

-- name: add_series
INSERT INTO bpm.series (sha256, logger, serial, quantity, resolution, early_ms, first_at, last_at)
VALUES (:sha256, :logger, :serial, :quantity, :resolution, :early_ms, :first_at, :last_at)
RETURNING series_id;

-- name: segments
SELECT
    s.series_id, s.resolution, s.early_ms, s.first_at, s.last_at, s.sha256, g.midnight, g.conflicts,
    g.packed, g.offsets_ms, g.thousandths, g.hidden_offsets_ms, g.hidden_thousandths
FROM bpm.series AS s
INNER JOIN bpm.segments_as_bytes AS g ON s.series_id = g.series_id
WHERE s.logger = :logger AND s.quantity = :quantity AND g.midnight = ANY(CAST(:midnights AS timestamptz[]))
    AND s.last_at >= (SELECT min(m) FROM unnest(CAST(:midnights AS timestamptz[])) AS m);

-- name: remove_segments
DELETE FROM bpm.segments
WHERE (series_id, midnight) IN (SELECT * FROM unnest(:series_ids, :midnights));

-- name: copy_segments
COPY bpm.segments (
    series_id, midnight, offsets_ms, step_ms, thousandths, packed, hidden_offsets_ms,
    hidden_thousandths, conflicts
) FROM STDIN (FORMAT binary);

-- name: outdate
UPDATE bpm.exports SET read_key = '' WHERE sha256 = :sha256;

-- name: set_source_problem
DELETE FROM bpm.source_problems WHERE source = :source;
INSERT INTO bpm.source_problems (source, problem)
SELECT :source, :problem WHERE CAST(:problem AS text) IS NOT NULL;
