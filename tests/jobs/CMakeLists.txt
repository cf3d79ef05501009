skopa_add_tests(job_reader reader_test.c faults_test.c rank_set_test.c reading.c
  LIBRARIES test_fixture)
