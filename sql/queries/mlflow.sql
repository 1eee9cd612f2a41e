-- These run in MLflow's database, not in the warehouse.

-- name: relocate
UPDATE experiments SET artifact_location = replace(artifact_location, :old, :new);
UPDATE runs SET artifact_uri = replace(artifact_uri, :old, :new);
UPDATE logged_models SET artifact_location = replace(artifact_location, :old, :new);
UPDATE model_versions
SET source = replace(source, :old, :new), storage_location = replace(storage_location, :old, :new);
