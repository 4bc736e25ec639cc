#include "greedy/theory.h"

#include "base/arena.h"
#include "base/common.h"
#include "base/error.h"
#include "base/random.h"

#include <cblas.h>
#include <lapacke.h>
#include <math.h>
#include <stdlib.h>

enum { MOST_ENUMERATED = 20000, MOST_SAMPLED = 200, MOST_GRAM_COLUMNS = 2000 };
static const double WORK_BUDGET = 2e8; /* multiplications, for the supports that are visited */
static const double ROUNDING = 1e-12;  /* of an eigenvalue, relative to the largest */

/* Eigenvalues of A_K^T A_K, over sets K of `order` columns. */
typedef struct Range {
    double least, most;
} Range;

typedef struct Survey {
    int rows, columns, order;
    const double *a;
    double *block, *gram, *values; /* (order, rows), (order, order), (columns) */
    double *whole_gram;            /* (columns, columns), or NULL if that is too large */
    int *support;                  /* (columns) */
    Range seen;
} Survey;

static bool eigenvalue_range(double *gram, int size, double *values, Range *range) {
    if (LAPACKE_dsyev(LAPACK_COL_MAJOR, 'N', 'L', size, gram, size, values))
        return false;
    *range = (Range){values[0] > ROUNDING * values[size - 1] ? values[0] : 0, values[size - 1]};
    return true;
}

static bool visit_support(Survey *survey) {
    int rows = survey->rows, order = survey->order;
    for (int k = 0; k < order; k++)
        cblas_dcopy(rows, survey->a + survey->support[k], survey->columns, survey->block + (size_t)k * rows,
                    1);
    cblas_dsyrk(CblasRowMajor, CblasUpper, CblasNoTrans, order, rows, 1, survey->block, rows, 0, survey->gram,
                order);
    Range range;
    if (!eigenvalue_range(survey->gram, order, survey->values, &range))
        return false;
    survey->seen = (Range){fmin(survey->seen.least, range.least), fmax(survey->seen.most, range.most)};
    return true;
}

static bool visit_all(Survey *survey) {
    int *support = survey->support, order = survey->order;
    for (int k = 0; k < order; k++)
        support[k] = k;
    while (visit_support(survey)) {
        int k = order - 1;
        while (k >= 0 && support[k] == survey->columns - order + k)
            k--;
        if (k < 0)
            return true;
        for (support[k++]++; k < order; k++)
            support[k] = support[k - 1] + 1;
    }
    return false;
}

static int by_falling_magnitude(const void *first, const void *second, void *values) {
    int i = *(const int *)first, j = *(const int *)second;
    double a = fabs(((double *)values)[i]), b = fabs(((double *)values)[j]);
    return a != b ? (a < b) - (a > b) : i - j;
}

static void rank_columns(Survey *survey, double *values) {
    for (int j = 0; j < survey->columns; j++)
        survey->support[j] = j;
    qsort_r(survey->support, survey->columns, sizeof *survey->support, by_falling_magnitude, values);
}

/* Every other support is the columns most like a random one, which are worse conditioned than most. */
static bool visit_sample(Survey *survey, int count, uint32_t seed) {
    for (int sample = 0; sample < count; sample++) {
        random_permutation((Draw){seed, PURPOSE_THEORY, sample, 0}, survey->columns, survey->support);
        if (sample % 2 == 0) {
            cblas_dgemv(CblasRowMajor, CblasTrans, survey->rows, survey->columns, 1, survey->a,
                        survey->columns, survey->a + survey->support[0], survey->columns, 0, survey->values,
                        1);
            rank_columns(survey, survey->values);
        }
        if (!visit_support(survey))
            return false;
    }
    return true;
}

static double sum_of_largest(Survey *survey, double *values, int count) {
    rank_columns(survey, values);
    double sum = 0;
    for (int k = 0; k < count; k++)
        sum += fabs(values[survey->support[k]]);
    return sum;
}

