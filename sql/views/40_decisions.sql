-- Each decision about the alias. `version` and `alpha` are of its holder afterwards.
CREATE OR REPLACE VIEW public.decisions AS
SELECT office, decided_at, action, version, alpha, brier, pinned, reason,
    calibration <> '' AS calibrated
FROM bpm.promotion_decisions;
