# How programs for AMD GPUs are built: for the stand-in's gfx90a, and for this machine's own cards.
# What cannot be built for want of a package is left out, and its tests say so.

# Started from its own folder, clang takes the lld of its own version.
find_program(AMD_CLANG clang-15 HINTS /usr/lib/llvm-15/bin DOC "The compiler of the tests' GPU code")
find_library(AMD_HIP_5 libamdhip64.so.5)
find_path(AMD_DEVICE_LIBRARIES ockl.bc PATHS /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/amdgcn/bitcode)

# AMD_ROCM_6 is the folder with ROCm 6.3.3's include/ and lib/, or empty until `install` has run.
file(GLOB installed CONFIGURE_DEPENDS ${SKOPA_STAGE}/tests/rigs/amd/rocm6/installed)
cmake_path(GET installed PARENT_PATH folder)
set(AMD_ROCM_6 "${folder}" CACHE INTERNAL "")

# The driver gives gfx90a as 90010.
set(AMD_CARD_ARCHITECTURES "")
file(GLOB nodes /sys/class/kfd/kfd/topology/nodes/*/properties)
foreach(node IN LISTS nodes)
  execute_process(COMMAND cat ${node} OUTPUT_VARIABLE properties ERROR_QUIET)
  if(NOT AMD_CLANG OR NOT properties MATCHES "gfx_target_version ([0-9]+)0([0-9])([0-9][0-9])\n")
    continue()
  endif()
  set(family gfx${CMAKE_MATCH_1}${CMAKE_MATCH_2})
  math(EXPR stepping "1${CMAKE_MATCH_3} - 100" OUTPUT_FORMAT HEXADECIMAL)
  string(REPLACE 0x ${family} architecture ${stepping})
  execute_process(
    COMMAND ${AMD_CLANG} -x cl -target amdgcn-amd-amdhsa -mcpu=${architecture} -nogpulib
      -fsyntax-only /dev/null
    RESULT_VARIABLE failed ERROR_QUIET)
  if(failed)
    message(WARNING "${AMD_CLANG} does not know this machine's ${architecture}, so the AMD tests "
      "use the stand-in. Set AMD_CLANG to a newer clang.")
    set(AMD_CARD_ARCHITECTURES "")
    break()
  endif()
  list(APPEND AMD_CARD_ARCHITECTURES ${architecture})
endforeach()
set(architectures gfx90a ${AMD_CARD_ARCHITECTURES})
list(REMOVE_DUPLICATES architectures)
set(AMD_ARCHITECTURES "${architectures}" CACHE INTERNAL "")

# skopa_add_code_object(NAME SOURCE [OPTION...]): kernels in OpenCL C, at
# tests/workloads/NAME-ARCHITECTURE.hsaco in the stage, as the target code_object_NAME. The assembly,
# with the compiler's account of each kernel, lies beside it as NAME-ARCHITECTURE.s.
function(skopa_add_code_object name source)
  cmake_path(ABSOLUTE_PATH source)
  file(MAKE_DIRECTORY ${SKOPA_STAGE}/tests/workloads)
  set(outputs "")
  if(AMD_CLANG)
    foreach(architecture IN LISTS AMD_ARCHITECTURES)
      set(stem ${SKOPA_STAGE}/tests/workloads/${name}-${architecture})
      set(compile ${AMD_CLANG} -x cl -cl-std=CL2.0 -target amdgcn-amd-amdhsa -mcpu=${architecture}
        -mcode-object-version=4 -nogpulib -O2 -g -Wall -Werror ${ARGN} ${source})
      add_custom_command(OUTPUT ${stem}.hsaco ${stem}.s DEPENDS ${source} VERBATIM
        COMMAND ${compile} -o ${stem}.hsaco
        COMMAND ${compile} -S -o ${stem}.s)
      list(APPEND outputs ${stem}.hsaco)
    endforeach()
  endif()
  add_custom_target(code_object_${name} ALL DEPENDS ${outputs})
endfunction()

# skopa_add_hip_workload(NAME SOURCE [SHARED] [OPTIONS OPTION...] [LIBRARIES LIBRARY...]): a HIP
# program, or with SHARED a library, as the target workload_NAME. It is compiled once, with HIP
# 5.2's headers, and linked for each runtime. amd_rig_hip_workload gives its path.
function(skopa_add_hip_workload name source)
  cmake_parse_arguments(PARSE_ARGV 2 arg SHARED "" "OPTIONS;LIBRARIES")
  add_custom_target(workload_${name})
  if(NOT AMD_CLANG OR NOT AMD_HIP_5 OR NOT AMD_DEVICE_LIBRARIES)
    return()
  endif()
  cmake_path(ABSOLUTE_PATH source)
  set(object ${CMAKE_CURRENT_BINARY_DIR}/${name}.hip.o)
  list(TRANSFORM AMD_ARCHITECTURES PREPEND --offload-arch= OUTPUT_VARIABLE targets)
  add_custom_command(OUTPUT ${object} DEPENDS ${source} DEPFILE ${object}.d VERBATIM
    COMMAND ${AMD_CLANG} -x hip -std=c++17 ${targets} --rocm-path=/usr --hip-version=5.2.21153
      --rocm-device-lib-path=${AMD_DEVICE_LIBRARIES} -mcode-object-version=4 -O2 -g -fPIC -Wall
      -Werror -I${PROJECT_SOURCE_DIR}/core/include ${arg_OPTIONS} -MD -MF ${object}.d
      -c ${source} -o ${object})
  add_custom_target(object_${name} DEPENDS ${object})

  set(runtime_5 ${AMD_HIP_5})
  if(AMD_ROCM_6)
    set(runtime_6 ${AMD_ROCM_6}/lib/libamdhip64.so.6)
  endif()
  foreach(version 5 6)
    if(NOT runtime_${version})
      continue()
    endif()
    set(target workload_${name}_rocm${version})
    if(arg_SHARED)
      add_library(${target} MODULE ${object})
    else()
      add_executable(${target} ${object})
    endif()
    set_target_properties(${target} PROPERTIES
      LINKER_LANGUAGE CXX PREFIX "" SUFFIX "" OUTPUT_NAME ${name}-rocm${version}
      RUNTIME_OUTPUT_DIRECTORY ${SKOPA_STAGE}/tests/workloads
      LIBRARY_OUTPUT_DIRECTORY ${SKOPA_STAGE}/tests/workloads)
    target_link_libraries(${target} PRIVATE ${runtime_${version}} Threads::Threads ${arg_LIBRARIES})
    target_link_options(${target} PRIVATE LINKER:--allow-shlib-undefined)
    add_dependencies(${target} object_${name})
    add_dependencies(workload_${name} ${target})
  endforeach()
endfunction()
