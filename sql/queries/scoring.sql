-- name: events
SELECT day, occurred_at, kind, occupied, leave, outdoor, work_area_lux, light_on, light_before,
    absence_s
FROM (
    SELECT *, dense_rank() OVER (ORDER BY day DESC) AS days_back
    FROM public.scored_events
    WHERE office = :office AND day BETWEEN :since AND :until
) AS ranked
WHERE days_back <= :recent_days
ORDER BY occurred_at;

-- name: scorecard
SELECT scorecard FROM bpm.scorings WHERE scoring = :scoring;

-- name: add
INSERT INTO bpm.scorings (scoring, office, training, scorecard)
VALUES (:scoring, :office, :training, :scorecard)
ON CONFLICT DO NOTHING;

-- name: assessment
SELECT summary FROM bpm.assessments WHERE assessment = :assessment;

-- name: add_assessment
INSERT INTO bpm.assessments (assessment, summary) VALUES (:assessment, :summary)
ON CONFLICT DO NOTHING;
