add_subdirectory(sdk)

install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/LICENSE
  DESTINATION ${SKOPA_DOC_FOLDER})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION ${SKOPA_DOC_FOLDER})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/examples DESTINATION ${SKOPA_DOC_FOLDER}
  REGEX "/(build[^/]*|__pycache__|examples/CMakeLists\\.txt)$" EXCLUDE)
install(CODE "
  include([[${CMAKE_CURRENT_SOURCE_DIR}/relink.cmake]])
  relink_manual(\"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${SKOPA_DOC_FOLDER}\")")

# The rest runs the command that was built, or reads this machine's libraries.
if(NOT CMAKE_CROSSCOMPILING AND NOT SKOPA_SANITIZE)
  add_subdirectory(manual)
  add_subdirectory(cpack)
endif()
