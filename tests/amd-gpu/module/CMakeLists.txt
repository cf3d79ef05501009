set(plugin ${PROJECT_SOURCE_DIR}/plugins/amd-gpu)

# One program for each release's headers.
set(headers_5 ${HSA_INCLUDE_DIR})
if(AMD_ROCM_6)
  set(headers_6 ${AMD_ROCM_6}/include)
endif()
foreach(version 5 6)
  if(headers_${version})
    skopa_add_workload(hsa_layout_${version} hsa_layout.cpp)
    target_include_directories(workload_hsa_layout_${version} PRIVATE ${plugin})
    target_include_directories(workload_hsa_layout_${version} SYSTEM PRIVATE ${headers_${version}})
    set_target_properties(workload_hsa_layout_${version} PROPERTIES CXX_STANDARD 17)
  endif()
endforeach()

skopa_add_workload(odd_runtime odd_runtime.c)
target_include_directories(workload_odd_runtime PRIVATE ${plugin})

skopa_add_tests(amd_module layout_test.c registers_test.c settings_test.c ${plugin}/settings.c
  LIBRARIES test_amd)
target_include_directories(test_amd_module PRIVATE ${plugin})
