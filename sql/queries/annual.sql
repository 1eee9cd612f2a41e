-- name: held_back
SELECT since, until
FROM bpm.failed_stretches
WHERE office = :office AND holds_back;
