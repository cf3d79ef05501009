skopa_add_bundled_plugin(csv
  csv.c folder.c rocprofv3.c rocprofv3_format.c rocprofv3_rows.c rocprofv3_samples.c
  rocprofv3_stats.c)
target_link_libraries(csv PRIVATE skopa_analysis)
