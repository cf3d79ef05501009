add_library(skopa_analysis STATIC
  calls.c
  counters.c
  dataset.c
  durations.c
  escape.c
  facts.c
  findings.c
  functions.c
  interiors.c
  layout.c
  number.c
  profile.c
  published.c
  region_tables.c
  regions.c
  stacks.c
  table.c
)
target_include_directories(skopa_analysis PUBLIC .)
target_link_libraries(skopa_analysis PUBLIC skopa_sdk m PRIVATE skopa_flags)
