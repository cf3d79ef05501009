skopa_add_tests(loader descriptor_test.c loader_test.c LIBRARIES skopa_core)
skopa_add_tests(inquiry doctor_test.c list_test.c specimens.c)

# One source gives a sound collector, and each plugin that is wrong in one way. They have a folder
# of their own, so that no other test meets them.
foreach(name sound future needy unlinked hidden crashing hanging)
  skopa_add_module(specimen_${name} ${name} tests/specimens specimen.c)
  string(TOUPPER ${name} fault)
  target_compile_definitions(specimen_${name} PRIVATE NAME="${name}" ${fault})
  add_dependencies(test_loader specimen_${name})
  add_dependencies(test_inquiry specimen_${name} skopa)
endforeach()

# A library that is found when linking, and not when loading.
add_library(specimen_library SHARED library.c)
set_target_properties(specimen_library PROPERTIES OUTPUT_NAME absent C_VISIBILITY_PRESET default)
target_link_libraries(specimen_library PRIVATE skopa_warnings)
target_link_libraries(specimen_needy PRIVATE specimen_library)
set_target_properties(specimen_needy PROPERTIES SKIP_BUILD_RPATH ON)
