# skopa_add_plugin(NAME SOURCES FILE... [AGENT_SOURCES FILE...] [PRESETS FILE...])
#
# Builds a collector or exporter into plugins/ of the project's build folder, which can go on
# SKOPA_PLUGIN_PATH, and installs the same files in lib/skopa/ of the prefix:
#
#   NAME.so                   from SOURCES, as the target NAME
#   agents/NAME.so            from AGENT_SOURCES, as the target NAME_agent
#   presets/PRESET/NAME.yaml  from each PRESET.yaml of PRESETS: what the plugin adds to that preset

function(skopa_add_plugin name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;AGENT_SOURCES;PRESETS")
  if(NOT arg_SOURCES OR arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "The files of the plugin '${name}' must follow the word SOURCES:\n"
      "  skopa_add_plugin(NAME SOURCES FILE... [AGENT_SOURCES FILE...] [PRESETS FILE...])")
  endif()

  _skopa_add_module(${name} ${name} "" ${arg_SOURCES})
  if(arg_AGENT_SOURCES)
    _skopa_add_module(${name}_agent ${name} /agents ${arg_AGENT_SOURCES})
    # It runs inside the program. It is bound at once, so that no signal handler enters the loader,
    # and never unloaded, since threads point into it.
    target_link_options(${name}_agent PRIVATE LINKER:-z,now LINKER:-z,nodelete)
    add_dependencies(${name} ${name}_agent)
  endif()
  foreach(file IN LISTS arg_PRESETS)
    _skopa_add_to_preset(${name} "${file}")
  endforeach()
endfunction()

function(_skopa_add_module target name subfolder)
  add_library(${target} MODULE ${ARGN})
  # The generator expression keeps a folder for each configuration from being added.
  set_target_properties(${target} PROPERTIES
    PREFIX "" OUTPUT_NAME ${name} DEBUG_POSTFIX ""
    LIBRARY_OUTPUT_DIRECTORY "$<1:${PROJECT_BINARY_DIR}/plugins${subfolder}>"
    C_VISIBILITY_PRESET hidden CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  target_link_libraries(${target} PRIVATE skopa::sdk)
  # skopa exports no symbol, so one that is undefined now would be missing at run time.
  target_link_options(${target} PRIVATE LINKER:-z,defs)
  install(TARGETS ${target} LIBRARY DESTINATION lib/skopa${subfolder})
endfunction()

function(_skopa_add_to_preset name file)
  if(NOT file MATCHES "([^/]+)\\.yaml$")
    message(FATAL_ERROR
      "PRESETS has '${file}'. Name each file after the preset that it adds to, as in gpu.yaml.")
  endif()
  set(folder presets/${CMAKE_MATCH_1})
  configure_file("${file}" "${PROJECT_BINARY_DIR}/plugins/${folder}/${name}.yaml" COPYONLY)
  install(FILES "${file}" DESTINATION lib/skopa/${folder} RENAME ${name}.yaml)
endfunction()
