# A library apart from the descriptor, so that tests can link it.
add_library(markers_parts STATIC journal.c nesting.c ranges.c receiver.c roctx_signs.c)
target_include_directories(markers_parts INTERFACE ..)
target_link_libraries(markers_parts PUBLIC skopa_sdk PRIVATE skopa_flags)

skopa_add_bundled_plugin(markers plugin.c)
target_link_libraries(markers PRIVATE markers_parts)

skopa_add_agent_module(markers
  agent/events.c
  agent/mark.c
  agent/module.c
  agent/nvtx.c
  agent/open_regions.c
  agent/roctx.c
  agent/selected.c
)
add_dependencies(markers markers_agent skopa_agent)

skopa_stage_files(${SKOPA_DATA_FOLDER}/python skopa.py)
install(FILES skopa.py DESTINATION ${SKOPA_DATA_FOLDER}/python)
