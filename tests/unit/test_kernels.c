/* Every kernel set against plain loops in double precision, at sizes that fit no vector width. */
#include "base/random.h"
#include "kernels/kernels.h"

#include <criterion/criterion.h>
#include <math.h>

/* The 16-lane source built for any processor: AVX-512's logic is tested where it cannot run. */
extern const Kernels kernels_wide;

static Arena arena;
static uint64_t draws;

static void release(void) {
    arena_free(&arena);
}

TestSuite(kernels, .fini = release);

static const Kernels *kernel_set(int index) {
    return index == 0 ? &kernels_wide : kernels_available(index - 1);
}

static Matrix gaussian(int rows, int columns) {
    Matrix matrix = matrix_new(&arena, rows, columns);
    for (int i = 0; i < rows; i++)
        random_normal((Draw){.sample = draws++}, columns, matrix_row(matrix, i));
    return matrix;
}

/* Zeroes the small entries of a matrix and lists the rest. */
static Sparse sparsify(Matrix matrix) {
    Sparse sparse = sparse_new(&arena, matrix.rows, matrix.columns);
    for (int b = 0, count = 0; b < matrix.rows; sparse.start[++b] = count)
        for (int j = 0; j < matrix.columns; j++) {
            float *entry = &matrix_row(matrix, b)[j];
            if (fabsf(*entry) < 1)
                *entry = 0;
            else
                sparse.index[count] = j, sparse.value[count++] = *entry;
        }
    return sparse;
}

static double plain_dot(Matrix a, int row_a, Matrix b, int row_b) {
    double sum = 0;
    for (int i = 0; i < a.columns; i++)
        sum += (double)matrix_row(a, row_a)[i] * matrix_row(b, row_b)[i];
    return sum;
}

static void expect_product(Matrix out, Matrix base, double factor, Matrix in, Matrix weights) {
    double worst = 0;
    for (int b = 0; b < out.rows; b++)
        for (int j = 0; j < out.stride; j++) {
            double expected = j < out.columns ? factor * plain_dot(in, b, weights, j) : 0;
            double gap = fabs(matrix_row(out, b)[j] - expected - (base.data ? matrix_row(base, b)[j] : 0));
            worst = gap <= worst ? worst : gap;
        }
    cr_expect_leq(worst, 1e-6 * in.columns + 1e-6, "%d x %d x %d", in.rows, in.columns, out.columns);
}

static void expect_sampled(Sparse out, Matrix base, double factor, Matrix in, Matrix weights) {
    for (int b = 0; b < out.rows; b++)
        for (int e = out.start[b]; e < out.start[b + 1]; e++) {
            double expected =
                matrix_row(base, b)[out.index[e]] + factor * plain_dot(in, b, weights, out.index[e]);
            if (!(fabs(out.value[e] - expected) <= 1e-6 * in.columns + 1e-6))
                cr_assert_fail("sampled product %d x %d x %d", in.rows, in.columns, out.columns);
        }
}

static Matrix transpose(Matrix matrix) {
    Matrix transposed = matrix_new(&arena, matrix.columns, matrix.rows);
    matrix_transpose(matrix, transposed);
    return transposed;
}

/* g_x starts as x itself. */
static void check_backward(const Kernels *kernels, int rows, int inputs, int outputs) {
    Matrix x = gaussian(rows, inputs), g_v = gaussian(rows, outputs), weights = gaussian(inputs, outputs);
    Matrix before = gaussian(inputs, outputs), gradient = matrix_new(&arena, inputs, outputs);
    Sparse g_x = sparsify(x);
    matrix_scale(before, 1, gradient);
    kernels->product_backward(sparse_transpose(g_x, sparse_new(&arena, inputs, rows)), g_v, weights, gradient,
                              g_x);
    expect_product(gradient, before, 1, transpose(x), transpose(g_v));
    expect_sampled(g_x, x, 1, g_v, weights);
}

static void check_products(const Kernels *kernels, int rows, int inputs, int outputs) {
    Matrix in = gaussian(rows, inputs), weights = gaussian(outputs, inputs), out = gaussian(rows, outputs);
    kernels->dense_product(in, weights, 0.5F, out);
    expect_product(out, (Matrix){0}, 0.5, in, weights);
    cr_expect_float_eq(kernels->dot(in.data, weights.data, inputs), plain_dot(in, 0, weights, 0),
                       1e-6 * inputs);
    double sum = 0;
    for (int j = 0; j < inputs; j++)
        sum += in.data[j];
    cr_expect_float_eq(kernels->sum(in.data, inputs), sum, 1e-6 * inputs);

    Matrix before = gaussian(rows, outputs);
    Sparse sampled = sparsify(before);
    kernels->sampled_product(in, weights, -1, sampled);
    expect_sampled(sampled, before, -1, in, weights);

    Matrix transposed = transpose(weights);
    Sparse sparse = sparsify(in);
    kernels->sparse_product(sparse, transposed, -1, before, out);
    expect_product(out, before, -1, in, weights);

    kernels->sparse_product(sparse_transpose(sparse, sparse_new(&arena, inputs, rows)), out, 0.01F,
                            (Matrix){0}, transposed);
    expect_product(transposed, (Matrix){0}, 0.01, transpose(in), transpose(out));
    check_backward(kernels, rows, inputs, outputs);
}

