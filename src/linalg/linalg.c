#include "linalg/linalg.h"

#include "base/common.h"
#include "linalg/scalapack.h"

#include <math.h>
#include <string.h>

static const int ONE = 1, ZERO = 0, BLOCK = 64;
static const double UNIT = 1, NOTHING = 0;

/* Eigenvalues below this share of the largest are rounding. */
static const double RANK_TOLERANCE = 1e-12;

typedef struct Grid {
    Group group;
    int handle, context, rows, columns, row, column;
    Arena arena;
} Grid;

/* This rank's blocks of a matrix. */
typedef struct Blocks {
    Dense local;
    int descriptor[9];
} Blocks;

Dense dense_new(Arena *arena, int rows, int columns) {
    return (Dense){ARENA_NEW(arena, double, (size_t)rows *columns), rows, columns};
}

/* As square as the group's size allows. */
static Grid grid_open(Group group) {
    Grid grid = {.group = group, .handle = Csys2blacs_handle(group.comm), .rows = (int)sqrt(group.size)};
    while (group.size % grid.rows)
        grid.rows--;
    grid.context = grid.handle;
    Cblacs_gridinit(&grid.context, "Row", grid.rows, group.size / grid.rows);
    Cblacs_gridinfo(grid.context, &grid.rows, &grid.columns, &grid.row, &grid.column);
    return grid;
}

static void grid_close(Grid *grid) {
    Cblacs_gridexit(grid->context);
    Cfree_blacs_system_handle(grid->handle);
    arena_free(&grid->arena);
}

static Blocks blocks_new(Grid *grid, int rows, int columns) {
    int height = numroc_(&rows, &BLOCK, &grid->row, &ZERO, &grid->rows);
    int width = numroc_(&columns, &BLOCK, &grid->column, &ZERO, &grid->columns);
    return (Blocks){dense_new(&grid->arena, height, width),
                    {1, grid->context, rows, columns, BLOCK, BLOCK, 0, 0, MAX(height, 1)}};
}

static size_t global_index(int local, int process, int processes) {
    return (size_t)(local / BLOCK * processes + process) * BLOCK + local % BLOCK;
}

/* Takes this rank's blocks of `whole`, with column j multiplied by weights[j] if there are any. */
static void distribute(const Grid *grid, Dense whole, const double *weights, Blocks blocks) {
    double *entry = blocks.local.data;
    for (int j = 0; j < blocks.local.columns; j++) {
        size_t column = global_index(j, grid->column, grid->columns);
        for (int i = 0; i < blocks.local.rows; i++)
            *entry++ = (weights ? weights[column] : 1) *
                       whole.data[column * whole.rows + global_index(i, grid->row, grid->rows)];
    }
}

static void collect(const Grid *grid, Blocks blocks, Dense whole) {
    const double *entry = blocks.local.data;
    memset(whole.data, 0, sizeof(double) * whole.rows * whole.columns);
    for (int j = 0; j < blocks.local.columns; j++)
        for (int i = 0; i < blocks.local.rows; i++)
            whole.data[global_index(j, grid->column, grid->columns) * whole.rows +
                       global_index(i, grid->row, grid->rows)] = *entry++;
    group_sum(grid->group, whole.data, (size_t)whole.rows * whole.columns);
}

static void multiply(const char *transpose_a, const char *transpose_b, int inner, Blocks a, Blocks b,
                     Blocks out) {
    pdgemm_(transpose_a, transpose_b, &out.descriptor[2], &out.descriptor[3], &inner, &UNIT, a.local.data,
            &ONE, &ONE, a.descriptor, b.local.data, &ONE, &ONE, b.descriptor, &NOTHING, out.local.data, &ONE,
            &ONE, out.descriptor);
}

/* The eigenvalues ascend. With a workspace size of -1, it only reports the sizes that it needs. */
static int call_eigensolver(Blocks matrix, double *values, Blocks vectors, double *work, int work_size,
                            int *integers, int integer_count) {
    int info = 0, found = 0;
    pdsyevr_("V", "A", "L", &matrix.descriptor[2], matrix.local.data, &ONE, &ONE, matrix.descriptor, &NOTHING,
             &NOTHING, &ONE, &ONE, &found, &found, values, vectors.local.data, &ONE, &ONE, vectors.descriptor,
             work, &work_size, integers, &integer_count, &info, 1, 1, 1);
    return info;
}

