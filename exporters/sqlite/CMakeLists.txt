pkg_check_modules(SQLITE IMPORTED_TARGET sqlite3>=3.14)
if(NOT SQLITE_FOUND)
  message(STATUS "Leaving out the sqlite exporter: install libsqlite3-dev to build it")
  return()
endif()

skopa_add_bundled_plugin(sqlite database.c inserter.c sqlite.c store.c views.c)
target_link_libraries(sqlite PRIVATE skopa_analysis PkgConfig::SQLITE Threads::Threads)
