add_library(skopa_analysis STATIC
  cpu_time.c
  facts.c
  findings.c
  profile.c
  published.c
  rereader.c
  series.c

  calls/call_tree.c
  calls/call_tree_fit.c
  calls/call_tree_tables.c
  calls/calls.c
  calls/enclosure.c
  calls/functions.c
  calls/runtimes.c
  calls/sample_findings.c
  calls/stack_totals.c

  counters/counted_events.c
  counters/counters.c
  counters/definitions.c
  counters/estimate.c
  counters/function_counts.c
  counters/function_estimate.c
  counters/function_metrics.c
  counters/job_counts.c
  counters/measure.c
  counters/metric_findings.c
  counters/metrics.c
  counters/readings.c
  counters/slices.c
  counters/topdown.c

  diff/diff.c
  diff/diff_judge.c
  diff/diff_match.c
  diff/diff_mpi.c
  diff/diff_noise.c
  diff/diff_notes.c
  diff/diff_outcome.c
  diff/diff_runs.c
  diff/diff_steady.c
  diff/diff_tables.c
  diff/diff_totals.c
  diff/diff_tree.c
  diff/paired.c

  gpu/dispatch_counters.c
  gpu/gpu_counts.c
  gpu/gpu_doubts.c
  gpu/gpu_findings.c
  gpu/gpu_gaps.c
  gpu/gpu_readings.c
  gpu/gpu_samples.c
  gpu/gpu_tables.c
  gpu/gpu_timeline.c
  gpu/gpu_totals.c
  gpu/kernel_counters.c
  gpu/pc_findings.c
  gpu/pc_report.c
  gpu/pc_tables.c
  gpu/thinning.c

  ranks/job_extent.c
  ranks/jobs.c
  ranks/rank_findings.c
  ranks/rank_report.c
  ranks/rank_tables.c
  ranks/rank_times.c

  records/dataset.c
  records/layout.c
  records/rocpd.c
  records/rows.c
  records/stacks.c

  regions/durations.c
  regions/interiors.c
  regions/region_tables.c
  regions/regions.c

  table/abridge.c
  table/escape.c
  table/excerpt.c
  table/namesakes.c
  table/number.c
  table/table.c

  threads/parallelism.c
  threads/teams.c
  threads/thread_findings.c
  threads/thread_report.c
  threads/thread_tables.c
  threads/thread_times.c
  threads/waits.c
)
target_include_directories(skopa_analysis PUBLIC .)
target_link_libraries(skopa_analysis PUBLIC skopa_sdk m PRIVATE skopa_flags)
