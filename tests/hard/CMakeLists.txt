skopa_add_workload(starver starver.c)
skopa_add_workload(daemon daemon.c)
skopa_add_workload(odd_names odd_names.cpp)

skopa_add_tests(hard endings_test.c names_test.c pressure_test.c short_tasks_test.c starved_test.c
  LIBRARIES pcsample_parts test_perfetto_rig test_profile)
target_include_directories(test_hard PRIVATE ../collectors)
# They starve whatever runs beside them.
set_tests_properties(
  hard.five_hundred_busy_threads_cost_stack_depth_and_no_time
  hard.under_lasting_loss_the_rate_is_lowered_and_the_weights_match
  PROPERTIES RUN_SERIAL TRUE)
