# CPack reads this once for each package that it makes.
if(CPACK_GENERATOR STREQUAL "DEB")
  set(component deb)
  # Without these, CPack would write a package that depends on nothing.
  foreach(tool IN ITEMS dpkg-shlibdeps file)
    find_program(path_of_${tool} ${tool})
    if(NOT path_of_${tool})
      message(FATAL_ERROR "The .deb needs ${tool}. Install Debian's packages dpkg-dev and file.")
    endif()
  endforeach()
else()
  set(component tarball)
endif()
list(APPEND CPACK_INSTALL_CMAKE_PROJECTS "${CPACK_SKOPA_BUILD}" skopa ${component} /)
