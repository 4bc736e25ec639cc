pkg_check_modules(CRITERION REQUIRED IMPORTED_TARGET criterion)
find_program(UNFOLD_PYTHON python3 REQUIRED DOC "A Python with h5py, Matplotlib and pytest")

set(environment
    UNFOLD_BUILD=${PROJECT_BINARY_DIR} OPENBLAS_NUM_THREADS=1 PYTHONDONTWRITEBYTECODE=1
    ASAN_OPTIONS=abort_on_error=1 LSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/leaks.txt:print_suppressions=0
    OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    # All ranks are on this machine; saying so saves most of Open MPI's start-up time.
    OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_oob_tcp_if_include=lo HWLOC_COMPONENTS=-gl)

function(add_unfold_test name)
    add_test(NAME ${name} COMMAND ${ARGN})
    set_tests_properties(${name} PROPERTIES TIMEOUT 400 ENVIRONMENT "${environment}")
endfunction()

# One program holds every single-process test.
file(GLOB unit_sources CONFIGURE_DEPENDS unit/*.c)
add_kernel_set(wide 16 -Wno-psabi)
add_executable(unit_tests ${unit_sources} $<TARGET_OBJECTS:kernels_wide>)
target_link_libraries(unit_tests PRIVATE unfold_study PkgConfig::CRITERION)
add_unfold_test(unit unit_tests)

# Python tests drive the program as users do. Under the sanitizers only the quick ones run.
file(GLOB system_tests CONFIGURE_DEPENDS system/test_*.py)
if(UNFOLD_SANITIZE)
    list(FILTER system_tests INCLUDE REGEX "test_(jobs|study|readers)\\.py")
endif()
foreach(path ${system_tests})
    get_filename_component(name ${path} NAME_WE)
    add_unfold_test(${name} ${UNFOLD_PYTHON} -m pytest -q -rs -p no:cacheprovider ${path})
endforeach()

add_executable(bench_step bench/step.c)
target_link_libraries(bench_step PRIVATE unfold_study)

add_subdirectory(tools)
add_subdirectory(fuzz)
