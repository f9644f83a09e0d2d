pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

file(GLOB unit_tests CONFIGURE_DEPENDS unit/test_*.c)
if(HIRUNDO_SANITIZE STREQUAL thread)
  # These are slow and start no thread.
  list(FILTER unit_tests EXCLUDE REGEX "/test_(framing|plain_text|river|row_finder|spade|straight_pattern)\\.c$")
endif()
foreach(source IN LISTS unit_tests)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE hirundo_core PkgConfig::CMOCKA)
  add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endforeach()
