add_executable(skopa
  cli.c
  doctor.c
  doctor_attach.c
  export.c
  inquiry.c
  list.c
  list_counters.c
  main.c
  outputs.c
  report.c
  run.c
  run_argument.c
  serve.c
  serve_answer.c
  summary.c
  survey.c
  view.c
  view_callers.c
  view_choice.c
  view_source.c
  view_counters.c
  view_estimates.c
  view_function_metrics.c
  view_functions.c
  view_gaps.c
  view_gpu_counters.c
  view_kernels.c
  view_metrics.c
  view_pc.c
  view_regions.c
  view_threads.c
  view_waits.c
  viewer.c
)
set_target_properties(skopa PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${SKOPA_STAGE}/bin)
target_link_libraries(skopa PRIVATE skopa_analysis skopa_symbols skopa_core skopa_flags)
install(TARGETS skopa RUNTIME DESTINATION bin)