static uf_status eigendecompose(Grid *grid, Blocks matrix, double *values, Blocks vectors, uf_error *error) {
    double work_size[8] = {0};
    int integer_count = 1;
    call_eigensolver(matrix, values, vectors, work_size, -1, &integer_count, -1);
    double *work = ARENA_NEW(&grid->arena, double, (size_t)work_size[0]);
    int *integers = ARENA_NEW(&grid->arena, int, integer_count);
    uf_status status = group_agree_on_memory(grid->group, &grid->arena, error);
    if (status)
        return status;
    int info = call_eigensolver(matrix, values, vectors, work, (int)work_size[0], integers, integer_count);
    status = info ? FAILED(error, "ScaLAPACK could not factorise the matrix (info = %d)", info) : UF_OK;
    return group_agree(grid->group, status, error);
}

static void reverse_columns(Dense matrix) {
    for (size_t left = 0, right = matrix.columns - 1; left < right; left++, right--)
        for (int i = 0; i < matrix.rows; i++) {
            double kept = matrix.data[left * matrix.rows + i];
            matrix.data[left * matrix.rows + i] = matrix.data[right * matrix.rows + i];
            matrix.data[right * matrix.rows + i] = kept;
        }
}

static uf_status factorise(Grid *grid, Dense a, Arena *arena, Svd *svd, uf_error *error) {
    bool wide = a.rows <= a.columns;
    int small = MIN(a.rows, a.columns), large = MAX(a.rows, a.columns);
    Blocks blocks = blocks_new(grid, a.rows, a.columns), gram = blocks_new(grid, small, small);
    Blocks vectors = blocks_new(grid, small, small), others = blocks_new(grid, large, small);
    double *inverse = ARENA_NEW(&grid->arena, double, small);
    *svd = (Svd){0, dense_new(arena, a.rows, small), dense_new(arena, a.columns, small),
                 ARENA_NEW(arena, double, small)};
    grid->arena.failed |= arena->failed;
    uf_status status = group_agree_on_memory(grid->group, &grid->arena, error);
    if (status)
        return status;

    distribute(grid, a, NULL, blocks);
    pdsyrk_("L", wide ? "N" : "T", &small, &large, &UNIT, blocks.local.data, &ONE, &ONE, blocks.descriptor,
            &NOTHING, gram.local.data, &ONE, &ONE, gram.descriptor);
    if ((status = eigendecompose(grid, gram, svd->singular, vectors, error)))
        return status;
    Dense near = wide ? svd->u : svd->v, far = wide ? svd->v : svd->u;
    collect(grid, vectors, near);
    reverse_columns(near);
    reverse_columns((Dense){svd->singular, 1, small});
    group_broadcast(grid->group, svd->singular, sizeof(double) * small);
    for (double least = RANK_TOLERANCE * svd->singular[0];
         svd->rank < small && svd->singular[svd->rank] > least; svd->rank++) {
        svd->singular[svd->rank] = sqrt(svd->singular[svd->rank]);
        inverse[svd->rank] = 1 / svd->singular[svd->rank];
    }

    distribute(grid, near, inverse, vectors); /* V = A^T U / S, or U = A V / S */
    multiply(wide ? "T" : "N", "N", small, blocks, vectors, others);
    collect(grid, others, far);
    svd->u.columns = svd->v.columns = svd->rank;
    return UF_OK;
}

uf_status linalg_svd(Group group, Dense a, Arena *arena, Svd *svd, uf_error *error) {
    Grid grid = grid_open(group);
    uf_status status = factorise(&grid, a, arena, svd, error);
    grid_close(&grid);
    return status;
}

uf_status linalg_compose(Group group, const Svd *svd, const double *weights, Dense out, uf_error *error) {
    Grid grid = grid_open(group);
    Blocks u = blocks_new(&grid, out.rows, svd->rank), v = blocks_new(&grid, out.columns, svd->rank);
    Blocks product = blocks_new(&grid, out.rows, out.columns);
    uf_status status = group_agree_on_memory(group, &grid.arena, error);
    if (!status) {
        distribute(&grid, svd->u, weights, u);
        distribute(&grid, svd->v, NULL, v);
        multiply("N", "T", svd->rank, u, v, product);
        collect(&grid, product, out);
    }
    grid_close(&grid);
    return status;
}
