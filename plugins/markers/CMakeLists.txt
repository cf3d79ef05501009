skopa_add_bundled_plugin(markers journal.c nesting.c plugin.c ranges.c receiver.c roctx_signs.c)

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
