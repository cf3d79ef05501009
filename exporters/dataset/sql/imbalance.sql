-- Each function's least, mean and greatest self time on a rank, and the slowest rank
-- Needs: functions
-- A rank that lacks one counts as 0. Incomplete ranks are left out, as they would drag the minimum.
-- excess_ns is what the slowest rank would save if all had the mean.
WITH whole AS (
    SELECT rank FROM run WHERE key = 'complete' AND value = '1'
), size AS (
    SELECT count(*) AS ranks FROM whole
), times AS (
    SELECT function, module, self_ns AS ns, rank,
           row_number() OVER (PARTITION BY function, module ORDER BY self_ns DESC, rank) AS place
    FROM functions JOIN whole USING (rank)
    WHERE self_ns > 0
)
SELECT function, module,
       CASE WHEN count(*) < ranks THEN 0 ELSE min(ns) END AS min_ns,
       CAST(round(sum(ns) / ranks) AS BIGINT) AS mean_ns,
       max(ns) AS max_ns,
       max(CASE WHEN place = 1 THEN rank END) AS slowest_rank,
       max(ns) - CAST(round(sum(ns) / ranks) AS BIGINT) AS excess_ns
FROM times CROSS JOIN size
GROUP BY function, module, ranks
ORDER BY excess_ns DESC, function, module;
