-- name: summary
SELECT fingerprint, settings, digests, participants, ranking
FROM bpm.trainings WHERE training = :training;

-- name: whole
SELECT settings, digests, synthetic_ive FROM bpm.trainings WHERE training = :training;

-- name: add
INSERT INTO bpm.trainings (
    training, fingerprint, settings, digests, synthetic_ive, participants, ranking
)
VALUES (:training, :fingerprint, :settings, :digests, :synthetic_ive, :participants, :ranking);

-- name: add_digests
UPDATE bpm.trainings SET digests = digests || CAST(:digests AS jsonb) WHERE training = :training;

-- name: add_updated_bpm
INSERT INTO bpm.updated_bpms (training, alpha, network, facts)
VALUES (:training, :alpha, :network, :facts);

-- name: ratios
SELECT alpha, facts FROM bpm.updated_bpms WHERE training = :training ORDER BY alpha;

-- name: network
SELECT network FROM bpm.updated_bpms WHERE training = :training AND alpha = :alpha;

-- name: add_ranking
UPDATE bpm.trainings SET ranking = :ranking WHERE training = :training;

-- name: checkpoint
SELECT state FROM bpm.checkpoints WHERE training = :training AND job = :job;

-- name: save_checkpoint
INSERT INTO bpm.checkpoints (training, job, state) VALUES (:training, :job, :state)
ON CONFLICT (training, job) DO UPDATE SET state = excluded.state;

-- name: drop_checkpoint
DELETE FROM bpm.checkpoints WHERE training = :training AND job = :job;

-- name: latest_registered
SELECT t.training
FROM bpm.trainings AS t
WHERE t.fingerprint = :fingerprint
    AND EXISTS (SELECT FROM bpm.versions AS v WHERE v.training = t.training AND v.office = :office)
ORDER BY t.started_at DESC
LIMIT 1;

-- name: learning_curve
SELECT curve FROM bpm.learning_curves WHERE fingerprint = :fingerprint;

-- name: add_learning_curve
INSERT INTO bpm.learning_curves (fingerprint, curve) VALUES (:fingerprint, :curve)
ON CONFLICT DO NOTHING;
