# What pcsample needs to know of the machine too.
add_library(amd_machine STATIC installation.c topology.c)
target_link_libraries(amd_machine PUBLIC skopa_perf PRIVATE skopa_flags)

# Only the headers are needed. The module calls whichever runtime the program has loaded.
find_path(HSA_INCLUDE_DIR hsa/hsa_ext_amd.h HINTS ENV ROCM_PATH PATHS /opt/rocm PATH_SUFFIXES include)
if(NOT HSA_INCLUDE_DIR)
  message(STATUS "Leaving out the plugin amd-gpu: it needs the HSA headers (Debian: libhsa-runtime-dev)")
  return()
endif()

skopa_add_bundled_plugin(amd-gpu
  counter_listing.c
  counter_plan.c
  counters.c
  denial.c
  devices.c
  diagnosis.c
  hook.c
  hook_outcome.c
  hook_tools.c
  hook_watch.c
  places.c
  plugin.c
  receiver.c
  records.c
  sensors.c
  settings.c
  tally.c
  telemetry.c
  visibility.c
)
target_link_libraries(amd-gpu PRIVATE amd_machine skopa_metrics skopa_perf)

skopa_add_agent_module(amd-gpu
  agent/agents.c
  agent/copies.c
  agent/dispatches.c
  agent/entry.c
  agent/flight.c
  agent/harvest.c
  agent/hip.c
  agent/hip_api.c
  agent/hip_callbacks.c
  agent/hip_streams.c
  agent/kernels.c
  agent/lanes.c
  agent/listener.c
  agent/memory.c
  agent/meter.c
  agent/module.c
  agent/passes.c
  agent/patterns.c
  agent/queues.c
  agent/reservations.c
  agent/runtime.c
  agent/times.c
  agent/turns.c
  agent/waits.c
)
target_include_directories(amd-gpu_agent SYSTEM PRIVATE ${HSA_INCLUDE_DIR})
add_dependencies(amd-gpu amd-gpu_agent skopa_agent)
