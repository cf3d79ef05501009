# The same program for each MPI that is installed. skopa itself links none.
pkg_check_modules(mpich QUIET IMPORTED_TARGET mpich)
pkg_check_modules(openmpi QUIET IMPORTED_TARGET ompi-c)
foreach(mpi mpich openmpi)
  if(${mpi}_FOUND)
    skopa_add_workload(imbalance-${mpi} imbalance.c)
    target_link_libraries(workload_imbalance-${mpi} PRIVATE PkgConfig::${mpi})
  endif()
endforeach()

skopa_add_tests(mpi launcher_test.c)
skopa_add_tests(rank cadence_test.c folder_test.c role_test.c LIBRARIES skopa_core skopa_perf)
