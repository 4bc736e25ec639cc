#include "greedy/glm.h"

#include "base/common.h"
#include "base/error.h"

#include <cblas.h>
#include <string.h>

Glm glm_new(Arena *arena, bool logistic, int rows, int dimension, double ridge) {
    size_t entries = (size_t)rows * ((size_t)dimension + logistic);
    return (Glm){.logistic = logistic,
                 .rows = rows,
                 .dimension = dimension,
                 .ridge = ridge,
                 .columns = ARENA_NEW(arena, double, entries),
                 .target = ARENA_NEW(arena, double, rows),
                 .slope = ARENA_NEW(arena, double, rows),
                 .root = ARENA_NEW(arena, double, rows),
                 .weighted_columns = ARENA_NEW(arena, double, entries)};
}

static const double *column(const Glm *glm, int index) {
    return glm->columns + (size_t)index * glm->rows;
}

static double ridge_of(const Glm *glm, int index) {
    return index < glm->dimension ? glm->ridge : 0;
}

/* The losses find u in `slope`. */
static double squared_losses(Glm *glm) {
    for (int i = 0; i < glm->rows; i++) {
        glm->slope[i] -= glm->target[i];
        glm->root[i] = 1;
    }
    return cblas_ddot(glm->rows, glm->slope, 1, glm->slope, 1) / 2;
}

static double logistic_losses(Glm *glm) {
    double sum = 0, share = 1.0 / glm->rows;
    for (int i = 0; i < glm->rows; i++) /* a loop of its own, so that the calls overlap */
        glm->root[i] = exp(-fabs(glm->slope[i]));
    /* The product of the 1 + odds, less 1, keeps tiny terms and spares all but a few logarithms. */
    double excess = 0;
    for (int i = 0; i < glm->rows; i++) {
        double sign = 1 - 2 * glm->target[i], wrong = sign * glm->slope[i];
        double odds = glm->root[i], likelier = 1 / (1 + odds), is_wrong = wrong > 0;
        sum += is_wrong * wrong;
        excess = excess * (1 + odds) + odds;
        if (excess > 1e300)
            sum += log1p(excess), excess = 0;
        glm->slope[i] = sign * share * likelier * (is_wrong + (1 - is_wrong) * odds);
        glm->root[i] = sqrt(share * odds) * likelier;
    }
    return share * (sum + log1p(excess));
}

static double evaluate(void *context, const uf_sparse *x, double *gradient) {
    Glm *glm = context;
    memset(glm->slope, 0, sizeof *glm->slope * glm->rows);
    for (int k = 0; k < x->count; k++)
        if (x->value[k] != 0)
            cblas_daxpy(glm->rows, x->value[k], column(glm, x->index[k]), 1, glm->slope, 1);
    double value = glm->logistic ? logistic_losses(glm) : squared_losses(glm);
    for (int k = 0; k < x->count; k++) {
        double pull = ridge_of(glm, x->index[k]) * x->value[k];
        value += pull * x->value[k] / 2;
        gradient[k] = pull + cblas_ddot(glm->rows, column(glm, x->index[k]), 1, glm->slope, 1);
    }
    return value;
}

static void fill_hessian(void *context, const uf_sparse *x, double *hessian) {
    Glm *glm = context;
    size_t count = x->count;
    for (size_t k = 0; k < count; k++) {
        const double *from = column(glm, x->index[k]);
        double *to = glm->weighted_columns + k * glm->rows;
        for (int i = 0; i < glm->rows; i++)
            to[i] = glm->root[i] * from[i];
    }
    cblas_dsyrk(CblasRowMajor, CblasUpper, CblasNoTrans, x->count, glm->rows, 1, glm->weighted_columns,
                glm->rows, 0, hessian, x->count);
    for (size_t k = 0; k < count; k++) {
        hessian[k * count + k] += ridge_of(glm, x->index[k]);
        for (size_t j = 0; j < k; j++)
            hessian[k * count + j] = hessian[j * count + k];
    }
}

uf_cost glm_cost(Glm *glm) {
    return (uf_cost){.dimension = glm->dimension,
                     .intercept = glm->logistic,
                     .context = glm,
                     .evaluate = evaluate,
                     .hessian = fill_hessian};
}

typedef struct OwnedGlm {
    Glm glm;
    Arena arena;
} OwnedGlm;

static uf_status check_data(bool logistic, int rows, int columns, const double *a, const double *y,
                            uf_error *error) {
    if (rows < 1 || columns < 1)
        return BAD_INPUT(error, "the matrix is empty: %d x %d", rows, columns);
    for (int i = 0; i < rows; i++) {
        if (logistic ? y[i] != 0 && y[i] != 1 : !isfinite(y[i]))
            return BAD_INPUT(error, "y[%d] is %g, not %s", i, y[i], logistic ? "0 or 1" : "a finite number");
        for (int j = 0; j < columns; j++)
            if (!isfinite(a[(size_t)i * columns + j]))
                return BAD_INPUT(error, "a[%d][%d] is not a finite number", i, j);
    }
    return UF_OK;
}

static uf_status cost_create(bool logistic, int rows, int columns, const double *a, const double *y,
                             double ridge, uf_cost *cost, uf_error *error) {
    *cost = (uf_cost){0};
    uf_status status = check_data(logistic, rows, columns, a, y, error);
    if (status != UF_OK)
        return status;
    Arena arena = {0};
    OwnedGlm *owned = ARENA_NEW(&arena, OwnedGlm, 1);
    Glm glm = glm_new(&arena, logistic, rows, columns, ridge);
    if (arena.failed) {
        arena_free(&arena);
        return OUT_OF_MEMORY(error);
    }
    for (size_t j = 0; j < (size_t)columns + logistic; j++)
        for (size_t i = 0; i < (size_t)rows; i++)
            glm.columns[j * rows + i] = j < (size_t)columns ? a[i * columns + j] : 1;
    memcpy(glm.target, y, sizeof *y * rows);
    *owned = (OwnedGlm){glm, arena};
    *cost = glm_cost(&owned->glm);
    return UF_OK;
}

uf_status uf_cost_least_squares(int rows, int columns, const double *a, const double *y, uf_cost *cost,
                                uf_error *error) {
    return cost_create(false, rows, columns, a, y, 0, cost, error);
}

uf_status uf_cost_logistic(int rows, int columns, const double *a, const double *y, double ridge,
                           uf_cost *cost, uf_error *error) {
    *cost = (uf_cost){0};
    if (!isfinite(ridge) || ridge < 0)
        return BAD_INPUT(error, "ridge %g is not a finite number of at least 0", ridge);
    return cost_create(true, rows, columns, a, y, ridge, cost, error);
}

void uf_cost_free(uf_cost *cost) {
    if (cost->context) {
        Arena arena = ((OwnedGlm *)cost->context)->arena;
        arena_free(&arena);
    }
    *cost = (uf_cost){0};
}
