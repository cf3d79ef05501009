# What skopa profiles in the guest. Only the cross build has this folder.
foreach(name alternating hold_counters kernel_scaling leaf_sleeper locked)
  skopa_add_workload(${name} ${name}.c)
endforeach()

skopa_add_workload(marked ../../markers/marked.c ../../markers/marked_elsewhere.c)
target_link_libraries(workload_marked PRIVATE skopa_sdk)

skopa_add_workload(deep ../../workloads/deep.c)
skopa_add_workload(waiter ../../threads/waiter.c)
target_compile_definitions(workload_waiter PRIVATE WITH_ALLOCA)
target_link_libraries(workload_waiter PRIVATE skopa_sdk)
