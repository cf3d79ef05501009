add_library(skopa_metrics STATIC
  aliases.c
  collector.c
  counter.c
  diagnosis.c
  encoding.c
  expansion.c
  kinds.c
  listing.c
  model.c
  model_file.c
  ownership.c
  readings.c
  request.c
  vocabulary.c
)
target_link_libraries(skopa_metrics PUBLIC skopa_counting ${CMAKE_DL_LIBS} PRIVATE skopa_flags)
