# Built on request, with clang: the readers again, instrumented for libFuzzer.
if(CMAKE_C_COMPILER_ID MATCHES "Clang")
    sources_in(reader_sources base io/arrays)
    list(FILTER reader_sources EXCLUDE REGEX "/writer\\.c$")
    add_executable(fuzz_arrays EXCLUDE_FROM_ALL fuzz_arrays.c ${reader_sources})
    target_link_libraries(fuzz_arrays PRIVATE HDF5::HDF5 hdf5::hdf5_hl unfold_matio PkgConfig::ZIP m)
    target_compile_options(fuzz_arrays PRIVATE -O1 -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
    target_link_options(fuzz_arrays PRIVATE -fsanitize=fuzzer,address,undefined)
endif()
