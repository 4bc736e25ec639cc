pkg_check_modules(CRITERION REQUIRED IMPORTED_TARGET criterion)
find_program(UNFOLD_PYTHON python3 REQUIRED DOC "A Python with h5py, Matplotlib and pytest")

set(environment
    UNFOLD_BUILD=${PROJECT_BINARY_DIR} OPENBLAS_NUM_THREADS=1 PYTHONDONTWRITEBYTECODE=1
    ASAN_OPTIONS=abort_on_error=1:malloc_context_size=2
    LSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/leaks.txt:print_suppressions=0
    OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    # All ranks are on this machine; saying so saves most of Open MPI's start-up time.
    OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_oob_tcp_if_include=lo HWLOC_COMPONENTS=-gl)

function(add_unfold_test name)
    add_test(NAME ${name} COMMAND ${ARGN})
    set_tests_properties(${name} PROPERTIES TIMEOUT 400 ENVIRONMENT "${environment}")
endfunction()

if(UNFOLD_SANITIZE)
    target_sources(unfold_study INTERFACE ${CMAKE_CURRENT_SOURCE_DIR}/support/leak_check.c)
endif()

add_library(test_support STATIC support/fixture.c)
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC unfold_study PkgConfig::CRITERION)

# One program holds every single-process test.
file(GLOB unit_sources CONFIGURE_DEPENDS unit/*.c)
add_kernel_set(wide 16 -Wno-psabi)
add_executable(unit_tests ${unit_sources} $<TARGET_OBJECTS:kernels_wide>)
target_link_libraries(unit_tests PRIVATE test_support)
add_unfold_test(unit unit_tests)

# The method of docs/adding-a-method.md, alone in a copy of the registry, goes through the gradient check.
set(page ${PROJECT_SOURCE_DIR}/docs/adding-a-method.md)
set(registry ${PROJECT_SOURCE_DIR}/src/methods/registry.c)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page} ${registry})
file(READ ${page} text)
string(REGEX REPLACE ".*```c\n([^`]*)```.*" "\\1" text "${text}")
file(CONFIGURE OUTPUT example/heavy_ball.c CONTENT "${text}" @ONLY)
file(READ ${registry} text)
string(REGEX REPLACE "EACH_METHOD\\(ROW\\)[^/]*" "EACH_METHOD(ROW) ROW(heavy_ball)\n" text "${text}")
file(CONFIGURE OUTPUT example/registry.c CONTENT "${text}" @ONLY)
add_executable(example_method_tests unit/test_gradients.c ${CMAKE_CURRENT_BINARY_DIR}/example/heavy_ball.c
                                    ${CMAKE_CURRENT_BINARY_DIR}/example/registry.c)
target_link_libraries(example_method_tests PRIVATE test_support)
add_unfold_test(example_method example_method_tests)

# Under mpirun only one test a launch can start MPI. The names come from the source, since a filter that matches
# nothing would pass.
add_executable(parallel_tests parallel/test_parallel.c)
target_link_libraries(parallel_tests PRIVATE test_support)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS parallel/test_parallel.c)
file(STRINGS parallel/test_parallel.c parallel_tests REGEX "^Test\\(")
list(TRANSFORM parallel_tests REPLACE "^Test\\(parallel, ([a-z_]+).*" "\\1")
set(rank_counts 1 2 3 4)
if(UNFOLD_SANITIZE)
    set(rank_counts 3) # uneven slices and an uneven grid
endif()
foreach(name ${parallel_tests})
    foreach(ranks ${rank_counts})
        add_unfold_test(${name}_on_${ranks} ${MPIEXEC_EXECUTABLE} -n ${ranks} --oversubscribe --bind-to none
                        $<TARGET_FILE:parallel_tests> --filter parallel/${name} -j1)
    endforeach()
endforeach()

# Python tests drive the program as users do. Under the sanitizers only the quick ones run.
file(GLOB system_tests CONFIGURE_DEPENDS system/test_*.py)
if(UNFOLD_SANITIZE)
    list(FILTER system_tests INCLUDE REGEX "test_(apply|jobs|study|readers)\\.py")
endif()
foreach(path ${system_tests})
    get_filename_component(name ${path} NAME_WE)
    add_unfold_test(${name} ${UNFOLD_PYTHON} -m pytest -q -rs -p no:cacheprovider ${path})
endforeach()

add_executable(bench_step bench/step.c)
target_link_libraries(bench_step PRIVATE test_support)

add_subdirectory(tools)
add_subdirectory(fuzz)
