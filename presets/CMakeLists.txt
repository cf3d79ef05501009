set(presets
  assess.yaml
  gpu.yaml
  gpu-pc.yaml
  hotspots.yaml
  overview.yaml
  threading.yaml
  topdown.yaml
)
skopa_stage_files(${SKOPA_DATA_FOLDER}/presets ${presets})
install(FILES ${presets} DESTINATION ${SKOPA_DATA_FOLDER}/presets)
