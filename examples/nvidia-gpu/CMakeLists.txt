# A project of its own: it needs an installed skopa and CUDA's toolkit, and no GPU.
cmake_minimum_required(VERSION 3.21)
project(skopa-nvidia-gpu VERSION 1.0.0 LANGUAGES C)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)

find_package(skopa 1.0 REQUIRED)
find_package(CUDAToolkit 13 REQUIRED)
find_path(CUPTI_INCLUDE_DIR cupti_pcsampling.h REQUIRED
  HINTS ${CUDAToolkit_INCLUDE_DIRS} ${CUDAToolkit_LIBRARY_ROOT}/extras/CUPTI/include)

skopa_add_plugin(nvidia-gpu
  SOURCES gpus.c machine.c plugin.c samples.c troubles.c work.c
  AGENT_SOURCES
    agent/activity.c agent/calls.c agent/claim.c agent/entry.c agent/libraries.c
    agent/module.c agent/sampling.c agent/sites.c
  PRESETS presets/gpu.yaml presets/gpu-pc.yaml presets/overview.yaml)

target_link_libraries(nvidia-gpu PRIVATE ${CMAKE_DL_LIBS})
target_include_directories(nvidia-gpu_agent SYSTEM PRIVATE
  ${CUDAToolkit_INCLUDE_DIRS} ${CUPTI_INCLUDE_DIR})
foreach(target IN ITEMS nvidia-gpu nvidia-gpu_agent)
  target_compile_definitions(${target} PRIVATE
    PLUGIN_VERSION="${PROJECT_VERSION}" CUPTI_MAJOR_VERSION="${CUDAToolkit_VERSION_MAJOR}")
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow -Wconversion)
endforeach()

enable_testing()
add_test(NAME keeps_the_rules COMMAND skopa::skopa plugin check $<TARGET_FILE:nvidia-gpu>)
