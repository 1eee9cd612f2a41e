-- A table's file whose rows are all in another file has no readings of its own.
ALTER TABLE bpm.exports
    DROP CONSTRAINT exports_state_check,
    ADD CHECK (state IN ('loaded', 'rejected', 'withdrawn', 'replaced')),
    ADD replaced_by text,
    ADD table_rows bigint;

ALTER TABLE bpm.placements
    ADD table_name text,
    ADD sensor text,
    ADD saturates_lux real;  -- the top of its range, where that is known

-- What a loaded file gave each table whose `files` it fits.
CREATE TABLE bpm.table_files (
    sha256 text NOT NULL REFERENCES bpm.exports ON DELETE CASCADE,
    table_name text NOT NULL,
    sensors text[] NOT NULL,  -- every one that it has, listed or not
    first_ms bigint NOT NULL,
    last_ms bigint NOT NULL,
    pulses_ms bytea NOT NULL,  -- the start and end of each run of rows, as little-endian int64
    problems text[] NOT NULL,  -- what was left out, and why
    PRIMARY KEY (sha256, table_name)
);

-- What a series from a table shows of its sensor.
CREATE TABLE bpm.table_series (
    series_id integer PRIMARY KEY REFERENCES bpm.series ON DELETE CASCADE,
    step_ms bigint NOT NULL,  -- 0 if it is logged on change
    poll_ms bigint NOT NULL,  -- of one that is logged on change; 0 if it reports at once
    low double precision NOT NULL,
    high double precision NOT NULL,
    day_digests bigint[] NOT NULL  -- of the readings of each UTC day from its first; NULL for none
);

-- When each table's system was alive.
CREATE TABLE bpm.table_uptime (
    table_name text NOT NULL,
    since_ms bigint NOT NULL,
    until_ms bigint NOT NULL,
    is_silent boolean NOT NULL,
    PRIMARY KEY (table_name, since_ms)
);

-- How each sensor of a table is to be read, from all its series.
CREATE TABLE bpm.table_sensors (
    logger text PRIMARY KEY,
    gap_after_ms bigint,  -- NULL if it is logged on change
    poll_ms bigint NOT NULL,
    off_up_to double precision,  -- NULL for a level that has not yet shown both off and on
    counts_people boolean NOT NULL
);

-- A fingerprint of the files and settings from which a table's uptime and sensors were worked out.
CREATE TABLE bpm.settled_tables (
    table_name text PRIMARY KEY,
    fingerprint text NOT NULL
);
