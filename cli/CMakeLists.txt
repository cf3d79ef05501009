# A library, so that a fuzz target can call the views.
add_library(skopa_commands STATIC
  cli.c
  command_line.c
  export.c
  outputs.c
  run.c
  run_argument.c
  spokesman.c
  terminal.c
  diff/command.c
  diff/diff_output.c
  inquiry/doctor.c
  inquiry/doctor_attach.c
  inquiry/inquiry.c
  inquiry/list.c
  inquiry/list_counters.c
  inquiry/survey.c
  plugin/command.c
  plugin/new.c
  plugin/check/capture.c
  plugin/check/collector.c
  plugin/check/command.c
  plugin/check/exporter.c
  plugin/check/file.c
  plugin/check/host.c
  plugin/check/oddities.c
  plugin/check/process.c
  plugin/check/trial.c
  report/callers.c
  report/choice.c
  report/command.c
  report/counters.c
  report/estimates.c
  report/function_metrics.c
  report/functions.c
  report/gaps.c
  report/gpu_counters.c
  report/kernels.c
  report/metrics.c
  report/pc.c
  report/ranks.c
  report/regions.c
  report/source.c
  report/summary.c
  report/summary_tables.c
  report/threads.c
  report/view.c
  report/waits.c
  viewer/command.c
  viewer/serve.c
  viewer/serve_answer.c
  viewer/viewer_trace.c
)
target_include_directories(skopa_commands PUBLIC .)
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
