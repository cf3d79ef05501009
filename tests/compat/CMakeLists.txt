# What version 1 promised, tried against today's skopa. What lies in v1/ is never edited.

set(frozen ${CMAKE_CURRENT_SOURCE_DIR}/v1)
set(vendor ${frozen}/vendor)

file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${frozen} ${frozen}/*)
foreach(file IN LISTS files)
  configure_file(v1/${file} ${SKOPA_STAGE}/tests/compat/v1/${file} COPYONLY)
endforeach()
skopa_stage_files(tests/compat compare_sdks.py surface.py)

# add_vintage(KIND HEADERS): the vendor's plugins and program, built from HEADERS/skopa and nothing
# else of the project, in the folder tests/compat/built-KIND of the stage.
function(add_vintage kind headers)
  set(folder ${SKOPA_STAGE}/tests/compat/built-${kind})
  add_executable(${kind}_marked ${vendor}/marked.c)
  add_library(${kind}_agent MODULE ${vendor}/module.c)
  add_library(${kind}_vintage MODULE ${vendor}/collector.c)
  add_library(${kind}_vintage-text MODULE ${vendor}/exporter.c)
  add_library(${kind}_vintage-ranks MODULE ${vendor}/exporter.c)
  foreach(name IN ITEMS marked agent vintage vintage-text vintage-ranks)
    set_target_properties(${kind}_${name} PROPERTIES PREFIX "" OUTPUT_NAME ${name}
      LIBRARY_OUTPUT_DIRECTORY ${folder} RUNTIME_OUTPUT_DIRECTORY ${folder}
      EXPORT_COMPILE_COMMANDS OFF)
    target_include_directories(${kind}_${name} PRIVATE ${headers})
    target_compile_definitions(${kind}_${name} PRIVATE _GNU_SOURCE)
    # A later compiler's warnings could not be mended.
    target_compile_options(${kind}_${name} PRIVATE -O0 -g -w)
    target_link_libraries(${kind}_${name} PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
    add_dependencies(test_compat ${kind}_${name})
  endforeach()
  target_compile_definitions(${kind}_vintage-ranks PRIVATE BY_RANK)
  target_link_options(${kind}_agent PRIVATE LINKER:-z,now LINKER:-z,nodelete)
  set_target_properties(${kind}_agent PROPERTIES
    OUTPUT_NAME vintage LIBRARY_OUTPUT_DIRECTORY ${folder}/agents)
endfunction()

# The headers of a later release: each struct that a plugin fills has grown.
set(grown plugin option field schema collector exporter stream_info track_info frame_info
  channel_info mapping snapshot claims edges events event_info metric_info core_info)
list(JOIN grown | grown)
file(GLOB_RECURSE headers RELATIVE ${vendor} ${vendor}/skopa/*.h)
foreach(header IN LISTS headers)
  file(READ ${vendor}/${header} content)
  string(REGEX REPLACE "\n} skopa_(${grown});" "\n    uint64_t later[3];\\0" content "${content}")
  file(CONFIGURE OUTPUT later/${header} CONTENT "@content@" @ONLY)
endforeach()

# Version 1 has every plugin.
if(TARGET sqlite AND TARGET pprof AND TARGET perfetto AND TARGET cpu-perf AND TARGET amd-gpu)
  skopa_add_tests(compat plugins_test.c promises_test.c)
  add_vintage(v1 ${vendor})
  add_vintage(today ${PROJECT_SOURCE_DIR}/core/include)
  add_vintage(later ${CMAKE_CURRENT_BINARY_DIR}/later)
endif()

include(capture.cmake)
