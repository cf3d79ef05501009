-- Ranks that are incomplete or not in the dataset
-- An absent rank was lost, was not asked to record, or was left out of the export.
WITH present AS (
    SELECT rank, value AS complete FROM run WHERE key = 'complete'
), posts AS (
    SELECT rank FROM present
    UNION SELECT -1
    UNION SELECT CAST(value AS INTEGER) FROM run WHERE key = 'rank_count'
), gaps AS (
    SELECT rank + 1 AS first_rank, lead(rank) OVER (ORDER BY rank) - 1 AS last_rank FROM posts
)
SELECT first_rank, last_rank, 'absent' AS state FROM gaps WHERE first_rank <= last_rank
UNION ALL
SELECT rank, rank, 'incomplete' FROM present WHERE complete <> '1'
ORDER BY first_rank;
