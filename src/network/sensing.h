/* What a network knows of its problem.
 *
 * Shapes, here and in the methods: m measurements, n unknowns, r the rank of A, K layers, b samples.
 * Networks work in normalised units, in which A has unit columns and a non-zero of x is of about unit size.
 */
#ifndef NETWORK_SENSING_H
#define NETWORK_SENSING_H

#include "kernels/matrix.h"

/* All that running a trained network needs. */
typedef struct Sensing {
    int m, n;
    Matrix columns;          /* (n, m): A^T */
    double x_scale, y_scale; /* the user's y = y_scale y; the user's x_j = x_scale unit[j] x_j */
    const float *unit;       /* (n), of mean square 1; NULL if all are 1 */
} Sensing;

/* What starting a network needs besides. A = U S V^T, with r positive singular values, largest first. */
typedef struct Analysis {
    int rank;
    Matrix left;     /* (r, m): U^T */
    float *singular; /* (r) */
    Matrix right;    /* (n, r): V */
    Matrix analytic; /* (n, m): Wa, the rows of A^T (A A^T + ridge I)^-1 scaled so that diag(Wa A) = 1 */
    double ridge;

    /* Measured on training samples, by fitting y = gain A x + noise. */
    double gain;
    double noise;  /* the rms of a measurement's noise, over the gain */
    double energy; /* the mean square of an entry of x */
} Analysis;

static inline double sensing_unit(const Sensing *sensing, int j) {
    return sensing->x_scale * (sensing->unit ? sensing->unit[j] : 1);
}

/* From the user's units; x in place. */
static inline void sensing_normalise_signal(const Sensing *sensing, float *x) {
    for (int j = 0; j < sensing->n; j++)
        x[j] = (float)(x[j] / sensing_unit(sensing, j));
}

static inline void sensing_normalise_measurements(const Sensing *sensing, const float *from, float *y) {
    for (int i = 0; i < sensing->m; i++)
        y[i] = (float)(from[i] * (1 / sensing->y_scale));
}

static inline float analysis_lipschitz(const Analysis *analysis) {
    return analysis->singular[0] * analysis->singular[0];
}

#endif
