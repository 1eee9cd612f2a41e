-- name: latest
SELECT action, reason, training, alpha, version, brier, pinned
FROM bpm.promotion_decisions
WHERE office = :office
ORDER BY decision_id DESC
LIMIT 1;

-- name: add
INSERT INTO bpm.promotion_decisions (
    office, action, reason, training, alpha, version, brier, pinned
)
VALUES (:office, :action, :reason, :training, :alpha, :version, :brier, :pinned);
