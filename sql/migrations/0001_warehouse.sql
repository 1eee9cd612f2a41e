-- The tables are the product's own. Users read the views in sql/views.

-- lab.toml, as far as queries need it.
CREATE TABLE bpm.offices (
    office text PRIMARY KEY,
    timezone text NOT NULL,
    quiet_after interval NOT NULL
);

CREATE TABLE bpm.placements (
    office text NOT NULL REFERENCES bpm.offices ON DELETE CASCADE,
    place text NOT NULL,
    logger text NOT NULL,  -- a serial, or a pattern of file names
    since timestamptz NOT NULL,
    until timestamptz NOT NULL,
    occupancy_timeout_s double precision NOT NULL,
    PRIMARY KEY (logger, since)
);

-- What each source held when it was last listed.
CREATE TABLE bpm.source_files (
    source text NOT NULL,
    path text NOT NULL,
    stamp text NOT NULL,  -- changes when the file does
    sha256 text,
    problem text,  -- why there is no sha256
    PRIMARY KEY (source, path)
);

CREATE TABLE bpm.source_problems (
    source text PRIMARY KEY,
    problem text NOT NULL
);

-- One row for each distinct content in the archive.
CREATE TABLE bpm.exports (
    sha256 text PRIMARY KEY,
    paths text[] NOT NULL,  -- its names when it was last in a source, sorted
    state text NOT NULL CHECK (state IN ('loaded', 'rejected', 'withdrawn')),
    reason text,
    serials text[] NOT NULL,
    read_key text NOT NULL,  -- the reader's version and the settings that bear on this file
    read_at timestamptz NOT NULL DEFAULT now()
);

-- One channel of one export.
CREATE TABLE bpm.series (
    series_id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    sha256 text NOT NULL REFERENCES bpm.exports ON DELETE CASCADE,
    logger text NOT NULL,
    serial text,
    quantity text NOT NULL CHECK (quantity IN ('illuminance', 'occupancy', 'light_state')),
    resolution double precision NOT NULL,
    early_ms integer NOT NULL,  -- how early its times may be, if a spreadsheet dropped the seconds
    first_at timestamptz NOT NULL,
    last_at timestamptz NOT NULL
);
CREATE INDEX ON bpm.series (sha256);
CREATE INDEX ON bpm.series (logger, quantity, last_at);

-- One UTC day of one series, as arrays. Where downloads overlap, one keeps the instant and the
-- others hide theirs, which come back if that download is withdrawn.
CREATE TABLE bpm.segments (
    series_id integer NOT NULL REFERENCES bpm.series ON DELETE CASCADE,
    midnight timestamptz NOT NULL,
    offsets_ms integer[] NOT NULL,
    thousandths integer[] NOT NULL,
    hidden_offsets_ms integer[] NOT NULL,
    hidden_thousandths integer[] NOT NULL,
    conflicts integer NOT NULL,  -- hidden readings that differ by more than rounding
    PRIMARY KEY (series_id, midnight)
);
CREATE INDEX ON bpm.segments (series_id) WHERE conflicts > 0;

DO $$
BEGIN
    ALTER TABLE bpm.segments
        ALTER offsets_ms SET COMPRESSION lz4,
        ALTER thousandths SET COMPRESSION lz4;
EXCEPTION WHEN feature_not_supported THEN
    NULL;  -- A server built without lz4 loads more slowly.
END $$;

-- What each day's events and hours were made from. A day whose signature changes is redone.
CREATE TABLE bpm.office_days (
    office text NOT NULL REFERENCES bpm.offices ON DELETE CASCADE,
    day integer NOT NULL,  -- UTC days since 1970
    signature text NOT NULL,
    PRIMARY KEY (office, day)
);

CREATE TABLE bpm.office_events (
    office text NOT NULL REFERENCES bpm.offices ON DELETE CASCADE,
    occurred_at timestamptz NOT NULL,
    kind text NOT NULL CHECK (kind IN ('arrival', 'leave', 'return', 'departure')),
    occupied boolean NOT NULL,
    leave text NOT NULL CHECK (leave IN ('none', 'short', 'long')),
    outdoor text CHECK (outdoor IN ('dark', 'normal', 'bright')),
    work_area_lux double precision CHECK (work_area_lux >= 0),
    light_on boolean,
    light_before boolean,
    PRIMARY KEY (office, occurred_at)
);

