# How every target of skopa is compiled, and where it goes.

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# The layout under the prefix is fixed, since skopa finds its parts relative to its executable. The
# build tree has the same layout under stage/, so it runs without being installed.
set(SKOPA_PLUGIN_FOLDER lib/skopa)
set(SKOPA_SUPPORT_FOLDER lib/skopa/support)
set(SKOPA_LIBRARY_FOLDER lib/skopa/libraries)
set(SKOPA_DATA_FOLDER share/skopa)
set(SKOPA_DOC_FOLDER share/doc/skopa)
set(SKOPA_STAGE ${PROJECT_BINARY_DIR}/stage)

file(MAKE_DIRECTORY ${SKOPA_STAGE}/${SKOPA_PLUGIN_FOLDER})

add_library(skopa_warnings INTERFACE)
target_compile_definitions(skopa_warnings INTERFACE _GNU_SOURCE SKOPA_VERSION="${PROJECT_VERSION}")
target_compile_options(skopa_warnings INTERFACE
  -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wformat=2 -Wundef -Wvla -Wcast-qual
  $<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes -Wmissing-prototypes -Wwrite-strings>
  $<$<BOOL:${SKOPA_WERROR}>:-Werror>)

add_library(skopa_flags INTERFACE)
target_link_libraries(skopa_flags INTERFACE skopa_warnings)
if(SKOPA_SANITIZE)
  target_compile_options(skopa_flags INTERFACE
    -fsanitize=${SKOPA_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  target_link_options(skopa_flags INTERFACE -fsanitize=${SKOPA_SANITIZE})
endif()

# skopa_add_module(TARGET FILE_NAME FOLDER SOURCE...): a shared object that is loaded at run time,
# sees only the SDK, and lies at FOLDER/FILE_NAME.so in the stage.
function(skopa_add_module target file_name folder)
  add_library(${target} MODULE ${ARGN})
  set_target_properties(${target} PROPERTIES
    PREFIX "" OUTPUT_NAME ${file_name} LIBRARY_OUTPUT_DIRECTORY ${SKOPA_STAGE}/${folder})
  target_link_libraries(${target} PRIVATE skopa_sdk skopa_flags)
endfunction()

# skopa_add_bundled_plugin(NAME SOURCE...): a collector or exporter that is installed with skopa.
function(skopa_add_bundled_plugin name)
  skopa_add_module(${name} ${name} ${SKOPA_PLUGIN_FOLDER} ${ARGN})
  install(TARGETS ${name} LIBRARY DESTINATION ${SKOPA_PLUGIN_FOLDER})
  set_property(GLOBAL APPEND PROPERTY SKOPA_BUNDLED_PLUGINS ${name})
endfunction()

# skopa_add_guest(TARGET FILE_NAME FOLDER SOURCE...): like skopa_add_module, for a shared object that
# runs inside the program. It is never sanitized, since the program is not; it is bound at once, so
# that no signal handler enters the loader; and it is never unloaded, since threads point into it.
function(skopa_add_guest target file_name folder)
  add_library(${target} MODULE ${ARGN})
  set_target_properties(${target} PROPERTIES
    PREFIX "" OUTPUT_NAME ${file_name} LIBRARY_OUTPUT_DIRECTORY ${SKOPA_STAGE}/${folder})
  target_link_libraries(${target} PRIVATE skopa_sdk skopa_warnings Threads::Threads ${CMAKE_DL_LIBS})
  target_link_options(${target} PRIVATE LINKER:-z,now LINKER:-z,nodelete LINKER:-z,defs)
endfunction()

# skopa_add_agent_module(NAME SOURCE...): the agent module of the collector NAME, as target NAME_agent.
function(skopa_add_agent_module name)
  skopa_add_guest(${name}_agent ${name} ${SKOPA_PLUGIN_FOLDER}/agents ${ARGN})
  install(TARGETS ${name}_agent LIBRARY DESTINATION ${SKOPA_PLUGIN_FOLDER}/agents)
endfunction()

# skopa_stage_files(FOLDER FILE...): copies files to FOLDER in the stage, again when they change.
function(skopa_stage_files folder)
  foreach(file IN LISTS ARGN)
    cmake_path(GET file FILENAME name)
    configure_file(${file} ${SKOPA_STAGE}/${folder}/${name} COPYONLY)
  endforeach()
endfunction()
