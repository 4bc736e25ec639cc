cmake_minimum_required(VERSION 3.20)
project(unfold VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Hyperparameter studies of unrolled networks and greedy solvers for sparse recovery")

option(UNFOLD_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(UNFOLD_WERROR "Treat warnings as errors" OFF)
option(UNFOLD_TESTS "Build the tests, which need Criterion" OFF)

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# Only the kernels fuse multiplies and adds, so that everything else rounds alike on every machine.
add_compile_options(-Wall -Wextra -Wshadow -Wvla -Wstrict-prototypes -Wmissing-prototypes
                    -fno-math-errno -ffp-contract=off)
add_compile_definitions(_GNU_SOURCE)
include_directories(include src)
if(UNFOLD_WERROR)
    add_compile_options(-Werror)
endif()
if(UNFOLD_SANITIZE)
    add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -g1)
    add_link_options(-fsanitize=address,undefined)
endif()

include(cmake/Dependencies.cmake)
include(cmake/Kernels.cmake)

function(sources_in result)
    list(TRANSFORM ARGN REPLACE "(.+)" "${PROJECT_SOURCE_DIR}/src/\\1/*.c" OUTPUT_VARIABLE patterns)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
    set(${result} ${sources} PARENT_SCOPE)
endfunction()

# Everything that needs no MPI.
sources_in(core_sources base kernels settings network methods io greedy classify)
list(FILTER core_sources EXCLUDE REGEX /src/kernels/isa/)
add_library(unfold_core STATIC ${core_sources} ${kernel_objects})
target_link_libraries(unfold_core PUBLIC unfold_blas HDF5::HDF5 hdf5::hdf5_hl PkgConfig::MATIO PkgConfig::ZIP
                                         ZLIB::ZLIB m)

if(UNFOLD_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
