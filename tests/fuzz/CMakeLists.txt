# Built on request, with clang: the parsers again, instrumented for libFuzzer.
function(add_fuzzer name)
    sources_in(sources ${ARGN})
    add_executable(${name} EXCLUDE_FROM_ALL ${name}.c ${sources})
    target_link_libraries(${name} PRIVATE unfold_study)
    target_compile_options(${name} PRIVATE -O1 -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
    target_link_options(${name} PRIVATE -fsanitize=fuzzer,address,undefined)
endfunction()

if(CMAKE_C_COMPILER_ID MATCHES "Clang")
    add_fuzzer(fuzz_arrays base io/arrays)
    target_compile_definitions(fuzz_arrays PRIVATE SPOOL_MEMORY=4096) # runs faster, and reaches the spill file
    add_fuzzer(fuzz_job base settings job)
endif()
