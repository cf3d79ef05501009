-- The same stack across ranks: its total, its greatest time on one rank, and that rank
-- Needs: samples stack_frames
WITH weights AS (
    SELECT stack_id, rank, sum(weight_ns) AS ns,
           row_number() OVER (PARTITION BY stack_id ORDER BY sum(weight_ns) DESC, rank) AS place
    FROM samples GROUP BY stack_id, rank
), totals AS (
    SELECT stack_id, sum(ns) AS total_ns, count(*) AS ranks, max(ns) AS max_ns,
           max(CASE WHEN place = 1 THEN rank END) AS slowest_rank
    FROM weights GROUP BY stack_id
), names AS (
    SELECT stack_id, max(CASE WHEN depth = 0 THEN function END) AS function,
           max(CASE WHEN depth = 0 THEN line END) AS line,
           max(CASE WHEN depth = 1 THEN function END) AS caller
    FROM stack_frames WHERE depth <= 1 GROUP BY stack_id
)
SELECT stack_id, function, line, caller, total_ns, ranks, max_ns, slowest_rank
FROM totals LEFT JOIN names USING (stack_id)
ORDER BY total_ns DESC, stack_id;
