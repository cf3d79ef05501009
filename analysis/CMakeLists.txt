add_library(skopa_analysis STATIC
  abridge.c
  calls.c
  counters.c
  dataset.c
  definitions.c
  durations.c
  enclosure.c
  escape.c
  estimate.c
  facts.c
  findings.c
  functions.c
  gpu_doubts.c
  gpu_findings.c
  gpu_gaps.c
  gpu_tables.c
  gpu_timeline.c
  gpu_totals.c
  interiors.c
  layout.c
  number.c
  profile.c
  published.c
  region_tables.c
  regions.c
  rocpd.c
  rows.c
  stacks.c
  table.c
)
target_include_directories(skopa_analysis PUBLIC .)
target_link_libraries(skopa_analysis PUBLIC skopa_sdk m PRIVATE skopa_flags)
