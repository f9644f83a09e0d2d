# embed_text(NAME FILE...) defines `const char embedded_NAME[]` in the library: the files' text joined, without their
# includes of one another, so that the executable can compile against them from any folder.
if(CMAKE_SCRIPT_MODE_FILE)
  set(joined "")
  foreach(input IN LISTS INPUTS)
    file(READ ${input} text)
    string(REGEX REPLACE "#include \"[^\n]*\n" "" text "${text}")
    string(APPEND joined "${text}")
  endforeach()
  string(HEX "${joined}" digits)
  string(REGEX REPLACE "(..)" "'\\\\x\\1'," bytes "${digits}")
  file(WRITE ${OUTPUT} "const char embedded_${NAME}[] = {${bytes}0};\n")
  return()
endif()

function(embed_text name)
  set(output ${CMAKE_BINARY_DIR}/embedded_${name}.c)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DNAME=${name} "-DINPUTS=${ARGN}" -DOUTPUT=${output} -P cmake/embed.cmake
    DEPENDS ${ARGN} cmake/embed.cmake
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
    VERBATIM)
  set(embedded_sources ${embedded_sources} ${output} PARENT_SCOPE)
endfunction()
