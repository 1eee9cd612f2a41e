-- name: unsent
SELECT key, subject, line
FROM (
    SELECT
        concat_ws(' ', 'refused', source, file, reason) AS key,
        'Files were refused' AS subject,
        file || ': ' || reason AS line
    FROM public.rejected_files
    UNION ALL
    SELECT 'lost ' || sha256, 'Data were lost', format('The archive''s copy of %s is %s.', file, problem)
    FROM public.lost_files
    UNION ALL
    SELECT 'notice ' || date_part('epoch', noticed_at), 'Data were lost', line FROM bpm.notices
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

-- name: add_notice
INSERT INTO bpm.notices (line) VALUES (:line);
