#include "kernels/kernels.h"

#include <stdlib.h>
#include <strings.h>

extern const Kernels kernels_avx512, kernels_avx2, kernels_baseline;

const Kernels *kernels_available(int index) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") && index-- == 0)
        return &kernels_avx512;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && index-- == 0)
        return &kernels_avx2;
#endif
    return index == 0 ? &kernels_baseline : NULL;
}

uf_status kernels_choose(const Kernels **kernels, uf_error *error) {
    const char *wanted = getenv("UNFOLD_KERNELS");
    uf_error names = {""};
    for (int i = 0; (*kernels = kernels_available(i)); i++) {
        if (!wanted || !*wanted || strcasecmp(wanted, (*kernels)->name) == 0)
            return UF_OK;
        error_format(&names, "%s%s%s", names.message, i ? ", " : "", (*kernels)->name);
    }
    return BAD_INPUT(error, "UNFOLD_KERNELS is '%s', but this processor runs only %s", wanted, names.message);
}

#ifdef __x86_64__
#include <xmmintrin.h>

enum { FLUSH_BITS = 0x8040 }; /* MXCSR: flush to zero, denormals are zero */

static uint64_t floating_point_mode(void) {
    return _mm_getcsr();
}

void denormals_restore(uint64_t mode) {
    _mm_setcsr((unsigned)mode);
}
#else
enum { FLUSH_BITS = 1 << 24 }; /* AArch64's FPCR: flush to zero */

static uint64_t floating_point_mode(void) {
    uint64_t mode = 0;
    __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
    return mode;
}

void denormals_restore(uint64_t mode) {
    __asm__ volatile("msr fpcr, %0" : : "r"(mode));
}
#endif

uint64_t denormals_flush(void) {
    uint64_t mode = floating_point_mode();
    denormals_restore(mode | FLUSH_BITS);
    return mode;
}