Test(kernels, products_equal_plain_sums) {
    const int shapes[][3] = {{1, 1, 1},    {1, 250, 77},  {5, 17, 13},    {6, 3, 50},    {7, 30, 50},
                             {33, 257, 9}, {64, 65, 241}, {63, 531, 131}, {64, 250, 500}};
    for (int set = 0; kernel_set(set); set++)
        for (int i = 0; i < COUNT(shapes); i++)
            check_products(kernel_set(set), shapes[i][0], shapes[i][1], shapes[i][2]);
}

static int descending(const void *a, const void *b) {
    return (*(const float *)a < *(const float *)b) - (*(const float *)a > *(const float *)b);
}

static void check_shrink(const Kernels *kernels, const float *v, int n, Shrinkage rule) {
    float *size = ARENA_NEW(&arena, float, n + 1);
    for (int j = 0; j < n; j++)
        size[j] = fabsf(v[j]) * (rule.unit ? rule.unit[j] : 1);
    qsort(size, n, sizeof *size, descending);
    Sparse row = sparse_new(&arena, 1, n);
    Survivors out = {row.index, row.value, ARENA_NEW(&arena, float, sparse_capacity(1, n))};
    int count = kernels->shrink(v, n, rule, out), e = 0;
    bool same = true;
    for (int j = 0; j < n; j++) {
        float theta = rule.level * (rule.profile ? rule.profile[j] : 1);
        if (fabsf(v[j]) <= theta)
            continue;
        float slope = fabsf(v[j]) * (rule.unit ? rule.unit[j] : 1) > size[rule.spared] ? 0
                      : v[j] > 0                                                       ? -1
                                                                                       : 1;
        same = same && out.index[e] == j && out.slope[e] == slope && out.value[e] == v[j] + theta * slope;
        e++;
    }
    cr_expect(same && count == e, "%s: n = %d, %d spared", kernels->name, n, rule.spared);
}

Test(kernels, shrink_equals_selection_by_sorting_even_with_ties) {
    const int sizes[] = {1, 7, 16, 33, 500};
    for (int set = 0; kernel_set(set); set++)
        for (int variant = 0; variant < 16 * COUNT(sizes); variant++) {
            int n = sizes[variant / 16];
            float *v = gaussian(1, n).data, *scales = gaussian(1, n).data;
            for (int j = 0; j < n; j++) {
                v[j] = variant & 1 ? roundf(2 * v[j]) / 2 : v[j];
                scales[j] = scales[j] > 0 ? 2 : 0.5F;
            }
            Shrinkage rule = {variant & 2 ? 0.5F : 0, variant & 4 ? scales : NULL, 0,
                              variant & 8 ? scales : NULL};
            const int choices[] = {0, 1, n / 8, n / 2, n - 1, n};
            for (int i = 0; i < COUNT(choices); i++) {
                rule.spared = choices[i];
                check_shrink(kernel_set(set), v, n, rule);
            }
        }
}

Test(kernels, a_nan_survives_shrinkage) {
    for (int set = 0; kernel_set(set); set++) {
        float *v = gaussian(1, 21).data;
        v[20] = NAN;
        Sparse row = sparse_new(&arena, 1, 21);
        Survivors out = {row.index, row.value, ARENA_NEW(&arena, float, sparse_capacity(1, 21))};
        int count = kernel_set(set)->shrink(v, 21, (Shrinkage){.level = 0.1F, .spared = 3}, out);
        cr_expect(out.index[count - 1] == 20 && isnan(out.value[count - 1]));
    }
}

Test(kernels, adam_follows_its_recurrence) {
    enum { SIZE = 37 };
    for (int set = 0; kernel_set(set); set++) {
        Matrix before = gaussian(4, SIZE), after = matrix_new(&arena, 4, SIZE);
        for (int i = 0; i < SIZE; i++)
            matrix_row(before, 3)[i] = fabsf(matrix_row(before, 3)[i]);
        matrix_scale(before, 1, after);
        kernel_set(set)->adam((AdamStep){0.1F, 1e-3F, 0.9F, 0.99F}, SIZE, matrix_row(after, 0),
                              matrix_row(after, 1), matrix_row(after, 2), matrix_row(after, 3));
        for (int i = 0; i < SIZE; i++) {
            double gradient = matrix_row(before, 1)[i],
                   mean = 0.9 * matrix_row(before, 2)[i] + 0.1 * gradient;
            double square = 0.99 * matrix_row(before, 3)[i] + 0.01 * gradient * gradient;
            cr_expect_float_eq(after.data[i], before.data[i] - 0.1 * mean / (sqrt(square) + 1e-3), 1e-5);
            cr_expect_eq(matrix_row(after, 1)[i], 0);
            cr_expect_float_eq(matrix_row(after, 2)[i], mean, 1e-6);
            cr_expect_float_eq(matrix_row(after, 3)[i], square, 1e-6);
        }
    }
}

Test(kernels, denormals_are_flushed_until_the_mode_is_restored) {
    volatile float tiny = 1e-30F, product = 0;
    uint64_t mode = denormals_flush();
    product = tiny * 1e-10F;
    denormals_restore(mode);
    cr_expect_eq(product, 0);
    cr_expect_gt(tiny * 1e-10F, 0);
}
