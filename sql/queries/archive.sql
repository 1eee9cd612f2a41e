-- name: lost
SELECT l.sha256, coalesce(e.state = 'withdrawn', false) AS withdrawn
FROM bpm.lost_copies AS l
LEFT JOIN bpm.exports AS e ON l.sha256 = e.sha256;

-- name: set_missing
-- `gone` are damaged copies that the warehouse never read, and that the user has since deleted.
DELETE FROM bpm.lost_copies
WHERE sha256 = ANY(CAST(:gone AS text[]))
    OR (problem = 'missing' AND sha256 <> ALL(CAST(:missing AS text[])));
INSERT INTO bpm.lost_copies (sha256, file, problem)
SELECT sha256, paths[1], 'missing' FROM bpm.exports WHERE sha256 = ANY(CAST(:missing AS text[]))
ON CONFLICT (sha256) DO UPDATE SET problem = 'missing' WHERE lost_copies.problem <> 'missing';

-- name: add_damaged
INSERT INTO bpm.lost_copies (sha256, file, problem) VALUES (:sha256, :file, 'damaged')
ON CONFLICT DO NOTHING;

-- name: mended
DELETE FROM bpm.lost_copies WHERE sha256 = :sha256;

-- name: read_all_again
DELETE FROM bpm.lost_copies;
UPDATE bpm.exports SET read_key = '';
UPDATE bpm.office_days SET signature = '';
