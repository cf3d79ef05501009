-- CPU time by function, over all ranks
-- Needs: functions
SELECT function, module, sum(self_ns) AS self_ns, sum(total_ns) AS total_ns,
       sum(samples) AS samples, count(self_ns) AS ranks
FROM functions
GROUP BY function, module
ORDER BY self_ns DESC NULLS LAST, function, module;
