add_library(skopa_counting STATIC
  attribution.c
  declarations.c
  group.c
  loop.c
  multiplexer.c
  packer.c
  plan.c
  rotation.c
  schedule.c
  trial.c
)
target_link_libraries(skopa_counting PUBLIC skopa_perf PRIVATE skopa_flags)
