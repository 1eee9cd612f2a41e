-- name: begin
-- The planner's statistics do not know a new office's hours. Expecting one row, it would compare
-- each hour with every other.
SET LOCAL enable_nestloop = off;
DELETE FROM bpm.failed_stretches WHERE office = :office;

-- name: end
-- `no_steps` names no cause, so it goes where another finding gives one.
DELETE FROM bpm.failed_stretches AS vague
USING bpm.failed_stretches AS cause
WHERE vague.office = :office AND vague.finding = 'no_steps' AND cause.office = :office
    AND cause.finding IN ('covered', 'stuck', 'follows_sun')
    AND least(vague.until, cause.until) - greatest(vague.since, cause.since) > 0.6 * (vague.until - vague.since);
-- A download that was exported again with another offset looks like a wrong clock, and is none.
DELETE FROM bpm.failed_stretches AS clock
USING bpm.failed_stretches AS cause
WHERE clock.office = :office AND clock.finding = 'clock' AND cause.office = :office
    AND cause.finding = 'contradiction' AND cause.logger = clock.logger AND cause.quantity = 'illuminance'
    AND least(clock.until, cause.until) - greatest(clock.since, cause.since) > 0.5 * (clock.until - clock.since);
SET LOCAL enable_nestloop = DEFAULT;

-- name: add_findings
COPY bpm.failed_stretches (office, finding, logger, quantity, since, until, holds_back, detail)
FROM STDIN (FORMAT csv);

-- name: desk_steps
SELECT after_ms, by_ms, lux, lower_lux FROM bpm.desk_steps
WHERE office = :office AND logger = :logger
ORDER BY by_ms;

-- name: desk_hours
SELECT CAST(1000 * date_part('epoch', hour) AS bigint) AS hour_ms, lowest, highest, readings
FROM bpm.hours
WHERE office = :office AND logger = :logger AND quantity = 'illuminance' AND place = 'desk'
ORDER BY hour;

-- name: overlapping_downloads
-- Every row, kept or hidden, of the state channels' downloads that overlap by over half an hour.
WITH downloads AS (
    SELECT
        *,
        max(last_at) OVER (in_order ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS ended_before,
        lead(first_at) OVER in_order AS next_first_at
    FROM bpm.series
    WHERE quantity <> 'illuminance'
        AND logger = ANY(ARRAY(SELECT logger FROM bpm.placements WHERE office = :office))
        -- Sampled states share their instants, so `contradiction.sql` sees where they differ.
        AND logger NOT IN (SELECT logger FROM bpm.table_sensors WHERE gap_after_ms IS NOT NULL)
    WINDOW in_order AS (PARTITION BY logger, quantity ORDER BY first_at, series_id)
),

overlapping AS (
    SELECT * FROM downloads
    WHERE greatest(ended_before - first_at, last_at - next_first_at) > interval '30 minutes'
)

SELECT
    s.logger, s.quantity, s.series_id, s.first_at, s.last_at,
    (SELECT e.paths[1] FROM bpm.exports AS e WHERE e.sha256 = s.sha256) AS file,
    CAST(1000 * date_part('epoch', g.midnight) AS bigint) AS ms,
    g.packed, g.offsets_ms, g.thousandths, g.hidden_offsets_ms, g.hidden_thousandths
FROM overlapping AS s
INNER JOIN bpm.segments_as_bytes AS g ON s.series_id = g.series_id
WHERE g.series_id = ANY(ARRAY(SELECT series_id FROM overlapping))
ORDER BY s.logger, s.quantity, s.first_at, s.sha256, g.midnight;
