add_library(skopa_perf STATIC
  container.c
  cpus.c
  event.c
  following.c
  inspect.c
  lineage.c
  merge.c
  pmu.c
  procfs.c
  records.c
  refusal.c
  ring.c
  ring_plan.c
  rings.c
  seccomp.c
  spread.c
  system.c
  tasks.c
  timebase.c
  usage.c
)
target_include_directories(skopa_perf PUBLIC ..)
target_link_libraries(skopa_perf PUBLIC skopa_sdk Threads::Threads PRIVATE skopa_flags)

add_subdirectory(counting)
add_subdirectory(metrics)
