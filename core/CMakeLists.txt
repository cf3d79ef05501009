add_library(skopa_sdk INTERFACE)
target_include_directories(skopa_sdk INTERFACE include)
install(DIRECTORY include/skopa DESTINATION include)

pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET GLOBAL libzstd)

add_library(skopa_core STATIC
  base/schema.c
  base/suggest.c
  base/units.c

  capture/catalog.c
  capture/decoder.c
  capture/encoder.c
  capture/format.c
  capture/reader.c
  capture/scanner.c
  capture/sorter.c
  capture/writer.c

  loader/install.c

  pipeline/pipeline.c
  pipeline/queue.c
  pipeline/registry.c
  pipeline/store.c
  pipeline/stream.c
  pipeline/timeline.c
)
target_include_directories(skopa_core PUBLIC .)
target_link_libraries(skopa_core PUBLIC skopa_sdk PkgConfig::ZSTD Threads::Threads)
target_link_libraries(skopa_core PRIVATE skopa_flags)
