/* Least squares on the true support, in double precision: Gauss-Newton steps, of which a linear problem
 * needs one. */
#include "network/layer.h"
#include "network/link.h"

#include <cblas.h>
#include <lapacke.h>

enum { ESTIMATE };
enum { NONLINEAR_STEPS = 8 };

static const BufferSpec buffers[] = {[ESTIMATE] = {LIFETIME_CALL, AXIS_N}, {0}};

/* For a support of s entries. */
typedef struct Solver {
    int *support;     /* (s) */
    double *jacobian; /* (s, m) */
    double *gram;     /* min(s, m) squared */
    double *residual; /* (m) */
    double *step;     /* (s) */
} Solver;

static void *new_state(const Network *network, Arena *arena) {
    size_t m = network->settings.m, n = network->settings.n;
    Solver *solver = ARENA_NEW(arena, Solver, 1);
    if (solver)
        *solver = (Solver){ARENA_NEW(arena, int, n), ARENA_NEW(arena, double, (m * n)),
                           ARENA_NEW(arena, double, MIN(m, n) * MIN(m, n)), ARENA_NEW(arena, double, m),
                           ARENA_NEW(arena, double, n)};
    return solver;
}

static void linearise(const Layer *layer, const Solver *solver, int s, const float *x, const float *y) {
    Matrix columns = layer->network->sensing->columns;
    Link link = link_of(&layer->network->settings, layer->network->sensing);
    int m = columns.columns;
    for (int j = 0; j < s; j++) {
        solver->step[j] = x[solver->support[j]];
        for (int i = 0; i < m; i++)
            solver->jacobian[(size_t)j * m + i] = matrix_row(columns, solver->support[j])[i];
    }
    cblas_dgemv(CblasColMajor, CblasNoTrans, m, s, 1, solver->jacobian, m, solver->step, 1, 0,
                solver->residual, 1);
    for (int i = 0; i < m; i++) {
        float u = (float)solver->residual[i];
        solver->residual[i] = y[i] - link_value(link, u);
        if (link.amplitude != 0)
            cblas_dscal(s, link_derivative(link, u), solver->jacobian + i, m);
    }
}

/* Solves the smaller of the two normal equations. The ridge picks the shortest step if there are several. */
static void find_step(const Solver *solver, int m, int s) {
    const double ridge = 1e-11;
    int size = MIN(m, s);
    cblas_dsyrk(CblasColMajor, CblasLower, s <= m ? CblasTrans : CblasNoTrans, size, MAX(m, s), 1,
                solver->jacobian, m, 0, solver->gram, size);
    for (size_t i = 0; i < (size_t)size; i++)
        solver->gram[i * size + i] += ridge * (1 + solver->gram[i * size + i]);
    if (s > m)
        LAPACKE_dposv_work(LAPACK_COL_MAJOR, 'L', m, 1, solver->gram, m, solver->residual, m);
    cblas_dgemv(CblasColMajor, CblasTrans, m, s, 1, solver->jacobian, m, solver->residual, 1, 0, solver->step,
                1);
    if (s <= m)
        LAPACKE_dposv_work(LAPACK_COL_MAJOR, 'L', s, 1, solver->gram, s, solver->step, s);
}

static void forward(const Layer *layer) {
    const Solver *solver = layer->state;
    Matrix estimate = layer_buffer(layer, ESTIMATE);
    int steps = isnan(layer->network->settings.link_a) ? 1 : NONLINEAR_STEPS;
    matrix_clear(estimate);
    for (int b = 0; b < layer->rows; b++) {
        float *x = matrix_row(estimate, b);
        int s = 0;
        for (int j = 0; j < estimate.columns; j++)
            if (matrix_row(layer->truth, b)[j] != 0)
                solver->support[s++] = j;
        for (int step = 0; s > 0 && step < steps; step++) {
            linearise(layer, solver, s, x, matrix_row(layer->y, b));
            find_step(solver, layer->y.columns, s);
            for (int j = 0; j < s; j++)
                x[solver->support[j]] += (float)solver->step[j];
        }
    }
    layer_emit(layer, estimate);
}

const Method oracle_method = {
    .name = "oracle",
    .summary = "Least squares on the true support: the floor, never a candidate.",
    .revision = 1,
    .keys = PROBLEM_KEYS,
    .sees_truth = true,
    .buffers = buffers,
    .new_state = new_state,
    .forward = forward,
};
