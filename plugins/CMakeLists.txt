add_subdirectory(common)
add_subdirectory(cpu-perf)
add_subdirectory(markers)
add_subdirectory(pcsample)
