# libhirundo, what `cmake --install` puts where, and the Debian packages that CPack makes of that.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

add_library(hirundo_library SHARED $<TARGET_OBJECTS:hirundo_objects>)
add_library(Hirundo::hirundo ALIAS hirundo_library)
set_target_properties(hirundo_library PROPERTIES OUTPUT_NAME hirundo EXPORT_NAME hirundo VERSION ${PROJECT_VERSION}
                      SOVERSION 0 LINKER_LANGUAGE CXX)
target_include_directories(hirundo_library INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(hirundo_library PRIVATE ${core_libraries})
target_link_options(hirundo_library PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/library.map)

# A sanitized build is for tests alone.
if(HIRUNDO_SANITIZE)
  set_target_properties(hirundo_library PROPERTIES EXCLUDE_FROM_ALL ON)
  return()
endif()

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME main)
install(TARGETS hirundo)
install(TARGETS hirundo_library EXPORT hirundo)
install(FILES include/hirundo.h include/hirundo_udop.h TYPE INCLUDE)
install(FILES README.md TYPE DOC)
install(FILES LICENSE TYPE DOC RENAME copyright)
install(DIRECTORY docs examples TYPE DOC USE_SOURCE_PERMISSIONS)
if(TARGET hirundo-worker)
  install(TARGETS hirundo-worker COMPONENT mpi)
endif()

function(install_manual topic name folder)
  set(file ${PROJECT_BINARY_DIR}/manual.${topic})
  add_custom_command(OUTPUT ${file} COMMAND hirundo help ${topic} > ${file} DEPENDS hirundo)
  add_custom_target(manual_${topic} ALL DEPENDS ${file})
  install(FILES ${file} DESTINATION ${folder} RENAME ${name})
endfunction()

install_manual(man hirundo.1 ${CMAKE_INSTALL_MANDIR}/man1)
install_manual(bash hirundo ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
# Debian's zsh looks in the first under /usr, and in the second under /usr/local.
install_manual(zsh _hirundo ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions)
install(FILES ${PROJECT_BINARY_DIR}/manual.zsh DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions RENAME _hirundo)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Hirundo)
install(EXPORT hirundo NAMESPACE Hirundo:: FILE HirundoConfig.cmake DESTINATION ${package_folder})
write_basic_package_version_file(HirundoConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/HirundoConfigVersion.cmake DESTINATION ${package_folder})
# It finds its prefix by its own place, so that `cmake --install --prefix` works.
file(RELATIVE_PATH prefix_from_pkg_config /prefix/${CMAKE_INSTALL_LIBDIR}/pkgconfig /prefix)
configure_file(cmake/hirundo.pc.in hirundo.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/hirundo.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# The worker is a package of its own, so that one machine needs no MPI.
set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The Hirundo project")
set(CPACK_PACKAGE_DESCRIPTION "Compiles streaming SQL, SPADE, StreamIt and Sawzall to native code.")
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_MAIN_PACKAGE_NAME hirundo)
set(CPACK_DEBIAN_MAIN_PACKAGE_DEPENDS "gcc | c-compiler, libc6-dev | libc-dev, tzdata, libsqlite3-0 (>= 3.35)")
# These are loaded on demand, so nothing can see that they are used.
set(CPACK_DEBIAN_MAIN_PACKAGE_SUGGESTS "hirundo-mpi, librdkafka1, libnats-dev")
set(CPACK_DEBIAN_MPI_PACKAGE_DEPENDS "openmpi-bin, tzdata")
include(CPack)
