# The man page is made from the commands' help, and the completion reads that help as it runs.
set(page ${SKOPA_STAGE}/share/man/man1/skopa.1)
add_custom_command(OUTPUT ${page} DEPENDS skopa write-page help.awk closing.1
  COMMAND ${CMAKE_COMMAND} -E make_directory ${SKOPA_STAGE}/share/man/man1
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/write-page $<TARGET_FILE:skopa> ${page}
  COMMENT "Writing the man page" VERBATIM)
add_custom_target(man_page ALL DEPENDS ${page})
install(FILES ${page} DESTINATION share/man/man1)

set(folder share/bash-completion/completions)
configure_file(completion.sh ${SKOPA_STAGE}/${folder}/skopa COPYONLY)
install(FILES completion.sh DESTINATION ${folder} RENAME skopa)
