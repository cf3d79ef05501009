# What find_package(skopa) gives: the targets skopa::sdk and skopa::skopa, and skopa_add_plugin().
# It finds the rest from where it lies, so the prefix may be moved.

if(CMAKE_VERSION VERSION_LESS 3.16)
  set(skopa_FOUND FALSE)
  set(skopa_NOT_FOUND_MESSAGE "skopa's package needs CMake 3.16, and this is ${CMAKE_VERSION}.")
  return()
endif()
cmake_policy(VERSION 3.16...3.25)

include(CMakeFindDependencyMacro)
find_dependency(Threads)

get_filename_component(skopa_PREFIX "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
get_filename_component(skopa_PREFIX "${skopa_PREFIX}/../../.." ABSOLUTE)

if(NOT TARGET skopa::sdk)
  add_library(skopa::sdk INTERFACE IMPORTED)
  set_target_properties(skopa::sdk PROPERTIES
    INTERFACE_INCLUDE_DIRECTORIES "${skopa_PREFIX}/include"
    INTERFACE_COMPILE_DEFINITIONS _GNU_SOURCE
    INTERFACE_LINK_LIBRARIES "Threads::Threads;${CMAKE_DL_LIBS}")

  add_executable(skopa::skopa IMPORTED)
  set_target_properties(skopa::skopa PROPERTIES IMPORTED_LOCATION "${skopa_PREFIX}/bin/skopa")
endif()

include("${CMAKE_CURRENT_LIST_DIR}/skopaPlugin.cmake")