-- Each channel's UTC hours in summary, for the checks and the report. An hour in which a logger
-- changed places has a row for each.
CREATE TABLE bpm.hours (
    office text NOT NULL REFERENCES bpm.offices ON DELETE CASCADE,
    place text NOT NULL,
    logger text NOT NULL,
    quantity text NOT NULL,
    hour timestamptz NOT NULL,
    -- Of a state:
    known_s real,
    on_s real,
    switch_ons integer,
    -- Of illuminance:
    first_at timestamptz,
    last_at timestamptz,
    readings integer,
    lowest real,
    highest real,
    at_highest integer,
    mean real
);
CREATE INDEX ON bpm.hours (office, hour);

CREATE TABLE bpm.failed_stretches (
    office text NOT NULL REFERENCES bpm.offices ON DELETE CASCADE,
    finding text NOT NULL,
    logger text NOT NULL,
    quantity text NOT NULL,
    since timestamptz NOT NULL,
    until timestamptz NOT NULL,
    holds_back boolean NOT NULL  -- whether its events are left out of the scores
);
CREATE INDEX ON bpm.failed_stretches (office);

-- One run of the method. Offices with the same experiment and settings share it.
CREATE TABLE bpm.trainings (
    training text PRIMARY KEY,
    fingerprint text NOT NULL,
    settings jsonb NOT NULL,
    digests jsonb NOT NULL,
    synthetic_ive bytea NOT NULL,
    participants jsonb NOT NULL,  -- how far they disagree
    ranking jsonb,
    started_at timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE bpm.checkpoints (
    training text NOT NULL REFERENCES bpm.trainings,
    job text NOT NULL,
    state bytea NOT NULL,
    PRIMARY KEY (training, job)
);

CREATE TABLE bpm.updated_bpms (
    training text NOT NULL REFERENCES bpm.trainings,
    alpha double precision NOT NULL,
    network bytea NOT NULL,
    facts jsonb NOT NULL,  -- balance, errors on the test rows, and why training stopped
    PRIMARY KEY (training, alpha)
);

-- The tables below outlive an office's entry in lab.toml, as its registered model does.

-- The updated BPMs that are in MLflow.
CREATE TABLE bpm.versions (
    registry text NOT NULL,
    office text NOT NULL,
    training text NOT NULL,
    alpha double precision NOT NULL,
    version integer NOT NULL,
    run_id text NOT NULL,
    parent_run_id text NOT NULL,
    PRIMARY KEY (registry, office, training, alpha),
    FOREIGN KEY (training, alpha) REFERENCES bpm.updated_bpms
);

CREATE SEQUENCE bpm.metric_steps;

CREATE TABLE bpm.scorings (
    scoring text PRIMARY KEY,  -- a fingerprint of the events, the models and the settings
    office text NOT NULL,
    training text NOT NULL REFERENCES bpm.trainings,
    scorecard jsonb NOT NULL,
    scored_at timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE bpm.promotion_decisions (
    decision_id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    office text NOT NULL,
    decided_at timestamptz NOT NULL DEFAULT now(),
    action text NOT NULL,
    reason text NOT NULL,
    -- The holder of the alias after this decision, if there is one.
    training text,
    alpha double precision,
    version integer,
    brier double precision,
    pinned boolean NOT NULL,
    grounds text,  -- a fingerprint of the events, models and settings that were weighed
    request text,  -- the same, of a rerun on a window of days or on other ratios
    FOREIGN KEY (training, alpha) REFERENCES bpm.updated_bpms
);
CREATE INDEX ON bpm.promotion_decisions (office, decision_id);

-- Where each office stands, so that a run with nothing new can tell at once.
CREATE TABLE bpm.marks (
    office text NOT NULL,
    mark text NOT NULL,
    value text,
    PRIMARY KEY (office, mark)
);

CREATE TABLE bpm.alerts_sent (key_hash text PRIMARY KEY);

-- A cursor takes a single statement, so a query cannot end its read-only transaction.
CREATE FUNCTION bpm.open_cursor(name refcursor, query text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    OPEN name NO SCROLL FOR EXECUTE query;
END $$;
