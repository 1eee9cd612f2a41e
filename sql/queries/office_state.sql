-- name: get
SELECT value FROM bpm.office_state WHERE office = :office AND key = :key;

-- name: set
INSERT INTO bpm.office_state AS s (office, key, value) VALUES (:office, :key, :value)
ON CONFLICT (office, key) DO UPDATE SET value = excluded.value
WHERE s.value IS DISTINCT FROM excluded.value;
