# A library apart from the descriptor, so that tests can link it.
add_library(arm_pmu_parts STATIC midr.c)
target_link_libraries(arm_pmu_parts PUBLIC skopa_perf PRIVATE skopa_flags)

skopa_add_bundled_plugin(arm-pmu plugin.c)
target_link_libraries(arm-pmu PRIVATE arm_pmu_parts skopa_metrics)
