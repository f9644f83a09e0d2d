cmake_minimum_required(VERSION 3.20)
project(hirundo VERSION 0.1.0 DESCRIPTION "A compiler, runtime and auto-tuner for stream programs"
        LANGUAGES C CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
# Assertions guard against wrong answers and stay out of the row path, so every build keeps them.
set(CMAKE_C_FLAGS_RELEASE "-O2 -g1")
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -g1")
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

set(HIRUNDO_SANITIZE "" CACHE STRING "Sanitizers for the host and for generated code, such as address,undefined")
option(HIRUNDO_WERROR "Treat warnings as errors" OFF)
option(HIRUNDO_TESTS "Build the unit tests" OFF)
option(HIRUNDO_FUZZ "Build the tests' fuzz program with libFuzzer; needs clang" OFF)

add_compile_definitions(_GNU_SOURCE HIRUNDO_VERSION="${PROJECT_VERSION}" HIRUNDO_SANITIZE="${HIRUNDO_SANITIZE}")
# Fused multiply-adds would make the two engines round differently.
add_compile_options(-ffp-contract=off -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wformat=2 -Wundef -Wvla
                    "$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes;-Wmissing-prototypes>")
if(HIRUNDO_WERROR)
  add_compile_options(-Werror)
endif()
if(HIRUNDO_SANITIZE)
  add_compile_options(-O1 -g1 -fsanitize=${HIRUNDO_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${HIRUNDO_SANITIZE})
endif()
if(HIRUNDO_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(dragonbox REQUIRED)
pkg_check_modules(LIBRARIES REQUIRED IMPORTED_TARGET libpcre2-8 sqlite3>=3.35 libxxhash jansson libutf8proc zlib libzstd)

include(cmake/embed.cmake)
# What generated code sees, in dependency order.
embed_text(module_header src/support/text.h src/support/arena.h src/support/buffer.h src/runtime/type.h
           src/runtime/value.h src/runtime/containers.h src/runtime/context.h src/runtime/exact_sum.h
           src/runtime/number_text.h src/runtime/scalars.h src/runtime/builtins.h src/runtime/builtins.def src/runtime/batch.h
           src/runtime/text_vectors.h src/runtime/plain_time.h src/runtime/burst.h src/runtime/foreign.h src/runtime/turn.h src/runtime/window_parts.h src/runtime/event_windows.h
           src/runtime/sorting.h src/runtime/tree.h src/runtime/statistics.h src/runtime/histogram.h src/runtime/progress.h
           src/runtime/chains.h src/runtime/direct_index.h)
embed_text(wide_header src/runtime/wide_vectors.h)
embed_text(rewrite_watch src/rewrite/watch.river)
embed_text(page_style src/tune/page.css)
embed_text(udop_header include/hirundo_udop.h)
# The front-ends' libraries (see src/il/snippet.h).
file(GLOB libraries CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} src/frontend/*/*.river)
foreach(library IN LISTS libraries)
  string(REGEX REPLACE "src/frontend/(.*)/(.*)\\.river" "\\1_\\2" name ${library})
  embed_text(${name} ${library})
endforeach()

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.c src/*.cpp)
list(FILTER library_sources EXCLUDE REGEX "/src/(cli|cluster/mpi)/[^/]*$")
include(cmake/brokers.cmake)
set(core_libraries PkgConfig::LIBRARIES Threads::Threads ${CMAKE_DL_LIBS} m)
add_library(hirundo_objects OBJECT ${library_sources} ${embedded_sources})
set_target_properties(hirundo_objects PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden
                      CXX_VISIBILITY_PRESET hidden)
target_include_directories(hirundo_objects PRIVATE src include)
target_link_libraries(hirundo_objects PRIVATE ${core_libraries} dragonbox::dragonbox)
set_source_files_properties(src/codegen/toolchain.c PROPERTIES COMPILE_DEFINITIONS HIRUNDO_HOST_CC="${CMAKE_C_COMPILER}")

# For the command, the worker and the tests, which may use all that is inside.
add_library(hirundo_core STATIC $<TARGET_OBJECTS:hirundo_objects>)
set_target_properties(hirundo_core PROPERTIES LINKER_LANGUAGE CXX)
target_include_directories(hirundo_core INTERFACE src include)
target_link_libraries(hirundo_core INTERFACE ${core_libraries})

file(GLOB command_sources CONFIGURE_DEPENDS src/cli/*.c)
add_executable(hirundo ${command_sources})
target_link_libraries(hirundo PRIVATE hirundo_core)

include(cmake/worker.cmake)
include(cmake/install.cmake)

add_executable(bench_float_text EXCLUDE_FROM_ALL bench/float_text.cpp)
target_link_libraries(bench_float_text PRIVATE hirundo_core)

if(HIRUNDO_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
