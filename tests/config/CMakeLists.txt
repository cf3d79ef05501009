skopa_add_tests(config
  effective_test.c
  layers_test.c
  loading.c
  pattern_test.c
  settings_test.c
  syntax_test.c
  units_test.c
  LIBRARIES skopa_core)
