file(GLOB files CONFIGURE_DEPENDS *.metrics)
skopa_stage_files(${SKOPA_DATA_FOLDER}/metrics ${files})
install(FILES ${files} DESTINATION ${SKOPA_DATA_FOLDER}/metrics)
