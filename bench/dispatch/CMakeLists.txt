set(app ${PROJECT_SOURCE_DIR}/tests/amd-gpu/hsa)
set(module ${PROJECT_SOURCE_DIR}/plugins/amd-gpu/agent)

skopa_add_workload(launch launch.c ${app}/app_host.c)
target_include_directories(workload_launch PRIVATE ${app})
target_link_libraries(workload_launch PRIVATE skopa_sdk ${AMD_ROCR_5})
skopa_add_code_object(launch-first ${app}/app_kernels.cl)

skopa_add_guest(dispatch-floor dispatch-floor bench floor.c ${module}/runtime.c)
target_include_directories(dispatch-floor PRIVATE ${module})
target_include_directories(dispatch-floor SYSTEM PRIVATE ${HSA_INCLUDE_DIR})
add_dependencies(dispatch-floor workload_launch code_object_launch-first amd_stand_in)
