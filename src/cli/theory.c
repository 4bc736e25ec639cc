/* What GraSP's theorem says about a matrix. */
#include "greedy/theory.h"
#include "cli/cli.h"
#include "io/arrays/array.h"
#include "settings/keys.h"

#include <cblas.h>
#include <math.h>

enum { SPARSITY, ORDER, RIDGE, LOGISTIC, UNIT_COLUMNS };

static const Option options[] = {
    [SPARSITY] = {"sparsity", 's', "S", "GraSP's sparsity; the theorem needs the constant of order 4 S"},
    [ORDER] = {"order", 'k', "K", "or the order itself"},
    [RIDGE] = {"ridge", 0, "0", "adds ridge |x|^2 / 2 to the cost"},
    [LOGISTIC] = {"logistic", 0, NULL,
                  "the logistic cost without an intercept, one sample a row (default: least squares)"},
    [UNIT_COLUMNS] = {"unit-columns", 0, NULL,
                      "first scale the columns to unit length, as grasp and cosamp do"},
    {0},
};

static uf_status read_numbers(const Arguments *arguments, int *order, double *ridge, uf_error *error) {
    const char *const *given = arguments->options;
    if (!given[SPARSITY] == !given[ORDER])
        return BAD_INPUT(error, "give either --sparsity S or --order K");
    Key count = *key_find("sparsity");
    count.name = options[given[ORDER] ? ORDER : SPARSITY].name;
    Value size = {0}, penalty = {.real = 0};
    uf_status status = key_parse(&count, given[ORDER] ? given[ORDER] : given[SPARSITY], &size, error);
    if (!status && given[RIDGE])
        status = key_parse(key_find("ridge"), given[RIDGE], &penalty, error);
    *order = given[ORDER] ? size.integer : 4 * size.integer;
    *ridge = penalty.real;
    return status;
}

static void scale_columns(double *a, int rows, int columns) {
    for (int j = 0; j < columns; j++) {
        double length = cblas_dnrm2(rows, a + j, columns);
        for (size_t i = 0; length > 0 && i < (size_t)rows; i++)
            a[i * columns + j] /= length;
    }
}

static void print_constant(const TheoryProblem *problem, int order, const StableHessian *mu) {
    printf("%s cost, %d x %d, ridge %g, order k = %d\n", problem->logistic ? "logistic" : "least-squares",
           problem->rows, problem->columns, problem->ridge, order);
    if (mu->exact)
        printf("stable Hessian constant mu(k): %.6g (exact, from every support)\n", mu->upper);
    else
        printf("stable Hessian constant mu(k): at least %.6g (lower bound, from %s)\n"
               "stable Hessian constant mu(k): at most %.6g (upper bound, proved)\n",
               mu->lower, problem->logistic ? "sampled supports at x = 0" : "sampled supports", mu->upper);
    if (!problem->logistic && problem->ridge == 0)
        printf("restricted isometry constant delta(k), once A is rescaled: at most %.6g\n", mu->isometry);
    printf("condition mu(k) < sqrt(2): %s\n", verdict_name(mu->verdict));
    if (mu->verdict == VERDICT_CERTIFIED && order >= 4)
        printf("up to sparsity %d: |x(i) - x*| <= %.6g^i |x*| + %.6g |g|\n", order / 4,
               theorem_error_bound(mu, 1, 1, 0), theorem_error_bound(mu, 0, 0, 1));
    else if (mu->verdict != VERDICT_CERTIFIED)
        puts("The condition is sufficient, not necessary: GraSP often succeeds without it.");
    puts(THEOREM_CAVEAT);
}

static uf_status analyse(const Arguments *arguments, uf_error *error) {
    TheoryProblem problem = {.logistic = arguments->options[LOGISTIC] != NULL};
    int order = 0;
    Array array = {0};
    Arena arena = {0};
    double *a = NULL;
    StableHessian mu;
    uf_status status = read_numbers(arguments, &order, &problem.ridge, error);
    if (!status &&
        !(status = array_open(&array, arguments->operands[0], (ArrayRequest){.kind = ARRAY_MATRIX}, error)))
        status = array_load(&array, AXIS_ROWS, &arena, &a, error);
    problem.a = a, problem.rows = (int)array.rows, problem.columns = (int)array.columns;
    if (!status && arguments->options[UNIT_COLUMNS])
        scale_columns(a, problem.rows, problem.columns);
    if (!status && !(status = stable_hessian(&problem, order, 1, &mu, error)))
        print_constant(&problem, order, &mu);
    array_close(&array);
    arena_free(&arena);
    return status;
}

const Command theory_command = {"theory", "MATRIX",
                                "Bound the stable Hessian constant, and test GraSP's condition.", options,
                                .run = analyse};
