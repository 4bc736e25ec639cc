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
                    -fno-math-errno -fno-trapping-math -ffp-contract=off)
add_compile_definitions(_GNU_SOURCE)
include_directories(include src)
if(UNFOLD_WERROR)
    add_compile_options(-Werror)
endif()
if(UNFOLD_SANITIZE)
    add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -Og -g1)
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
sources_in(core_sources base kernels settings network methods io store model greedy classify)
list(FILTER core_sources EXCLUDE REGEX /src/kernels/isa/)
add_library(unfold_core STATIC ${core_sources} ${kernel_objects})
target_link_libraries(unfold_core PUBLIC unfold_blas HDF5::HDF5 hdf5::hdf5_hl unfold_matio PkgConfig::ZIP
                                         ZLIB::ZLIB Iconv::Iconv Threads::Threads m)

# Studies: everything that runs on MPI ranks.
sources_in(study_sources group linalg problem train job study)
add_library(unfold_study STATIC ${study_sources})
target_link_libraries(unfold_study PUBLIC unfold_core ${UNFOLD_SCALAPACK_LIBRARIES} MPI::MPI_C PkgConfig::YAML)
add_custom_target(build_info BYPRODUCTS generated/build_info.h
    COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DVERSION=${PROJECT_VERSION}
            -DOUTPUT=generated/build_info.h -P ${PROJECT_SOURCE_DIR}/cmake/BuildInfo.cmake)
add_dependencies(unfold_study build_info)
target_include_directories(unfold_study PRIVATE ${PROJECT_BINARY_DIR}/generated)

sources_in(cli_sources cli)
add_executable(unfold ${cli_sources})
target_link_libraries(unfold PRIVATE unfold_study)

include(cmake/Install.cmake)

if(UNFOLD_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
