-- CPU time by source line, from the samples themselves
-- Needs: samples stack_frames
WITH weights AS (
    SELECT rank, stack_id, sum(weight_ns) AS ns FROM samples GROUP BY rank, stack_id
)
SELECT function, module, file, line, sum(ns) AS self_ns, count(DISTINCT rank) AS ranks
FROM weights JOIN stack_frames USING (rank, stack_id)
WHERE depth = 0
GROUP BY function, module, file, line
ORDER BY self_ns DESC, function, module, file, line;
