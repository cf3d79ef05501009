add_library(skopa_sdk INTERFACE)
target_include_directories(skopa_sdk INTERFACE include)
install(DIRECTORY include/skopa DESTINATION include)

file(GLOB_RECURSE headers CONFIGURE_DEPENDS include/*.h)
add_custom_command(OUTPUT staged_headers DEPENDS ${headers} COMMENT "Staging the SDK's headers"
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${SKOPA_STAGE}/include
  COMMAND ${CMAKE_COMMAND} -E copy_directory ${CMAKE_CURRENT_SOURCE_DIR}/include ${SKOPA_STAGE}/include
  COMMAND ${CMAKE_COMMAND} -E touch staged_headers VERBATIM)
add_custom_target(skopa_headers ALL DEPENDS staged_headers)

pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET GLOBAL libzstd)
pkg_check_modules(YAML REQUIRED IMPORTED_TARGET GLOBAL yaml-0.1)
find_path(LTDL_INCLUDE_DIR ltdl.h REQUIRED)
find_library(LTDL_LIBRARY ltdl REQUIRED)

add_library(skopa_core STATIC
  arena/alias.c
  arena/arena.c
  arena/census.c
  arena/channel.c
  arena/intake.c
  arena/names.c
  arena/obstacle.c
  arena/replay.c
  arena/sources.c

  base/executable.c
  base/history.c
  base/memory.c
  base/pool.c
  base/schema.c
  base/stall.c
  base/suggest.c
  base/threads.c
  base/trust.c
  base/units.c
  base/watch.c

  capture/catalog.c
  capture/choice.c
  capture/columns.c
  capture/copies.c
  capture/decoder.c
  capture/definitions.c
  capture/encoder.c
  capture/file.c
  capture/format.c
  capture/pile.c
  capture/reader.c
  capture/rereading.c
  capture/scanner.c
  capture/sieve.c
  capture/sorter.c
  capture/succession.c
  capture/writer.c

  collect/collectors.c
  collect/host.c
  collect/rivals.c

  config/command.c
  config/config.c
  config/documents.c
  config/effective.c
  config/launcher.c
  config/node.c
  config/option.c
  config/parse.c
  config/path.c
  config/pattern.c
  config/plugins.c
  config/scalar.c
  config/selection.c
  config/settings.c
  config/source.c
  config/syntax.c

  export/crew.c
  export/exports.c
  export/folder.c
  export/merge.c
  export/worker.c

  job/facts.c
  job/feed.c
  job/job.c
  job/members.c
  job/merge.c
  job/notices.c
  job/rank_set.c
  job/roster.c

  launch/attachment.c
  launch/environment.c
  launch/facts.c
  launch/job_folder.c
  launch/program.c
  launch/recorder.c
  launch/relay.c
  launch/role.c
  launch/setup.c
  launch/supervisor.c
  launch/target.c

  loader/descriptor.c
  loader/install.c
  loader/loader.c
  loader/search.c

  pipeline/bounds.c
  pipeline/cadence.c
  pipeline/convert.c
  pipeline/filter.c
  pipeline/hold.c
  pipeline/pipeline.c
  pipeline/queue.c
  pipeline/registry.c
  pipeline/store.c
  pipeline/stream.c
  pipeline/timeline.c
  pipeline/unwinding.c

  select/bell.c
  select/explain.c
  select/selector.c
)
target_include_directories(skopa_core PUBLIC .)
target_link_libraries(skopa_core PUBLIC skopa_sdk PkgConfig::ZSTD Threads::Threads)
target_link_libraries(skopa_core PRIVATE skopa_flags)
target_include_directories(skopa_core SYSTEM PRIVATE ${LTDL_INCLUDE_DIR})
target_link_libraries(skopa_core PRIVATE PkgConfig::YAML ${LTDL_LIBRARY} ${CMAKE_DL_LIBS})

skopa_add_guest(skopa_agent libskopa-agent ${SKOPA_SUPPORT_FOLDER}
  agent/buffers.c
  agent/callers.c
  agent/code.c
  agent/connection.c
  agent/entry.c
  agent/names.c
  agent/ring.c
  agent/selection.c
  agent/shared.c
  agent/slots.c
  agent/stream.c
  agent/trampolines.c
)
install(TARGETS skopa_agent LIBRARY DESTINATION ${SKOPA_SUPPORT_FOLDER})
