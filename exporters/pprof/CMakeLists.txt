find_package(ZLIB)
if(NOT ZLIB_FOUND)
  message(STATUS "Leaving out the pprof exporter: it needs zlib (Debian: zlib1g-dev)")
  return()
endif()

skopa_add_bundled_plugin(pprof locations.c pprof.c)
target_link_libraries(pprof PRIVATE skopa_digest ZLIB::ZLIB)
