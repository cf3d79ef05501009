skopa_add_workload(visitor workloads/visitor.c)
target_link_libraries(workload_visitor PRIVATE ${CMAKE_DL_LIBS})

foreach(name IN ITEMS acrobat acrobat-static acrobat-debug-frame acrobat-bare acrobat-plain)
  skopa_add_workload(${name} workloads/acrobat.c)
endforeach()
target_link_options(workload_acrobat PRIVATE -fPIE -pie LINKER:-z,lazy)
# Most of a dynamic program's instructions are the loader's, and stepping through those once will do.
foreach(name IN ITEMS static debug-frame bare plain)
  target_link_options(workload_acrobat-${name} PRIVATE -static)
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
    target_compile_options(workload_acrobat-${name} PRIVATE -mbranch-protection=standard)
  endif()
endforeach()
target_compile_options(workload_acrobat-debug-frame PRIVATE
  -fno-asynchronous-unwind-tables -fno-unwind-tables)
target_compile_options(workload_acrobat-plain PRIVATE -O0)
# A frame that is both realigned and of variable size cannot be unwound without tables.
target_compile_options(workload_acrobat-bare PRIVATE
  -fno-asynchronous-unwind-tables -fno-unwind-tables -g0 -DALIGNMENT=16)

# add_specimen(NAME SOURCE OPTION...): a library at tests/workloads/NAME.so in the stage.
function(add_specimen name source)
  add_library(workload_${name} MODULE ${source})
  set_target_properties(workload_${name} PROPERTIES
    PREFIX "" OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${SKOPA_STAGE}/tests/workloads)
  target_compile_options(workload_${name} PRIVATE -O2 -g ${ARGN})
  target_link_libraries(workload_${name} PRIVATE skopa_warnings)
endfunction()

add_specimen(shapes workloads/shapes.cpp)
add_specimen(shapes-lto workloads/shapes.cpp -flto)
target_link_options(workload_shapes-lto PRIVATE -O2 -g -flto)
add_specimen(specimen workloads/specimen.c -DWORK=first_work)
add_specimen(specimen-other workloads/specimen.c -DWORK=other_work -gdwarf-4)
target_link_options(workload_specimen PRIVATE LINKER:--build-id)
target_link_options(workload_specimen-other PRIVATE LINKER:--build-id=none)

skopa_add_tests(symbols
  bench.c tracee.c
  files_test.c frame_test.c inference_test.c joining_test.c libdwfl_test.c naming_test.c
  perf_map_test.c recording_test.c runtimes_test.c space_test.c stepping_test.c
  LIBRARIES skopa_symbols PkgConfig::ELFUTILS)
