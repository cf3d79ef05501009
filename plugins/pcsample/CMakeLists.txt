# A library apart from the descriptor, so that tests can link it.
add_library(pcsample_parts STATIC
  cpu_time.c
  cycles.c
  drain.c
  inspect.c
  procfs.c
  records.c
  sampler.c
  tasks.c
  weights.c
)
target_link_libraries(pcsample_parts PUBLIC skopa_perf PRIVATE skopa_flags)

skopa_add_plugin(pcsample plugin.c)
target_link_libraries(pcsample PRIVATE pcsample_parts)
