-- Each rank's host, state and times, the busiest outside MPI first
-- Needs: samples stack_frames
-- Ranks that wait in MPI may spin and use as much CPU as the one they wait for, so work_ns, which
-- leaves out every sample with an MPI function in its stack, is what tells them apart.
WITH facts AS (
    SELECT rank,
           max(CASE WHEN key = 'host' THEN value END) AS host,
           max(CASE WHEN key = 'complete' THEN CAST(value AS INTEGER) END) AS complete,
           max(CASE WHEN key = 'exit_status' THEN CAST(value AS INTEGER) END) AS exit_status,
           max(CASE WHEN key = 'duration_ns' THEN CAST(value AS BIGINT) END) AS duration_ns
    FROM run GROUP BY rank
), in_mpi AS (
    SELECT DISTINCT stack_id, 1 AS is_mpi FROM stack_frames
    WHERE substr(function, 1, 4) = 'MPI_' OR substr(function, 1, 5) = 'PMPI_'
       OR substr(module, 1, 7) IN ('libmpi.', 'libmpi_', 'libmpi-')
       OR substr(module, 1, 8) IN ('libmpich', 'libmpifo', 'libmpicx')
), times AS (
    SELECT rank, sum(CASE WHEN is_mpi IS NULL THEN weight_ns ELSE 0 END) AS work_ns,
           sum(CASE WHEN is_mpi = 1 THEN weight_ns ELSE 0 END) AS mpi_ns
    FROM samples LEFT JOIN in_mpi USING (stack_id) GROUP BY rank
)
SELECT rank, host, complete, exit_status, duration_ns, work_ns, mpi_ns
FROM facts LEFT JOIN times USING (rank)
ORDER BY work_ns DESC NULLS LAST, rank;
