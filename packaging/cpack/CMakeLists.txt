# The .deb and the tarball. Each holds what `cmake --install` installs, and the component of its name.

get_property(plugins GLOBAL PROPERTY SKOPA_BUNDLED_PLUGINS)
if(TARGET skopa_sql)
  list(APPEND plugins skopa_sql)
endif()
list(TRANSFORM plugins REPLACE ".+" "$<TARGET_FILE:\\0>")

set(loaded_libraries)
if(TARGET cpu-perf)
  find_library(PFM_RUNTIME_LIBRARY libpfm.so.4)
  list(APPEND loaded_libraries ${PFM_RUNTIME_LIBRARY})
  set(CPACK_DEBIAN_PACKAGE_DEPENDS libpfm4)
endif()
set(static_libraries)
if(TARGET demangler)
  list(APPEND static_libraries ${LIBIBERTY_LIBRARY})
endif()

install(CODE "
  include([[${CMAKE_CURRENT_SOURCE_DIR}/carry.cmake]])
  carry_libraries(${SKOPA_LIBRARY_FOLDER} libraries
    EXECUTABLE [[$<TARGET_FILE:skopa>]] PLUGINS [[${plugins}]] LOADED [[${loaded_libraries}]])
  carry_licences(${SKOPA_DOC_FOLDER}/licences \${libraries} [[${static_libraries}]])"
  COMPONENT tarball EXCLUDE_FROM_ALL)

install(CODE "
  include([[${CMAKE_CURRENT_SOURCE_DIR}/carry.cmake]])
  carry_licences(${SKOPA_DOC_FOLDER}/licences [[${static_libraries}]])"
  COMPONENT deb EXCLUDE_FROM_ALL)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION ${SKOPA_DOC_FOLDER} RENAME copyright
  COMPONENT deb EXCLUDE_FROM_ALL)

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_SOURCE_DIR}/generator.cmake)
set(CPACK_SKOPA_BUILD ${PROJECT_BINARY_DIR})
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_MONOLITHIC_INSTALL ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_PACKAGE_FILE_NAME skopa-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The skopa authors")
set(CPACK_PACKAGE_VENDOR ${CPACK_PACKAGE_CONTACT})
set(CPACK_PACKAGE_DESCRIPTION "\
skopa samples stacks, counts events, traces GPU work and records marked regions,
across a program's threads and children. It writes an HTML report, a Perfetto
trace and tables. The headers and the CMake package for plugins are included.")
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "graphviz, libc6-dbg")

set(CPACK_OUTPUT_CONFIG_FILE ${PROJECT_BINARY_DIR}/CPackConfig.cmake)
set(CPACK_SOURCE_OUTPUT_CONFIG_FILE ${CMAKE_CURRENT_BINARY_DIR}/CPackSourceConfig.cmake)
include(CPack)
