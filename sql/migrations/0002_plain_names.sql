ALTER TABLE bpm.marks RENAME TO office_state;
ALTER TABLE bpm.office_state RENAME mark TO key;

-- Fingerprints of the events, models and settings that a decision weighed.
ALTER TABLE bpm.promotion_decisions RENAME grounds TO evidence;
ALTER TABLE bpm.promotion_decisions RENAME request TO rerun_evidence;
