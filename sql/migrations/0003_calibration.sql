-- Daylight on the desk, without the lamp, every ten minutes while someone is in.
CREATE TABLE bpm.stay_daylight (
    office text NOT NULL REFERENCES bpm.offices ON DELETE CASCADE,
    observed_at timestamptz NOT NULL,
    lux real NOT NULL,
    PRIMARY KEY (office, observed_at)
);

-- Of illuminance: the largest rise between neighbouring readings, which is a lamp if it is sharp.
ALTER TABLE bpm.hours ADD sharpest_rise real;

-- An office with no experiment has a training with no dataset and no updated BPMs.
ALTER TABLE bpm.trainings ALTER synthetic_ive DROP NOT NULL, ALTER participants DROP NOT NULL;

-- A calibrated BPM. Its prior is the training's updated BPM of ratio `alpha`.
CREATE TABLE bpm.calibrations (
    calibration text PRIMARY KEY,
    office text NOT NULL,
    training text NOT NULL REFERENCES bpm.trainings,
    alpha double precision NOT NULL,
    model bytea NOT NULL,
    stand_ins bytea NOT NULL,  -- the same fit without each fold of days, to score those days
    days jsonb NOT NULL,  -- a fingerprint of the events of each day that it was fitted to
    off_after_min double precision,
    fitted_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON bpm.calibrations (office, training, fitted_at);

-- A model is now a training, a ratio, and a calibration, which is empty for an updated BPM.
ALTER TABLE bpm.versions
    ADD calibration text NOT NULL DEFAULT '',
    DROP CONSTRAINT versions_training_alpha_fkey,
    DROP CONSTRAINT versions_pkey,
    ADD PRIMARY KEY (registry, office, training, alpha, calibration),
    ADD FOREIGN KEY (training) REFERENCES bpm.trainings;

ALTER TABLE bpm.promotion_decisions
    ADD calibration text NOT NULL DEFAULT '',
    DROP CONSTRAINT promotion_decisions_training_alpha_fkey,
    ADD FOREIGN KEY (training) REFERENCES bpm.trainings;

-- One model's scores, its verdict against the strongest baseline, and its replay.
CREATE TABLE bpm.assessments (
    assessment text PRIMARY KEY,
    summary jsonb NOT NULL
);
