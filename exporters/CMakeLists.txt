add_subdirectory(csv)
add_subdirectory(sqlite)
add_subdirectory(perfetto)
