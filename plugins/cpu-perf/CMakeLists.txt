# Only the header: the library is loaded at run time, when an event needs it.
find_path(PFM_INCLUDE_DIR perfmon/pfmlib_perf_event.h)
if(NOT PFM_INCLUDE_DIR)
  message(STATUS "Leaving out the plugin cpu-perf: it needs libpfm4 (Debian: libpfm4-dev)")
  return()
endif()

# A library apart from the descriptor, so that tests can link it.
add_library(cpu_perf_parts STATIC pfm.c x86.c)
target_include_directories(cpu_perf_parts SYSTEM PRIVATE ${PFM_INCLUDE_DIR})
target_link_libraries(cpu_perf_parts PUBLIC skopa_metrics ${CMAKE_DL_LIBS} PRIVATE skopa_flags)

skopa_add_bundled_plugin(cpu-perf plugin.c)
target_link_libraries(cpu-perf PRIVATE cpu_perf_parts)
