-- name: latest
SELECT action, reason, training, alpha, version, brier, pinned, grounds
FROM bpm.promotion_decisions
WHERE office = :office
ORDER BY decision_id DESC
LIMIT 1;

-- name: add
INSERT INTO bpm.promotion_decisions (
    office, action, reason, training, alpha, version, brier, pinned, grounds, request
)
VALUES (:office, :action, :reason, :training, :alpha, :version, :brier, :pinned, :grounds, :request);

-- name: changes
-- The decisions that moved the alias.
SELECT decided_at, action, training, alpha, version, brier, reason
FROM bpm.promotion_decisions
WHERE office = :office AND action IN ('promoted', 'chosen', 'rolled back')
ORDER BY decision_id;

-- name: answered
SELECT true FROM bpm.promotion_decisions WHERE office = :office AND request = :request;
