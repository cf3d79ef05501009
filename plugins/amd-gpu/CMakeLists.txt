# Only the headers are needed. The module calls whichever runtime the program has loaded.
find_path(HSA_INCLUDE_DIR hsa/hsa_ext_amd.h HINTS ENV ROCM_PATH PATHS /opt/rocm PATH_SUFFIXES include)
if(NOT HSA_INCLUDE_DIR)
  message(STATUS "Leaving out the plugin amd-gpu: it needs the HSA headers (Debian: libhsa-runtime-dev)")
  return()
endif()

skopa_add_plugin(amd-gpu
  denial.c
  devices.c
  diagnosis.c
  hook.c
  hook_outcome.c
  hook_tools.c
  hook_watch.c
  installation.c
  plugin.c
  sensors.c
  telemetry.c
  topology.c
  visibility.c
)
target_link_libraries(amd-gpu PRIVATE skopa_perf)
