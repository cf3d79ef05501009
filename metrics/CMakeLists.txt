file(GLOB files CONFIGURE_DEPENDS *.metrics)
skopa_stage_files(${SKOPA_DATA_FOLDER}/metrics ${files})
install(FILES ${files} DESTINATION ${SKOPA_DATA_FOLDER}/metrics)

file(GLOB files CONFIGURE_DEPENDS amd-gpu/*.metrics)
skopa_stage_files(${SKOPA_DATA_FOLDER}/metrics/amd-gpu ${files})
install(FILES ${files} DESTINATION ${SKOPA_DATA_FOLDER}/metrics/amd-gpu)
