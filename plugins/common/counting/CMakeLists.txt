add_library(skopa_counting STATIC
  attribution.c
  declarations.c
  delta.c
  group.c
  lanes.c
  loop.c
  multiplexer.c
  packer.c
  plan.c
  rotation.c
  sampled_group.c
  schedule.c
  seats.c
  share.c
  trial.c
)
target_link_libraries(skopa_counting PUBLIC skopa_perf PRIVATE skopa_flags)
