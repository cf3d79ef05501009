set(assets
  diff.js
  page.css page.js grid.css grid.js sections.js
  flame.css flame_tree.js flame_canvas.js flame_words.js flame.js
  report.css report.js findings.js functions.js threads.js estimates.js kernels.js instructions.js
  ranks.js regions.js run.js
)
add_custom_command(OUTPUT assets.c
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=${CMAKE_CURRENT_BINARY_DIR}/assets.c "-DFILES=${assets}"
    -P embed.cmake
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  DEPENDS embed.cmake ${assets}
  VERBATIM)

add_library(skopa_web STATIC page.c ${CMAKE_CURRENT_BINARY_DIR}/assets.c)
target_include_directories(skopa_web PUBLIC .)
target_link_libraries(skopa_web PUBLIC skopa_analysis PRIVATE skopa_flags)
