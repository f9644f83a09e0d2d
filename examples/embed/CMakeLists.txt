cmake_minimum_required(VERSION 3.20)
project(averages LANGUAGES C)

find_package(Hirundo 0.1 REQUIRED)
add_executable(averages averages.c)
target_link_libraries(averages PRIVATE Hirundo::hirundo)
