add_subdirectory(csv)
add_subdirectory(sqlite)
