-- name: summary
SELECT fingerprint, settings, digests FROM bpm.trainings WHERE training = :training;

-- name: whole
SELECT settings, digests, synthetic_ive FROM bpm.trainings WHERE training = :training;

-- name: add
INSERT INTO bpm.trainings (training, fingerprint, settings, digests, synthetic_ive)
VALUES (:training, :fingerprint, :settings, :digests, :synthetic_ive);

-- name: add_digests
UPDATE bpm.trainings SET digests = digests || CAST(:digests AS jsonb) WHERE training = :training;

-- name: add_updated_bpm
INSERT INTO bpm.updated_bpms (training, alpha, network, facts)
VALUES (:training, :alpha, :network, :facts);

-- name: ratios
SELECT alpha, facts FROM bpm.updated_bpms WHERE training = :training ORDER BY alpha;

-- name: network
SELECT network FROM bpm.updated_bpms WHERE training = :training AND alpha = :alpha;
