# The programs of the benchmarks, at bench/ in the stage. They are not installed.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${SKOPA_STAGE}/bench)

add_executable(make-job ranks/make_job.c)
target_link_libraries(make-job PRIVATE skopa_core skopa_flags m)

add_subdirectory(dispatch)
add_subdirectory(markers)
add_subdirectory(scale)
add_subdirectory(sampling)
add_subdirectory(export)
