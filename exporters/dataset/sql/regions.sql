-- Time by marked region, and the slowest rank in each
-- Needs: region_totals
-- rank_max_ns is the total of the slowest rank, and rank_mean_ns that of the ranks that have any.
WITH placed AS (
    SELECT *, row_number() OVER (PARTITION BY name, category ORDER BY total_ns DESC NULLS LAST, rank) AS place
    FROM region_totals
)
SELECT name, category, sum(count) AS count, sum(open) AS open, sum(total_ns) AS total_ns,
       min(min_ns) AS min_ns, max(max_ns) AS max_ns, count(*) AS ranks,
       CAST(round(avg(total_ns)) AS BIGINT) AS rank_mean_ns, max(total_ns) AS rank_max_ns,
       max(CASE WHEN place = 1 AND total_ns IS NOT NULL THEN rank END) AS slowest_rank
FROM placed
GROUP BY name, category
ORDER BY total_ns DESC NULLS LAST, name, category;
