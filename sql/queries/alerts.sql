-- name: unsent
SELECT key, subject, line
FROM (
    SELECT
        concat_ws(' ', 'refused', source, file, reason) AS key,
        'Files were refused' AS subject,
        file || ': ' || reason AS line
    FROM public.rejected_files
    UNION ALL
    SELECT
        concat_ws(' ', 'quiet', logger, date_part('epoch', last_at)),
        'Loggers have gone quiet',
        format('%s: nothing from logger %s since %s.', office, logger, last_at)
    FROM bpm.quiet_loggers
    WHERE last_at IS NOT NULL
    UNION ALL
    SELECT
        'promoted ' || decision_id,
        'A new augmented BPM',
        format('%s: version %s (alpha %s) is augmented. %s', office, version, alpha, reason)
    FROM bpm.promotion_decisions
    WHERE action IN ('promoted', 'chosen', 'rolled back')
) AS news
WHERE NOT EXISTS (SELECT FROM bpm.alerts_sent AS sent WHERE sent.key_hash = md5(news.key))
ORDER BY subject, line;

-- name: mark_sent
INSERT INTO bpm.alerts_sent (key_hash) SELECT md5(unnest(:keys)) ON CONFLICT DO NOTHING;

-- name: was_sent
SELECT true FROM bpm.alerts_sent WHERE key_hash = md5(:key);

-- name: problems
SELECT m.office || ': ' || m.value AS line
FROM bpm.office_state AS m
INNER JOIN bpm.offices AS o ON m.office = o.office
WHERE starts_with(m.key, 'problem in ') AND m.value IS NOT NULL
UNION ALL
SELECT problem FROM bpm.source_problems
ORDER BY line;
