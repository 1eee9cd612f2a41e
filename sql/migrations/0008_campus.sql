-- Evenly spaced readings need no list of their times, which was most of a segment's bytes.
-- Where `step_ms` is set, `offsets_ms` holds the first alone.
ALTER TABLE bpm.segments ADD step_ms integer;
-- The kept readings again, compressed, for Python to fetch.
ALTER TABLE bpm.segments ADD packed bytea, ALTER packed SET STORAGE EXTERNAL;

CREATE INDEX ON bpm.placements (office);

-- The same fit from the existing BPM alone, to show what the experiment adds.
ALTER TABLE bpm.calibrations ADD unaided_model bytea, ADD unaided_stand_ins bytea;

DROP SEQUENCE bpm.metric_steps;

-- An ingestion with nothing new must not think about each of a campus's files.
-- A fingerprint of all the settings under which `read_key` was last found to be right, and that key.
ALTER TABLE bpm.exports ADD key_checked text;
CREATE INDEX ON bpm.exports (sha256) WHERE state <> 'loaded';
CREATE INDEX ON bpm.source_files (source) WHERE problem IS NOT NULL;
CREATE INDEX ON bpm.source_files (sha256);

-- A file is checked again, for its names too, whenever a source gains or loses it.
CREATE FUNCTION bpm.uncheck_export() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    UPDATE bpm.exports SET key_checked = NULL
    WHERE sha256 IN (OLD.sha256, NEW.sha256) AND key_checked IS NOT NULL;
    RETURN NULL;
END $$;
CREATE TRIGGER uncheck_export AFTER INSERT OR UPDATE OR DELETE ON bpm.source_files
FOR EACH ROW EXECUTE FUNCTION bpm.uncheck_export();

-- The archive's folder and the count of files, when the two were last compared.
CREATE TABLE bpm.archive_compared (stamp bigint, exports bigint NOT NULL);

-- A fingerprint of the series and settings from which an office's days were last signed.
CREATE TABLE bpm.signed_offices (
    office text PRIMARY KEY REFERENCES bpm.offices ON DELETE CASCADE,
    inputs text NOT NULL
);

-- Old scorings are removed, with their assessments.
CREATE INDEX ON bpm.scorings (office, scored_at);
ALTER TABLE bpm.assessments ADD scoring text REFERENCES bpm.scorings ON DELETE CASCADE;
CREATE INDEX ON bpm.assessments (scoring);

-- A learning curve takes as long as a training, and every export shows it.
CREATE TABLE bpm.learning_curves (
    fingerprint text PRIMARY KEY,  -- of the experiment and the method
    curve jsonb NOT NULL
);
