include(launch_stacks.cmake)
add_subdirectory(module)
add_subdirectory(diagnosis)
include(hip.cmake)
