-- What each week of an office's lamp was inferred from. A week whose signature changes is redone.
CREATE TABLE bpm.inferred_weeks (
    office text NOT NULL REFERENCES bpm.offices ON DELETE CASCADE,
    week integer NOT NULL,  -- since 1970
    signature text NOT NULL,
    PRIMARY KEY (office, week)
);

-- What each desk's illuminance says of the lamp, whether or not its state is also measured.
CREATE TABLE bpm.inferred_stretches (
    office text NOT NULL,
    week integer NOT NULL,
    logger text NOT NULL,
    since_ms bigint NOT NULL,
    until_ms bigint NOT NULL,
    verdict text NOT NULL,  -- on, off, or why the state is unknown
    blur_ms integer NOT NULL,  -- it may have begun this much earlier or later
    FOREIGN KEY (office, week) REFERENCES bpm.inferred_weeks ON DELETE CASCADE
);
CREATE INDEX ON bpm.inferred_stretches (office, week);

-- The whole office's lamp: measured where it is, and else inferred.
CREATE TABLE bpm.light_stretches (
    office text NOT NULL REFERENCES bpm.offices ON DELETE CASCADE,
    since_ms bigint NOT NULL,
    until_ms bigint NOT NULL,
    light_on boolean NOT NULL,
    inferred boolean NOT NULL,
    PRIMARY KEY (office, since_ms)
);

ALTER TABLE bpm.office_events ADD light_inferred boolean NOT NULL DEFAULT false;
