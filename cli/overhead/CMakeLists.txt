target_sources(skopa PRIVATE
  batch.c child.c command.c fingerprint.c ledger.c plan.c print.c results.c scope.c suite.c trial.c)
target_link_libraries(skopa PRIVATE ${CMAKE_DL_LIBS})

# Never sanitized: it is a part of what is measured.
add_executable(skopa-meter meter.c)
set_target_properties(skopa-meter PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${SKOPA_STAGE}/${SKOPA_SUPPORT_FOLDER})
target_link_libraries(skopa-meter PRIVATE skopa_sdk skopa_warnings)
install(TARGETS skopa-meter RUNTIME DESTINATION ${SKOPA_SUPPORT_FOLDER})
add_dependencies(skopa skopa-meter)

pkg_check_modules(SQLITE IMPORTED_TARGET sqlite3>=3.14)
if(NOT SQLITE_FOUND)
  message(STATUS "`skopa overhead` will not work: install libsqlite3-dev to build its database")
  return()
endif()
skopa_add_module(skopa_sql libskopa-sql ${SKOPA_SUPPORT_FOLDER} sql.c)
target_link_libraries(skopa_sql PRIVATE skopa_analysis PkgConfig::SQLITE)
install(TARGETS skopa_sql LIBRARY DESTINATION ${SKOPA_SUPPORT_FOLDER})
add_dependencies(skopa skopa_sql)
