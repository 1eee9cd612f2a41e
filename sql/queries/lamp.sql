-- name: day_signatures
SELECT day, signature FROM bpm.office_days WHERE office = :office;

-- name: week_signatures
SELECT week, signature FROM bpm.inferred_weeks WHERE office = :office;

-- name: failed_illuminance
SELECT logger, since, until FROM bpm.failed_stretches
WHERE office = :office AND holds_back AND quantity = 'illuminance'
ORDER BY logger, since, until;

-- name: remove_weeks
DELETE FROM bpm.inferred_weeks WHERE office = :office AND week = ANY(CAST(:weeks AS integer[]));

-- name: add_weeks
COPY bpm.inferred_weeks (office, week, signature) FROM STDIN (FORMAT csv);

-- name: add_inferred
COPY bpm.inferred_stretches (office, week, logger, since_ms, until_ms, verdict, blur_ms)
FROM STDIN (FORMAT csv);

-- name: inferred
SELECT logger, since_ms, until_ms, verdict, blur_ms FROM bpm.inferred_stretches
WHERE office = :office
ORDER BY logger, since_ms;

-- name: stretches
SELECT since_ms, until_ms, light_on, inferred FROM bpm.light_stretches WHERE office = :office;

-- name: remove_stretches
DELETE FROM bpm.light_stretches
WHERE office = :office AND since_ms = ANY(CAST(:starts_ms AS bigint[]));

-- name: add_stretches
COPY bpm.light_stretches (office, since_ms, until_ms, light_on, inferred) FROM STDIN (FORMAT csv);

-- name: hours
SELECT kind, hours FROM bpm.lamp_hours WHERE office = :office ORDER BY hours DESC, kind ASC;
