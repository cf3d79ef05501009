include(launch_stacks.cmake)
