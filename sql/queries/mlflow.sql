-- These run in MLflow's database, not in the warehouse.

-- name: relocate
UPDATE experiments SET artifact_location = replace(artifact_location, :old, :new);
UPDATE runs SET artifact_uri = replace(artifact_uri, :old, :new);
UPDATE logged_models SET artifact_location = replace(artifact_location, :old, :new);
UPDATE model_versions
SET source = replace(source, :old, :new), storage_location = replace(storage_location, :old, :new);

-- name: location
SELECT regexp_replace(artifact_location, '[^/]*$', '')
FROM experiments
WHERE starts_with(name, 'bpm-') AND starts_with(artifact_location, 'file:');

-- name: last_version
-- The MLflow that last migrated this database.
CREATE TABLE IF NOT EXISTS bpm_migrated_by (version text NOT NULL);
SELECT version FROM bpm_migrated_by;

-- name: set_last_version
DELETE FROM bpm_migrated_by;
INSERT INTO bpm_migrated_by (version) VALUES (:version);

-- name: aliased_versions
SELECT name, version FROM registered_model_aliases WHERE alias = :alias AND name = coalesce(:name, name);

-- name: replace_metrics
-- A number is NULL for NaN, which MLflow stores as 0 and a flag.
WITH logged AS (
    SELECT run_uuid, key, coalesce(number, 0) AS value, number IS NULL AS is_nan
    FROM unnest(CAST(:run_ids AS text[]), CAST(:keys AS text[]), CAST(:numbers AS float8[]))
        AS given (run_uuid, key, number)
),

replaced AS (
    UPDATE metrics AS m SET value = logged.value, is_nan = logged.is_nan, timestamp = :now_ms
    FROM logged
    INNER JOIN latest_metrics AS l ON logged.run_uuid = l.run_uuid AND logged.key = l.key
    WHERE l.run_uuid = ANY(ARRAY(SELECT DISTINCT run_uuid FROM logged)) AND l.step = :step
        AND (m.key, m.timestamp, m.step, m.run_uuid, m.value, m.is_nan)
            = (l.key, l.timestamp, l.step, l.run_uuid, l.value, l.is_nan)
    RETURNING m.run_uuid, m.key
),

added AS (
    INSERT INTO metrics (run_uuid, key, value, is_nan, step, timestamp)
    SELECT run_uuid, key, value, is_nan, :step, :now_ms
    FROM logged
    WHERE (run_uuid, key) NOT IN (SELECT run_uuid, key FROM replaced)
)

INSERT INTO latest_metrics (run_uuid, key, value, is_nan, step, timestamp)
SELECT run_uuid, key, value, is_nan, :step, :now_ms FROM logged
ON CONFLICT (key, run_uuid) DO UPDATE
SET value = excluded.value, is_nan = excluded.is_nan, step = excluded.step, timestamp = excluded.timestamp;

-- name: descriptions
SELECT version, description FROM model_versions WHERE name = :name FOR UPDATE;

-- name: describe
UPDATE model_versions AS v SET description = given.description, last_updated_time = :now_ms
FROM unnest(CAST(:versions AS integer[]), CAST(:descriptions AS text[])) AS given (version, description)
WHERE v.name = :name AND v.version = given.version;
