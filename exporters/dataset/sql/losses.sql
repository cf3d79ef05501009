-- Records that were dropped, by source and reason
-- Needs: losses
SELECT source, reason, sum(count) AS records, count(DISTINCT rank) AS ranks, min(rank) AS first_rank
FROM losses
GROUP BY source, reason
ORDER BY records DESC, source, reason;
