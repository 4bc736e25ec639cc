/* The vector code. Its source in isa/ is compiled once for each instruction set; a run picks one table. */
#ifndef KERNELS_KERNELS_H
#define KERNELS_KERNELS_H

#include "base/error.h"
#include "kernels/matrix.h"

#include <stdint.h>

/* Soft thresholding with support selection, for one vector v. */
typedef struct Shrinkage {
    float level;          /* theta_j = level, */
    const float *profile; /* times profile[j] unless this is NULL; padded like a matrix row */
    int spared;           /* how many of the largest entries may pass unchanged */
    const float *unit;    /* entries are ranked by |v_j| unit[j], or by |v_j| if this is NULL */
} Shrinkage;

/* The non-zeros that shrinkage leaves. Each array has room for v and ROW_ALIGNMENT more. */
typedef struct Survivors {
    int *index;
    float *value;
    float *slope; /* d value / d theta: -sign(v), or 0 where the entry was spared */
} Survivors;

/* The bias corrections are folded into rate and epsilon. */
typedef struct AdamStep {
    float rate, epsilon, beta1, beta2;
} AdamStep;

typedef struct Kernels {
    const char *name;

    /* out = factor in weights^T, for at most TILE_ROWS rows */
    void (*dense_product)(Matrix in, Matrix weights, float factor, Matrix out);

    /* out = base + factor in weights; base may be out, or have no data */
    void (*sparse_product)(Sparse in, Matrix weights, float factor, Matrix base, Matrix out);

    /* out += factor in weights^T, on out's pattern alone; its values need sparse_new's room after the last */
    void (*sampled_product)(Matrix in, Matrix weights, float factor, Sparse out);

    /* For v = x weights, where `columns` is a tile's x^T: gradient += x^T g_v, and g_x += g_v weights^T on
     * the pattern of x. */
    void (*product_backward)(Sparse columns, Matrix g_v, Matrix weights, Matrix gradient, Sparse g_x);

    /* Returns the number of survivors. A NaN survives, so that divergence shows. v is a padded row. */
    int (*shrink)(const float *v, int n, Shrinkage rule, Survivors out);

    /* Updates the values and both moments, and clears the gradient. */
    void (*adam)(AdamStep step, size_t count, float *value, float *gradient, float *mean, float *square);

    float (*dot)(const float *a, const float *b, int count);
    float (*sum)(const float *values, int count);
} Kernels;

/* The sets that this processor can run, fastest first; NULL after the last. */
const Kernels *kernels_available(int index);

/* The fastest set, or the one that the environment variable UNFOLD_KERNELS names. */
uf_status kernels_choose(const Kernels **kernels, uf_error *error);

/* Noiseless errors and Adam's moments fall into the denormal range, where arithmetic is far slower.
 * Flushes denormals to zero on this thread and returns the mode to restore. */
uint64_t denormals_flush(void);
void denormals_restore(uint64_t mode);

#endif
