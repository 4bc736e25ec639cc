#include "base/blas.h"

void openblas_set_num_threads(int count) __attribute__((weak));
char *openblas_get_config(void) __attribute__((weak));

void blas_use_one_thread(void) {
    if (openblas_set_num_threads)
        openblas_set_num_threads(1);
}

const char *blas_description(void) {
    return openblas_get_config ? openblas_get_config() : "not OpenBLAS";
}
