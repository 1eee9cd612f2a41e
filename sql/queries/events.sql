-- name: changed_days
-- A day's signature is a fingerprint of the downloads that cover it. These are the days whose
-- signature is not the one on record. It is NULL for a day that has lost all its data.
WITH parts AS (
    -- A table's day is known by its readings, so that a file that has grown changes no earlier day.
    SELECT day, p.since, p.until, concat_ws(
        ' ', coalesce(CAST(digest AS text), s.sha256 || ' ' || e.read_key), s.quantity, p.place,
        p.occupancy_timeout_s
    ) AS part
    FROM bpm.placements AS p
    INNER JOIN bpm.series AS s ON p.logger = s.logger
    INNER JOIN bpm.exports AS e ON s.sha256 = e.sha256
    LEFT JOIN bpm.table_series AS t ON s.series_id = t.series_id
    CROSS JOIN LATERAL generate_series(
        floor(date_part('epoch', greatest(s.first_at, p.since)) / 86400)::integer,
        floor(date_part('epoch', least(s.last_at, p.until)) / 86400)::integer
    ) AS day
    CROSS JOIN LATERAL (
        SELECT t.day_digests[1 + day - floor(date_part('epoch', s.first_at) / 86400)::integer] AS digest
    ) AS of_table
    WHERE p.office = :office AND (t.series_id IS NULL OR digest IS NOT NULL)
    UNION ALL
    -- A value that was logged on change holds through days without a row.
    SELECT day, p.since, p.until, concat_ws(
        ' ', t.logger, t.gap_after_ms, t.poll_ms, t.off_up_to, p.place, p.occupancy_timeout_s, p.saturates_lux,
        u.is_silent, greatest(u.since_ms, day * 86400000.0), least(u.until_ms, (day + 1) * 86400000.0)
    )
    FROM bpm.placements AS p
    INNER JOIN bpm.table_sensors AS t ON p.logger = t.logger
    INNER JOIN bpm.table_uptime AS u ON p.table_name = u.table_name
    CROSS JOIN LATERAL generate_series(
        floor(greatest(u.since_ms / 1000, date_part('epoch', p.since)) / 86400)::integer,
        floor(least(u.until_ms / 1000, date_part('epoch', p.until)) / 86400)::integer
    ) AS day
    WHERE p.office = :office
),

signed AS (
    SELECT
        day,
        -- A logger that should be recording bears on a day even if it has no data for it.
        md5(:rules || string_agg(placed, ',' ORDER BY placed) || (
            SELECT count(*) || ' ' || sum(least(date_part('epoch', q.until), (day + 1) * 86400.0))
            FROM bpm.placements AS q
            WHERE q.office = :office AND date_part('epoch', q.until) > day * 86400.0
        )) AS signature
    FROM parts
    CROSS JOIN LATERAL concat_ws(
        ' ', part, greatest(date_part('epoch', since), day * 86400.0),
        least(date_part('epoch', until), (day + 1) * 86400.0)
    ) AS placed
    GROUP BY day
)

SELECT day, signed.signature
FROM signed
FULL JOIN (SELECT * FROM bpm.office_days WHERE office = :office) AS recorded USING (day)
WHERE signed.signature IS DISTINCT FROM recorded.signature;

-- name: inputs
-- A quick fingerprint of what `changed_days` looks at, beside the one on record. A series is never
-- changed, only added or removed, and its id is higher than any before.
SELECT o.office, signed.inputs AS recorded, md5(concat((
    SELECT string_agg(
        concat_ws(
            ' ', p.logger, p.place, date_part('epoch', p.since), date_part('epoch', p.until),
            p.occupancy_timeout_s, p.saturates_lux, t.fingerprint,
            (SELECT count(*) || ' ' || max(s.series_id) FROM bpm.series AS s WHERE s.logger = p.logger)
        ),
        ',' ORDER BY p.logger, p.since
    )
    FROM bpm.placements AS p
    LEFT JOIN bpm.settled_tables AS t ON p.table_name = t.table_name
    WHERE p.office = o.office
))) AS inputs
FROM bpm.offices AS o
LEFT JOIN bpm.signed_offices AS signed ON o.office = signed.office
WHERE o.office = ANY(CAST(:offices AS text[]));

-- name: record_inputs
INSERT INTO bpm.signed_offices (office, inputs) VALUES (:office, :inputs)
ON CONFLICT (office) DO UPDATE SET inputs = excluded.inputs;

