pkg_check_modules(CRITERION REQUIRED IMPORTED_TARGET criterion)

# One program holds every single-process test.
file(GLOB unit_sources CONFIGURE_DEPENDS unit/*.c)
add_kernel_set(wide 16 -Wno-psabi)
add_executable(unit_tests ${unit_sources} $<TARGET_OBJECTS:kernels_wide>)
target_link_libraries(unit_tests PRIVATE unfold_core PkgConfig::CRITERION)
add_test(NAME unit COMMAND unit_tests)
set_tests_properties(unit PROPERTIES TIMEOUT 300 ENVIRONMENT "OPENBLAS_NUM_THREADS=1;ASAN_OPTIONS=abort_on_error=1")
