/* Shared by the files of this folder. The build defines KERNEL_SET (a name) and LANES (floats a vector). */
#ifndef KERNELS_ISA_VECTOR_H
#define KERNELS_ISA_VECTOR_H

#include "kernels/kernels.h"

#define JOIN_EXPANDED(a, b) a##_##b
#define JOIN(a, b) JOIN_EXPANDED(a, b)
#define KERNEL(name) JOIN(name, KERNEL_SET)

/* Inlined with constant sizes, a tile's loops unroll and its accumulators stay in registers. */
#define TILE static inline __attribute__((always_inline))
#define UNROLL _Pragma("GCC unroll 16")

typedef float Vector __attribute__((vector_size(4 * LANES), aligned(4), may_alias));
typedef int32_t Integers __attribute__((vector_size(4 * LANES), aligned(4), may_alias));
typedef float Quad __attribute__((vector_size(16), aligned(4), may_alias));
typedef int32_t QuadMask __attribute__((vector_size(16)));

TILE Vector load(const float *from) {
    return *(const Vector *)from;
}

TILE void store(float *to, Vector vector) {
    *(Vector *)to = vector;
}

TILE Vector magnitude(Vector vector) {
    return (Vector)((Integers)vector & INT32_MAX);
}

/* Adds a vector's groups of four lanes. */
TILE Quad fold(Vector vector) {
    Quad sum = {vector[0], vector[1], vector[2], vector[3]};
    UNROLL
    for (int i = 4; i < LANES; i += 4) {
        sum += (Quad){vector[i], vector[i + 1], vector[i + 2], vector[i + 3]};
    }
    return sum;
}

TILE float total(Vector vector) {
    Quad sum = fold(vector);
    return (sum[0] + sum[2]) + (sum[1] + sum[3]);
}

TILE void transpose_quads(Quad q[4]) {
    Quad low01 = {q[0][0], q[1][0], q[0][1], q[1][1]}, high01 = {q[0][2], q[1][2], q[0][3], q[1][3]};
    Quad low23 = {q[2][0], q[3][0], q[2][1], q[3][1]}, high23 = {q[2][2], q[3][2], q[2][3], q[3][3]};
    q[0] = (Quad){low01[0], low01[1], low23[0], low23[1]};
    q[1] = (Quad){low01[2], low01[3], low23[2], low23[3]};
    q[2] = (Quad){high01[0], high01[1], high23[0], high23[1]};
    q[3] = (Quad){high01[2], high01[3], high23[2], high23[3]};
}

/* The totals of four vectors. */
TILE Quad four_totals(const Vector sums[4]) {
    Quad q[4] = {fold(sums[0]), fold(sums[1]), fold(sums[2]), fold(sums[3])};
    Quad pairs01 = (Quad){q[0][0], q[1][0], q[0][1], q[1][1]} + (Quad){q[0][2], q[1][2], q[0][3], q[1][3]};
    Quad pairs23 = (Quad){q[2][0], q[3][0], q[2][1], q[3][1]} + (Quad){q[2][2], q[3][2], q[2][3], q[3][3]};
    return (Quad){pairs01[0], pairs01[1], pairs23[0], pairs23[1]} +
           (Quad){pairs01[2], pairs01[3], pairs23[2], pairs23[3]};
}

void KERNEL(dense_product)(Matrix in, Matrix weights, float factor, Matrix out);
void KERNEL(sparse_product)(Sparse in, Matrix weights, float factor, Matrix base, Matrix out);
void KERNEL(sampled_product)(Matrix in, Matrix weights, float factor, Sparse out);
void KERNEL(product_backward)(Sparse columns, Matrix g_v, Matrix weights, Matrix gradient, Sparse g_x);
int KERNEL(shrink)(const float *v, int n, Shrinkage rule, Survivors out);
void KERNEL(adam)(AdamStep step, size_t count, float *value, float *gradient, float *mean, float *square);
float KERNEL(dot)(const float *a, const float *b, int count);
float KERNEL(sum)(const float *values, int count);

#endif