-- name: record_days
DELETE FROM bpm.office_days WHERE office = :office AND day = ANY(:days);
INSERT INTO bpm.office_days (office, day, signature)
SELECT :office, day, signature
FROM unnest(:days, CAST(:signatures AS text[])) AS changed (day, signature)
WHERE signature IS NOT NULL;

-- name: fingerprint
-- It changes whenever the office's events may have.
SELECT md5(string_agg(signature, '' ORDER BY day)) AS fingerprint
FROM bpm.office_days
WHERE office = :office;

-- name: channels
SELECT
    p.place, p.logger, s.quantity, p.since, p.until, p.table_name,
    p.occupancy_timeout_s AS stated_timeout_s,
    (
        SELECT m.timeout_s FROM bpm.measured_timeouts AS m
        WHERE m.office = :office AND m.logger = p.logger AND m.since = p.since AND m.is_taken_off
    ) AS measured_timeout_s,
    array_agg(s.first_at) AS firsts,
    array_agg(s.last_at) AS lasts
FROM bpm.placements AS p
INNER JOIN bpm.series AS s ON p.logger = s.logger
WHERE p.office = :office
GROUP BY p.logger, p.since, s.quantity
ORDER BY p.logger, p.since, s.quantity;

-- name: arrays
SELECT
    (1000 * date_part('epoch', g.midnight))::bigint AS ms,
    g.packed, g.offsets_ms, g.thousandths
FROM bpm.series AS s
INNER JOIN bpm.segments_as_bytes AS g ON s.series_id = g.series_id
WHERE s.logger = :logger AND s.quantity = :quantity
    AND s.last_at >= :since AND s.first_at < :until
    AND g.midnight > :since - interval '24 hours' AND g.midnight < :until
ORDER BY g.midnight, s.first_at;

-- name: stored
SELECT
    occurred_at, kind, occupied, leave, light_on, light_before, light_inferred, outdoor,
    work_area_lux
FROM bpm.office_events
WHERE office = :office;

-- name: remove
DELETE FROM bpm.office_events
WHERE office = :office AND occurred_at = ANY(CAST(:times AS timestamptz[]));

-- name: add
COPY bpm.office_events (
    office, occurred_at, kind, occupied, leave, light_on, light_before, light_inferred, outdoor,
    work_area_lux
) FROM STDIN (FORMAT csv);

-- name: remove_stay_daylight
DELETE FROM bpm.stay_daylight
WHERE office = :office AND observed_at >= :first_day
    AND floor(date_part('epoch', observed_at) / 86400) = ANY(:days);

-- name: add_stay_daylight
COPY bpm.stay_daylight (office, observed_at, lux) FROM STDIN (FORMAT csv);

-- name: stay_daylight
SELECT CAST(1000 * date_part('epoch', observed_at) AS bigint) AS ms, lux
FROM bpm.stay_daylight
WHERE office = :office;

-- name: held_back
-- The stretches in which a channel is in doubt. `unseen_presence` doubts single events.
SELECT since, until FROM bpm.failed_stretches
WHERE office = :office AND holds_back AND finding <> 'unseen_presence';

-- name: remove_hours
DELETE FROM bpm.hours AS h
USING unnest(:days) AS midnight
WHERE h.office = :office AND h.hour >= :first_day
    AND h.hour >= midnight AND h.hour < midnight + interval '24 hours';

-- name: add_up_hours
SELECT bpm.add_up_hours(:office);

-- name: add_state_hours
COPY bpm.hours (office, place, logger, quantity, hour, known_s, on_s, switch_ons)
FROM STDIN (FORMAT csv);

-- name: add_light_hours
COPY bpm.hours (
    office, place, logger, quantity, hour, first_at, last_at, readings, lowest, highest,
    at_highest, mean
) FROM STDIN (FORMAT csv);

-- name: remove_desk_steps
DELETE FROM bpm.desk_steps
WHERE office = :office AND by_ms >= :first_ms AND by_ms / 86400000 = ANY(:days);

-- name: add_desk_steps
COPY bpm.desk_steps (office, logger, after_ms, by_ms, lux, lower_lux) FROM STDIN (FORMAT csv);

-- name: remove_timeouts
DELETE FROM bpm.measured_timeouts WHERE office = :office
RETURNING logger, since, timeout_s, is_taken_off;

-- name: add_timeouts
COPY bpm.measured_timeouts (office, logger, since, timeout_s, is_taken_off) FROM STDIN (FORMAT csv);

-- name: recorded_days
SELECT day FROM bpm.office_days WHERE office = :office;
