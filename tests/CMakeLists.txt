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

foreach(subject sockets ${brokers})
  add_test(NAME network_${subject} COMMAND python3 -B -m unittest test_${subject}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/network)
  set_tests_properties(network_${subject} PROPERTIES ENVIRONMENT HIRUNDO=$<TARGET_FILE:hirundo>)
endforeach()
if(HIRUNDO_SANITIZE STREQUAL thread)
  target_sources(hirundo PRIVATE network/thread_sanitizer.c)
  target_link_options(hirundo PRIVATE LINKER:--export-dynamic-symbol=thrd_create,--export-dynamic-symbol=thrd_join)
endif()
