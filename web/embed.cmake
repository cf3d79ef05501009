# Writes the C source OUTPUT, which defines what assets.h declares, from the scripts and styles FILES.

function(spell_bytes result hex)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
  set(${result} "${bytes}" PARENT_SCOPE)
endfunction()

set(source "#include \"assets.h\"\n\nconst struct asset assets[] = {\n")
foreach(name IN LISTS FILES)
  # A browser hashes the text as parsed, so line ends are first made what its parser makes them.
  file(READ ${name} text)
  string(REPLACE "\r" "" text "${text}")
  string(TOLOWER "${text}" lowered)
  if(lowered MATCHES "</(script|style)|<!--")
    message(FATAL_ERROR "${name} contains ${CMAKE_MATCH_0}, which cannot be embedded in a page")
  endif()
  string(SHA256 hash "${text}")
  string(HEX "${text}" hex)
  spell_bytes(hash ${hash})
  spell_bytes(bytes "${hex}")
  string(APPEND source "    {\"${name}\", {${hash}},\n     (const unsigned char[]){${bytes}0}},\n")
endforeach()
file(WRITE ${OUTPUT} "${source}    {0}};\n")
