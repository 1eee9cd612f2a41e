-- name: latest
SELECT training, alpha, calibration
FROM bpm.calibrations
WHERE office = :office AND training = :training
ORDER BY fitted_at DESC
LIMIT 1;

-- name: whole
SELECT model, stand_ins FROM bpm.calibrations WHERE calibration = :calibration;

-- name: unaided
SELECT unaided_model, unaided_stand_ins
FROM bpm.calibrations
WHERE calibration = :calibration AND unaided_model IS NOT NULL;

-- name: fitted_to
SELECT days, off_after_min FROM bpm.calibrations WHERE calibration = :calibration;

-- name: add
-- Undoing a withdrawal can bring back the very days of an earlier fit.
INSERT INTO bpm.calibrations (
    calibration, office, training, alpha, model, stand_ins, unaided_model, unaided_stand_ins, days,
    off_after_min
)
VALUES (
    :calibration, :office, :training, :alpha, :model, :stand_ins, :unaided_model,
    :unaided_stand_ins, :days, :off_after_min
)
ON CONFLICT (calibration) DO UPDATE SET fitted_at = now();
