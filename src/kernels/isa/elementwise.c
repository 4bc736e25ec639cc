#include "kernels/isa/vector.h"

#include <math.h>

void KERNEL(adam)(AdamStep step, size_t count, float *restrict value, float *restrict gradient,
                  float *restrict mean, float *restrict square) {
    for (size_t i = 0; i < count; i++) {
        mean[i] = step.beta1 * mean[i] + (1 - step.beta1) * gradient[i];
        square[i] = step.beta2 * square[i] + (1 - step.beta2) * gradient[i] * gradient[i];
        value[i] -= step.rate * mean[i] / (sqrtf(square[i]) + step.epsilon);
        gradient[i] = 0;
    }
}

float KERNEL(dot)(const float *a, const float *b, int count) {
    Vector sums[4] = {0};
    int i = 0;
    for (; i + 4 * LANES <= count; i += 4 * LANES)
        UNROLL
    for (int v = 0; v < 4; v++)
        sums[v] += load(a + i + v * LANES) * load(b + i + v * LANES);
    for (; i + LANES <= count; i += LANES)
        sums[0] += load(a + i) * load(b + i);
    float sum = total((sums[0] + sums[1]) + (sums[2] + sums[3]));
    for (; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

float KERNEL(sum)(const float *values, int count) {
    Vector sums = {0};
    int i = 0;
    for (; i + LANES <= count; i += LANES)
        sums += load(values + i);
    float sum = total(sums);
    for (; i < count; i++)
        sum += values[i];
    return sum;
}
