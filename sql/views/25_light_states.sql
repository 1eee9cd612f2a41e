-- Each stretch in which an office's lamp is known to be on or off.
CREATE OR REPLACE VIEW public.light_states AS
SELECT
    office,
    to_timestamp(0) + since_ms * interval '1 millisecond' AS since,
    to_timestamp(0) + until_ms * interval '1 millisecond' AS until,
    light_on, inferred
FROM bpm.light_stretches;
