# A library, so that a fuzz target can call the views.
add_library(skopa_commands STATIC
  cli.c
  diff.c
  diff_output.c
  doctor.c
  doctor_attach.c
  export.c
  inquiry.c
  list.c
  list_counters.c
  outputs.c
  plugin.c
  plugin_new.c
  plugin_check.c
  plugin_check_capture.c
  plugin_check_collector.c
  plugin_check_exporter.c
  plugin_check_file.c
  plugin_check_host.c
  plugin_check_process.c
  plugin_check_trial.c
  report.c
  run.c
  run_argument.c
  serve.c
  serve_answer.c
  spokesman.c
  summary.c
  survey.c
  terminal.c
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
  view_ranks.c
  view_regions.c
  view_threads.c
  view_waits.c
  viewer.c
  viewer_trace.c
)
target_include_directories(skopa_commands INTERFACE .)
target_link_libraries(skopa_commands PUBLIC skopa_web skopa_analysis skopa_symbols skopa_core)
target_link_libraries(skopa_commands PUBLIC PkgConfig::ELFUTILS PRIVATE skopa_flags)

add_executable(skopa main.c)
set_target_properties(skopa PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${SKOPA_STAGE}/bin)
target_link_libraries(skopa PRIVATE skopa_commands skopa_flags)
# The tarball's libraries are found by DT_RPATH. Unlike DT_RUNPATH it also serves those libraries and
# the plugins, and goes before LD_LIBRARY_PATH, which is the program's. It is linked in at once: to
# make room for it later, CMake would add empty entries, which mean the working directory.
set_target_properties(skopa PROPERTIES INSTALL_RPATH $ORIGIN/../${SKOPA_LIBRARY_FOLDER}
  BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH ON)
target_link_options(skopa PRIVATE LINKER:--disable-new-dtags)
install(TARGETS skopa RUNTIME DESTINATION bin)

add_subdirectory(overhead)
