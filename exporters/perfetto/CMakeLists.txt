pkg_check_modules(DEFLATE REQUIRED IMPORTED_TARGET libdeflate)

skopa_add_bundled_plugin(perfetto
  aliases.c arguments.c census.c counters.c events.c gpu_counters.c
  lanes.c plugin.c press.c ranks.c run.c samples.c stacks.c stand_ins.c switches.c tasks.c
  trace.c tracks.c turns.c)
target_include_directories(perfetto PRIVATE ../common)
target_link_libraries(perfetto PRIVATE skopa_analysis PkgConfig::DEFLATE Threads::Threads)
