-- name: events
SELECT day, occurred_at, kind, occupied, leave, outdoor, work_area_lux, light_on, light_before,
    absence_s, light_inferred
FROM (
    SELECT *, dense_rank() OVER (ORDER BY day DESC) AS days_back
    FROM public.scored_events
    WHERE office = :office AND day BETWEEN :since AND :until
) AS ranked
WHERE days_back <= :recent_days
ORDER BY occurred_at;

-- name: between_events
-- A fingerprint of the daylight in the stays, and of the lamp's hours, from one event to another.
SELECT md5(concat(
    (
        SELECT string_agg(CAST(lux AS text), ' ' ORDER BY observed_at)
        FROM bpm.stay_daylight
        WHERE office = :office AND observed_at BETWEEN :first AND :last
    ),
    (
        SELECT string_agg(CAST(on_s AS text), ' ' ORDER BY hour, logger, place)
        FROM bpm.hours
        WHERE office = :office AND quantity = 'light_state'
            AND hour BETWEEN :first AND :last - interval '1 hour'
    ),
    (
        SELECT string_agg(concat(greatest(since, :first), least(until, :last), light_on), ' ' ORDER BY since)
        FROM public.light_states
        WHERE office = :office AND inferred AND until > :first AND since < :last
    )
));

-- name: scorecard
SELECT scorecard FROM bpm.scorings WHERE scoring = :scoring;

-- name: add
-- Hourly scorings would take more room than the readings. One that is wanted again is made again,
-- which those of release 0.1.0 cannot be.
DELETE FROM bpm.scorings
WHERE office = :office AND scored_at < now() - interval '2 days' AND scorecard ? 'habits_changed_on'
    AND NOT EXISTS (SELECT FROM bpm.office_state AS s WHERE s.office = :office AND s.value = scoring);
INSERT INTO bpm.scorings (scoring, office, training, scorecard)
VALUES (:scoring, :office, :training, :scorecard)
ON CONFLICT DO NOTHING;

-- name: assessment
SELECT summary FROM bpm.assessments WHERE assessment = :assessment;

-- name: add_assessment
INSERT INTO bpm.assessments (assessment, scoring, summary)
SELECT :assessment, scoring, CAST(:summary AS jsonb) FROM bpm.scorings WHERE scoring = :scoring
ON CONFLICT DO NOTHING;
