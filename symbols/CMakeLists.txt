pkg_check_modules(ELFUTILS REQUIRED IMPORTED_TARGET GLOBAL libdw libelf)
pkg_check_modules(DEBUG_COMPRESSION REQUIRED IMPORTED_TARGET GLOBAL libdeflate liblzma)

add_library(skopa_symbols STATIC
  callers_extension.c
  extension.c
  lines_extension.c
  names_extension.c
  symbols.c

  files/elf_file.c
  files/module.c

  jit/advice.c
  jit/jit.c
  jit/map_file.c
  jit/perf_map.c
  jit/python.c

  naming/debug_file.c
  naming/demangling.c
  naming/dwarf_image.c
  naming/jit_name.c
  naming/namer.c
  naming/names.c
  naming/plt.c
  naming/source.c
  naming/spelling.c
  naming/symbol_table.c
  naming/unit.c

  unwind/aarch64.c
  unwind/cfi.c
  unwind/cfi_program.c
  unwind/clues.c
  unwind/expression.c
  unwind/frame.c
  unwind/inference.c
  unwind/joining.c
  unwind/rummage.c
  unwind/sites.c
  unwind/space.c
  unwind/tables.c
  unwind/unwinder.c
  unwind/walk.c
  unwind/x86_64.c
  unwind/x86_64_format.c
)
target_include_directories(skopa_symbols PUBLIC .)
target_link_libraries(skopa_symbols PUBLIC skopa_core)
target_link_libraries(skopa_symbols PRIVATE
  PkgConfig::ELFUTILS PkgConfig::DEBUG_COMPRESSION ${CMAKE_DL_LIBS} skopa_flags)

find_path(LIBIBERTY_INCLUDE_DIR demangle.h PATH_SUFFIXES libiberty)
find_library(LIBIBERTY_LIBRARY NAMES iberty_pic iberty)
if(LIBIBERTY_INCLUDE_DIR AND LIBIBERTY_LIBRARY)
  skopa_add_module(demangler demangler ${SKOPA_SUPPORT_FOLDER} demangler/demangler.c)
  target_include_directories(demangler SYSTEM PRIVATE ${LIBIBERTY_INCLUDE_DIR})
  target_link_libraries(demangler PRIVATE ${LIBIBERTY_LIBRARY} Threads::Threads)
  target_link_options(demangler PRIVATE LINKER:--exclude-libs,ALL)
  install(TARGETS demangler LIBRARY DESTINATION ${SKOPA_SUPPORT_FOLDER})
  add_dependencies(skopa_symbols demangler)
else()
  message(STATUS "Leaving out the demangler: no libiberty. C++ and Rust names will stay mangled.")
endif()
