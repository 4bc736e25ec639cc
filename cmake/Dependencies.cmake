find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
find_package(Iconv REQUIRED)
find_package(MPI REQUIRED COMPONENTS C)
find_package(HDF5 1.10.7 REQUIRED COMPONENTS C HL)
pkg_check_modules(YAML REQUIRED IMPORTED_TARGET yaml-0.1)
pkg_check_modules(ZIP REQUIRED IMPORTED_TARGET libzip)

# Not pkg-config: conda-forge's matio.pc asks for an hdf5.pc that is not there.
find_library(UNFOLD_MATIO_LIBRARY matio REQUIRED)
find_path(UNFOLD_MATIO_INCLUDE_DIR matio.h REQUIRED)
add_library(unfold_matio INTERFACE)
target_link_libraries(unfold_matio INTERFACE ${UNFOLD_MATIO_LIBRARY})
target_include_directories(unfold_matio SYSTEM INTERFACE ${UNFOLD_MATIO_INCLUDE_DIR})

# A site names its own libraries by setting these variables; each may be a list. NAMES_PER_DIR puts a module's
# or an environment's library before the system's, which was built for another MPI.
find_library(UNFOLD_BLAS_LIBRARIES NAMES openblas REQUIRED DOC "BLAS and LAPACK, with the CBLAS interface")
find_library(UNFOLD_LAPACKE_LIBRARIES NAMES lapacke openblas NAMES_PER_DIR REQUIRED DOC "LAPACK's C interface")
find_path(UNFOLD_BLAS_INCLUDE_DIR cblas.h PATH_SUFFIXES openblas REQUIRED DOC "The folder of cblas.h")
# Not find_package: Debian's CMake config for ScaLAPACK aborts the configure.
find_library(UNFOLD_SCALAPACK_LIBRARIES NAMES scalapack-openmpi scalapack NAMES_PER_DIR REQUIRED
             DOC "ScaLAPACK and BLACS")

add_library(unfold_blas INTERFACE)
target_link_libraries(unfold_blas INTERFACE ${UNFOLD_BLAS_LIBRARIES} ${UNFOLD_LAPACKE_LIBRARIES})
target_include_directories(unfold_blas SYSTEM INTERFACE ${UNFOLD_BLAS_INCLUDE_DIR})
