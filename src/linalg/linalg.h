/* The matrix set-up, in double precision, by ScaLAPACK on a group's process grid.
 * Matrices are column-major, and whole and equal on every rank. Both functions are collective. */
#ifndef LINALG_LINALG_H
#define LINALG_LINALG_H

#include "base/arena.h"
#include "group/group.h"

typedef struct Dense {
    double *data;
    int rows, columns;
} Dense;

/* A = U diag(singular) V^T, without the singular values that are zero to rounding. */
typedef struct Svd {
    int rank;
    Dense u, v;       /* (m, rank), (n, rank) */
    double *singular; /* largest first */
} Svd;

Dense dense_new(Arena *arena, int rows, int columns);

/* From the eigenvectors of A A^T, or of A^T A if that is smaller. */
uf_status linalg_svd(Group group, Dense a, Arena *arena, Svd *svd, uf_error *error);

/* out = U diag(weights) V^T: A with other singular values, or a regularised solve with A A^T. */
uf_status linalg_compose(Group group, const Svd *svd, const double *weights, Dense out, uf_error *error);

#endif
