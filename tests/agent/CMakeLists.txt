skopa_add_test_plugin(inbox inbox.c)
skopa_add_guest(test_module_inbox inbox tests/plugins/agents inbox_module.c)
skopa_add_workload(guest guest.c)
target_link_libraries(workload_guest PRIVATE skopa_sdk ${CMAKE_DL_LIBS})

# The double buffer's header without its ownership check, to show that the test needs the check.
set(header ${PROJECT_SOURCE_DIR}/core/include/skopa/double_buffer.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header})
file(READ ${header} content)
string(REPLACE "if (lead < 0)" "if (false)" content "${content}")
file(CONFIGURE OUTPUT unchecked/skopa/double_buffer.h CONTENT "${content}" @ONLY)
foreach(name IN ITEMS stalled-consumer stalled-consumer-unchecked)
  skopa_add_workload(${name} stalled_consumer.c)
  target_link_libraries(workload_${name} PRIVATE skopa_sdk)
endforeach()
target_include_directories(workload_stalled-consumer-unchecked BEFORE PRIVATE
  ${CMAKE_CURRENT_BINARY_DIR}/unchecked)

skopa_add_tests(agent agent_test.c double_buffer_test.c)

get_target_property(agent_sources skopa_agent SOURCES)
list(TRANSFORM agent_sources PREPEND ${PROJECT_SOURCE_DIR}/core/)
skopa_add_tests(arena stress_test.c ${agent_sources} LIBRARIES skopa_core)
target_link_options(test_arena PRIVATE LINKER:--wrap=mmap,--wrap=mprotect,--wrap=mremap,--wrap=munmap)
