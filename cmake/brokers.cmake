# The brokers' client libraries are optional, and are loaded at run time, so the build needs only their headers and the
# name under which each is loaded.
#
# Leaves src/io/network/NAME_*.c out of `library_sources` if the library is absent or switched off.
function(optional_broker name package)
  string(TOUPPER ${name} upper)
  option(HIRUNDO_${upper} "Read and write ${name}:// addresses, if ${package} is installed" ON)
  if(HIRUNDO_${upper})
    pkg_check_modules(${upper} QUIET ${package})
  endif()
  if(HIRUNDO_${upper} AND ${upper}_FOUND)
    list(GET ${upper}_LINK_LIBRARIES 0 library)
    execute_process(COMMAND ${CMAKE_OBJDUMP} -p ${library} OUTPUT_VARIABLE headers ERROR_QUIET)
  endif()
  if(headers MATCHES "SONAME +([^ \n]+)")
    file(GLOB users src/io/network/${name}_*.c src/io/network/network.c)
    set_property(SOURCE ${users} APPEND PROPERTY COMPILE_DEFINITIONS HIRUNDO_${upper}_LIBRARY="${CMAKE_MATCH_1}")
    set_property(SOURCE ${users} APPEND PROPERTY INCLUDE_DIRECTORIES ${${upper}_INCLUDE_DIRS})
    set(brokers ${brokers} ${name} PARENT_SCOPE)
  else()
    message(STATUS "Building without ${name}:// addresses, which need ${package}")
    list(FILTER library_sources EXCLUDE REGEX "/src/io/network/${name}_[^/]*$")
    set(library_sources ${library_sources} PARENT_SCOPE)
  endif()
endfunction()

optional_broker(nats libnats)
optional_broker(kafka rdkafka)
