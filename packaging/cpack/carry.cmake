# What a package carries that is not skopa's own. It runs at install time, and FOLDER is beneath the
# prefix.
cmake_policy(VERSION 3.21)

function(carry_file file folder name)
  file(REAL_PATH "${file}" file)
  file(INSTALL "${file}" DESTINATION "${CMAKE_INSTALL_PREFIX}/${folder}" TYPE FILE RENAME ${name})
endfunction()

# carry_libraries(FOLDER RESULT EXECUTABLE FILE PLUGINS FILE... LOADED FILE...): copies, unchanged,
# the LOADED libraries and all that the files need, but for glibc. RESULT lists the originals.
function(carry_libraries folder result)
  cmake_parse_arguments(arg "" EXECUTABLE "PLUGINS;LOADED" ${ARGN})
  file(GET_RUNTIME_DEPENDENCIES RESOLVED_DEPENDENCIES_VAR libraries
    EXECUTABLES ${arg_EXECUTABLE} MODULES ${arg_PLUGINS} LIBRARIES ${arg_LOADED}
    PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|pthread|rt)\\.so")
  list(APPEND libraries ${arg_LOADED})
  foreach(library IN LISTS libraries)
    cmake_path(GET library FILENAME name)
    carry_file("${library}" ${folder} ${name})
  endforeach()
  set(${result} ${libraries} PARENT_SCOPE)
endfunction()

# dpkg knows a file by only one of /lib and /usr/lib, so both are asked for.
function(find_debian_package file result)
  file(REAL_PATH "${file}" in_usr)
  string(REGEX REPLACE "^/usr/" "/" in_root "${in_usr}")
  execute_process(COMMAND dpkg-query --search "${in_usr}" "${in_root}"
    OUTPUT_VARIABLE answer ERROR_QUIET)
  string(REGEX MATCH "^(([^: ]+)[^ ]*): /" owner "${answer}")
  if(NOT owner OR NOT EXISTS /usr/share/doc/${CMAKE_MATCH_2}/copyright)
    message(FATAL_ERROR "Cannot find the licence of ${file}, so no package may carry it.\n"
      "Make packages on Debian or Ubuntu, with its own libraries and their files in /usr/share/doc.")
  endif()
  set(${result} ${CMAKE_MATCH_2} PARENT_SCOPE)
  set(${result}_with_architecture ${CMAKE_MATCH_1} PARENT_SCOPE)
endfunction()

# carry_licences(FOLDER LIBRARY...): copies each library's terms and the common licences that they
# refer to, and writes down which source it was built from.
function(carry_licences folder)
  set(index "Code of others in this package. Its terms are in the file named after its Debian package,\n"
    "and `apt-get source SOURCE=VERSION` fetches its source.\n\n")
  foreach(library IN ITEMS ${ARGN})
    find_debian_package("${library}" package)
    set(terms /usr/share/doc/${package}/copyright)
    carry_file(${terms} ${folder} ${package})
    file(READ ${terms} text)
    string(REGEX MATCHALL "/usr/share/common-licenses/[A-Za-z0-9.-]*[A-Za-z0-9]" common "${text}")
    foreach(licence IN LISTS common)
      cmake_path(GET licence FILENAME name)
      carry_file(${licence} ${folder}/common-licenses ${name})
    endforeach()
    execute_process(COMMAND_ERROR_IS_FATAL ANY OUTPUT_VARIABLE source COMMAND dpkg-query --show
      [[--showformat=${source:Package}=${source:Version}]] ${package_with_architecture})
    cmake_path(GET library FILENAME name)
    list(APPEND index "${name}: package ${package}, source ${source}\n")
  endforeach()
  set(file "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/${folder}/README")
  file(WRITE "${file}" ${index})
  file(CHMOD "${file}" PERMISSIONS OWNER_READ OWNER_WRITE GROUP_READ WORLD_READ)
endfunction()
