add_executable(skopa
  cli.c
  doctor.c
  inquiry.c
  list.c
  main.c
  report.c
  summary.c
  survey.c
  view.c
  view_callers.c
  view_counters.c
  view_functions.c
)
set_target_properties(skopa PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${SKOPA_STAGE}/bin)
target_link_libraries(skopa PRIVATE skopa_analysis skopa_core skopa_flags)
install(TARGETS skopa RUNTIME DESTINATION bin)
