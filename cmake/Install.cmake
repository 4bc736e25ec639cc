# libunfold, what `cmake --install` puts where, and the Debian package.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

# The folders that define uf_ functions; the linker takes from the core only what they need.
sources_in(public_sources model greedy)
add_library(unfold_shared SHARED ${public_sources})
target_link_libraries(unfold_shared PRIVATE unfold_core)
target_include_directories(unfold_shared INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                                   $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_options(unfold_shared PRIVATE LINKER:--as-needed LINKER:--version-script=${CMAKE_CURRENT_LIST_DIR}/exports.map)
set_target_properties(unfold_shared PROPERTIES OUTPUT_NAME unfold EXPORT_NAME unfold
                      VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

# Libraries outside the system's folders, such as a site's or conda's, are found again after the install.
set_target_properties(unfold unfold_shared PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)

install(TARGETS unfold)
install(TARGETS unfold_shared EXPORT unfold)
install(DIRECTORY include/unfold TYPE INCLUDE)
install(DIRECTORY docs/ TYPE DOC)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/unfold)
install(EXPORT unfold NAMESPACE unfold:: FILE unfoldConfig.cmake DESTINATION ${package_folder})
write_basic_package_version_file(unfoldConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/unfoldConfigVersion.cmake DESTINATION ${package_folder})

# Relative to the file itself, so that it holds for any --prefix and after a move.
file(RELATIVE_PATH headers_from_libraries ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(${CMAKE_CURRENT_LIST_DIR}/unfold.pc.in unfold.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/unfold.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "unfold" CACHE STRING "The package's Maintainer field")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS openmpi-bin) # mpirun and MPI's configuration, which no library asks for
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
include(CPack)
