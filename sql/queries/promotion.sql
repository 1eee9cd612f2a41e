-- name: latest
SELECT action, reason, training, alpha, calibration, version, brier, pinned, evidence
FROM bpm.promotion_decisions
WHERE office = :office
ORDER BY decision_id DESC
LIMIT 1;

-- name: add
INSERT INTO bpm.promotion_decisions (
    office, action, reason, training, alpha, calibration, version, brier, pinned, evidence,
    rerun_evidence
)
VALUES (
    :office, :action, :reason, :training, :alpha, :calibration, :version, :brier, :pinned,
    :evidence, :rerun_evidence
);

-- name: changes
-- The decisions that moved the alias.
SELECT decided_at, action, training, alpha, version, brier, reason, calibration
FROM bpm.promotion_decisions
WHERE office = :office AND action IN ('promoted', 'chosen', 'rolled back')
ORDER BY decision_id;

-- name: rerun_was_decided
SELECT true FROM bpm.promotion_decisions WHERE office = :office AND rerun_evidence = :evidence;

-- name: latest_by_hand
SELECT max(decision_id) AS decision_id
FROM bpm.promotion_decisions
WHERE office = :office AND action NOT IN ('waited', 'promoted', 'kept');
