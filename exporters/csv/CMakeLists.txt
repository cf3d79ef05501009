add_library(skopa_csv_folder STATIC folder.c)
target_include_directories(skopa_csv_folder PUBLIC .)
target_link_libraries(skopa_csv_folder PUBLIC skopa_analysis Threads::Threads PRIVATE skopa_flags)

skopa_add_bundled_plugin(csv
  csv.c rocprofv3.c rocprofv3_format.c rocprofv3_rows.c rocprofv3_samples.c
  rocprofv3_stats.c)
target_link_libraries(csv PRIVATE skopa_csv_folder)