/* The tightest of three proofs: the trace, Gershgorin's discs, and interlacing with all of A^T A. */
static bool prove_range(Survey *survey, Range *range) {
    int n = survey->columns;
    double *gram = survey->whole_gram, *values = survey->values;
    for (int j = 0; j < n; j++)
        values[j] = cblas_ddot(survey->rows, survey->a + j, n, survey->a + j, n);
    *range = (Range){0, sum_of_largest(survey, values, survey->order)};
    if (!gram)
        return true;
    cblas_dgemm(CblasRowMajor, CblasTrans, CblasNoTrans, n, n, survey->rows, 1, survey->a, n, survey->a, n, 0,
                gram, n);
    Range discs = {INFINITY, 0}, whole;
    for (int j = 0; j < n; j++) {
        cblas_dcopy(n, gram + (size_t)j * n, 1, values, 1);
        double centre = values[j];
        values[j] = 0;
        double radius = sum_of_largest(survey, values, survey->order - 1);
        discs = (Range){fmin(discs.least, centre - radius), fmax(discs.most, centre + radius)};
    }
    if (!eigenvalue_range(gram, n, values, &whole))
        return false;
    *range = (Range){fmax(discs.least, whole.least), fmin(range->most, fmin(discs.most, whole.most))};
    return true;
}

static double ratio(double most, double least) {
    return least > 0 ? most / least : INFINITY;
}

static StableHessian conclude(const TheoryProblem *problem, Range seen, Range proved, bool all_visited) {
    /* The logistic Hessian is A^T A / 4 N + ridge at x = 0, and anywhere lies between ridge and that. */
    double scale = problem->logistic ? 0.25 / problem->rows : 1, ridge = problem->ridge;
    double least = ridge + (problem->logistic ? 0 : proved.least);
    StableHessian result = {.exact = all_visited && !problem->logistic,
                            .lower = ratio(ridge + scale * seen.most, ridge + scale * seen.least),
                            .upper = ratio(ridge + scale * proved.most, least),
                            .least_curvature = least};
    result.isometry = problem->logistic ? NAN : 1 - 2 / (result.upper + 1);
    result.verdict = result.upper < M_SQRT2    ? VERDICT_CERTIFIED
                     : result.lower >= M_SQRT2 ? VERDICT_REFUTED
                                               : VERDICT_UNKNOWN;
    return result;
}

static bool survey_supports(Survey *survey, const TheoryProblem *problem, uint32_t seed,
                            StableHessian *result) {
    double order = survey->order, supports = 1;
    for (int k = 0; k < MIN(survey->order, survey->columns - survey->order); k++)
        supports = supports * (survey->columns - k) / (k + 1);
    double affordable = fmax(2, WORK_BUDGET / (order * order * (survey->rows + order)));
    bool all = supports <= fmin(MOST_ENUMERATED, affordable);
    Range proved;
    if (all ? !visit_all(survey)
            : !visit_sample(survey, (int)fmin(MOST_SAMPLED, affordable), seed) ||
                  !prove_range(survey, &proved))
        return false;
    *result = conclude(problem, survey->seen, all ? survey->seen : proved, all);
    return true;
}

uf_status stable_hessian(const TheoryProblem *problem, int order, uint32_t seed, StableHessian *result,
                         uf_error *error) {
    if (order < 1 || problem->rows < 1 || problem->columns < 1)
        return BAD_INPUT(error, "the order (%d) and the matrix's sides (%d x %d) must be at least 1", order,
                         problem->rows, problem->columns);
    size_t n = problem->columns, k = MIN(order, problem->columns);
    Arena arena = {0};
    Survey survey = {.rows = problem->rows,
                     .columns = problem->columns,
                     .order = (int)k,
                     .a = problem->a,
                     .block = ARENA_NEW(&arena, double, (k * problem->rows)),
                     .gram = ARENA_NEW(&arena, double, (k * k)),
                     .values = ARENA_NEW(&arena, double, n),
                     .whole_gram = n <= MOST_GRAM_COLUMNS ? ARENA_NEW(&arena, double, (n * n)) : NULL,
                     .support = ARENA_NEW(&arena, int, n),
                     .seen = {INFINITY, 0}};
    uf_status status = arena.failed ? OUT_OF_MEMORY(error) : UF_OK;
    if (status == UF_OK && !survey_supports(&survey, problem, seed, result))
        status = BAD_INPUT(error, "the eigenvalues of A^T A cannot be found: its entries are not all finite");
    arena_free(&arena);
    return status;
}

const char *verdict_name(Verdict verdict) {
    return verdict == VERDICT_CERTIFIED ? "certified" : verdict == VERDICT_REFUTED ? "refuted" : "unknown";
}

/* Constants restored from a garbled copy of the authors' slides, and not checked against the paper. */
double theorem_error_bound(const StableHessian *constant, int iteration, double truth_norm,
                           double gradient_norm) {
    if (constant->verdict != VERDICT_CERTIFIED)
        return INFINITY;
    double mu = constant->upper;
    return pow(mu * mu - 1, iteration) * truth_norm +
           2 * (mu + 2) / (constant->least_curvature * (2 - mu * mu)) * gradient_norm;
}
