# What find_package and pkg-config read. The stage has it too, so plugins build against a build tree.
include(CMakePackageConfigHelpers)

set(folder lib/cmake/skopa)
skopa_stage_files(${folder} skopaConfig.cmake skopaPlugin.cmake)
write_basic_package_version_file(${SKOPA_STAGE}/${folder}/skopaConfigVersion.cmake
  COMPATIBILITY SameMajorVersion)
install(FILES skopaConfig.cmake skopaPlugin.cmake ${SKOPA_STAGE}/${folder}/skopaConfigVersion.cmake
  DESTINATION ${folder})

configure_file(skopa.pc.in ${SKOPA_STAGE}/lib/pkgconfig/skopa.pc @ONLY)
install(FILES ${SKOPA_STAGE}/lib/pkgconfig/skopa.pc DESTINATION lib/pkgconfig)
