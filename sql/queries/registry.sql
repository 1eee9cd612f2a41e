-- name: versions
SELECT training, alpha, calibration, version, run_id, parent_run_id
FROM bpm.versions
WHERE registry = :registry AND office = :office
ORDER BY version;

-- name: add_versions
COPY bpm.versions (registry, office, training, alpha, calibration, version, run_id, parent_run_id)
FROM STDIN (FORMAT csv, FORCE_NOT_NULL (calibration));

-- name: forget_deleted
DELETE FROM bpm.versions
WHERE registry = :registry AND office = :office AND run_id <> ALL(CAST(:run_ids AS text[]));
