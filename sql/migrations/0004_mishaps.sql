-- Files whose copy in the archive is gone or unreadable, until a source supplies them again.
CREATE TABLE bpm.lost_copies (
    sha256 text PRIMARY KEY,
    file text NOT NULL,
    problem text NOT NULL CHECK (problem IN ('missing', 'damaged'))
);

-- A refused file that had readings until a new reader or setting took them out.
ALTER TABLE bpm.exports ADD was_loaded boolean NOT NULL DEFAULT false;

-- What people should be told of once, and no other table shows.
CREATE TABLE bpm.notices (
    line text NOT NULL,
    noticed_at timestamptz NOT NULL DEFAULT now()
);

-- A user's query now runs under a role of its own.
DROP FUNCTION bpm.open_cursor;

-- The sharp steps in each desk logger's illuminance, between two readings, in milliseconds since 1970.
CREATE TABLE bpm.desk_steps (
    office text NOT NULL REFERENCES bpm.offices ON DELETE CASCADE,
    logger text NOT NULL,
    after_ms bigint NOT NULL,
    by_ms bigint NOT NULL,
    lux real NOT NULL,
    lower_lux real NOT NULL
);
CREATE INDEX ON bpm.desk_steps (office, by_ms);
ALTER TABLE bpm.hours DROP sharpest_rise;

ALTER TABLE bpm.failed_stretches ADD detail text;

-- Where lab.toml states no time-out, it is measured.
ALTER TABLE bpm.placements ALTER occupancy_timeout_s DROP NOT NULL;
CREATE TABLE bpm.measured_timeouts (
    office text NOT NULL REFERENCES bpm.offices ON DELETE CASCADE,
    logger text NOT NULL,
    since timestamptz NOT NULL,  -- of its placement
    timeout_s double precision NOT NULL,
    is_taken_off boolean NOT NULL,
    PRIMARY KEY (office, logger, since)
);
