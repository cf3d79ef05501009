add_library(pcsample_gpu STATIC
  disassembler.c
  explain.c
  gpu.c
  image.c
  methods.c
  objects.c
  probe.c
  wave.c
  writer.c
)
target_link_libraries(pcsample_gpu PUBLIC amd_machine PRIVATE skopa_flags ${CMAKE_DL_LIBS})

# It listens to amd-gpu, and is left out with that.
if(NOT HSA_INCLUDE_DIR)
  return()
endif()
skopa_add_agent_module(pcsample-gpu
  image.c
  methods.c
  module/choice.c
  module/clearing.c
  module/code_objects.c
  module/driver.c
  module/entry.c
  module/flusher.c
  module/ledger.c
  module/parcel.c
  module/queues.c
  module/session.c
  module/uri.c
  wave.c
)
target_include_directories(pcsample-gpu_agent SYSTEM PRIVATE ${HSA_INCLUDE_DIR})
