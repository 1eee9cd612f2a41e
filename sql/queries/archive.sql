-- name: lost
SELECT sha256, problem FROM bpm.lost_copies;

-- name: add_lost
INSERT INTO bpm.lost_copies (sha256, file, problem) VALUES (:sha256, :file, :problem)
ON CONFLICT (sha256) DO UPDATE SET problem = excluded.problem;

-- name: mark_once_loaded
UPDATE bpm.exports SET was_loaded = true WHERE sha256 = :sha256;

-- name: mended
DELETE FROM bpm.lost_copies WHERE sha256 = :sha256;

-- name: read_all_again
DELETE FROM bpm.lost_copies;
UPDATE bpm.exports SET read_key = '';
UPDATE bpm.office_days SET signature = '';
DELETE FROM bpm.signed_offices;
DELETE FROM bpm.archive_compared;

-- name: is_as_compared
-- Whether neither side has gained or lost a file since they were last found to agree.
SELECT EXISTS (
    SELECT FROM bpm.archive_compared
    WHERE stamp = :stamp AND exports = (SELECT count(*) FROM bpm.exports)
) AND NOT EXISTS (SELECT FROM bpm.lost_copies);

-- name: compared
DELETE FROM bpm.archive_compared;
INSERT INTO bpm.archive_compared (stamp, exports) SELECT :stamp, count(*) FROM bpm.exports;
