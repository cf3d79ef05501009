skopa_add_bundled_plugin(dataset partition.c plugin.c stack_hashes.c)
target_link_libraries(dataset PRIVATE skopa_csv_folder PkgConfig::ZSTD)

file(GLOB questions CONFIGURE_DEPENDS sql/*.sql)
skopa_stage_files(${SKOPA_DATA_FOLDER}/sql ${questions})
install(FILES ${questions} DESTINATION ${SKOPA_DATA_FOLDER}/sql)
skopa_stage_files(bin skopa-sql)
install(PROGRAMS skopa-sql DESTINATION bin)
