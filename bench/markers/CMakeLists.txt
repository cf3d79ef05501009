add_executable(burst-marks bursts.c marks.c)
add_executable(steady-marks steady.c)
foreach(target IN ITEMS burst-marks steady-marks)
  target_link_libraries(${target} PRIVATE skopa_sdk skopa_warnings)
endforeach()

add_executable(count-markers count.c)
target_link_libraries(count-markers PRIVATE skopa_core skopa_flags)
