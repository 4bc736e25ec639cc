/* Products with a sparse batch. Each multiply-add needs a load from the weights, so the speed is that of the
 * cache they come from. Both products therefore cut the weights into patches that fit L1, and let a whole
 * tile of samples pick its rows from one patch before they go on to the next. */
#include "kernels/isa/vector.h"

enum {
    PANEL_VECTORS = 8, /* a patch's width, which a sample holds in registers */
    PATCH_ROWS = (32 << 10) / (PANEL_VECTORS * LANES * sizeof(float)),
    LEAST_ENTRIES = 6, /* of a sample in a patch; with fewer, the loops cost more than L2 does */
};

/* A band of the weights' rows, and for each sample b its entries first[b] .. end[b] that select from it. */
typedef struct Band {
    const int *first, *end;
    const float *ahead; /* the next band, to be prefetched; or NULL */
} Band;

/* A product in progress. */
typedef struct Product {
    Sparse sparse;
    Matrix weights;
    Matrix base, dense; /* sparse_product's base and result; sampled_product has only a dense input */
    float factor;
} Product;

TILE void combine_rows(Product product, Band band, int column, int b, const int vectors) {
    const float *panel = product.weights.data + column;
    Vector sum[PANEL_VECTORS] = {0};
    for (int e = band.first[b], end = band.end[b]; e < end; e++) {
        const float *row = panel + (size_t)product.sparse.index[e] * product.weights.stride;
        UNROLL
        for (int v = 0; v < vectors; v++)
            sum[v] += product.sparse.value[e] * load(row + v * LANES);
    }
    float *out = matrix_row(product.dense, b) + column;
    if (product.base.data) {
        UNROLL
        for (int v = 0; v < vectors; v++)
            store(out + v * LANES,
                  load(matrix_row(product.base, b) + column + v * LANES) + product.factor * sum[v]);
    } else {
        UNROLL
        for (int v = 0; v < vectors; v++)
            store(out + v * LANES, product.factor * sum[v]);
    }
}

TILE void dot_rows(Product product, Band band, int column, int b, const int vectors) {
    const float *panel = product.weights.data + column;
    Vector in[PANEL_VECTORS];
    UNROLL
    for (int v = 0; v < vectors; v++)
        in[v] = load(matrix_row(product.dense, b) + column + v * LANES);
    for (int e = band.first[b], end = band.end[b]; e < end; e += 4) {
        Vector sums[4] = {0};
        UNROLL
        for (int q = 0; q < 4; q++) {
            const float *row =
                panel + (size_t)product.sparse.index[MIN(e + q, end - 1)] * product.weights.stride;
            UNROLL
            for (int v = 0; v < vectors; v++)
                sums[q] += in[v] * load(row + v * LANES);
        }
        QuadMask inside = (QuadMask){0, 1, 2, 3} < end - e;
        *(Quad *)(product.sparse.value + e) +=
            (Quad)((QuadMask)(product.factor * four_totals(sums)) & inside);
    }
}

TILE void run_patch(Product product, Band band, int column, const int vectors, const bool sampled) {
    const float *ahead = band.ahead ? band.ahead + (size_t)column * PATCH_ROWS : NULL;
    for (int b = 0; b < product.sparse.rows; b++) {
        if (ahead) {
            UNROLL
            for (int line = 0; line < vectors * LANES * PATCH_ROWS / TILE_ROWS / ROW_ALIGNMENT;
                 line++, ahead += ROW_ALIGNMENT)
                __builtin_prefetch(ahead, 0, 2);
        }
        if (sampled)
            dot_rows(product, band, column, b, vectors);
        else
            combine_rows(product, band, column, b, vectors);
    }
}

TILE void run_band(Product product, Band band, const bool sampled) {
    int column = 0, width = round_up(product.weights.columns, LANES);
    for (; column + PANEL_VECTORS * LANES <= width; column += PANEL_VECTORS * LANES)
        run_patch(product, band, column, PANEL_VECTORS, sampled);
    UNROLL
    for (int vectors = PANEL_VECTORS / 2; vectors > 0; vectors /= 2)
        if (column + vectors * LANES <= width) {
            run_patch(product, band, column, vectors, sampled);
            column += vectors * LANES;
        }
}

/* The first entry from `first` on whose column is not below the limit. Counting vectorises; searching would
 * not. */
static int find_end(const int *index, int first, int end, int limit) {
    int below = 0;
    for (int e = first; e < end; e++)
        below += index[e] < limit;
    return first + below;
}

TILE void run_product(Product product, const bool sampled) {
    Sparse sparse = product.sparse;
    int bands = (product.weights.rows + PATCH_ROWS - 1) / PATCH_ROWS, edges[2][TILE_ROWS];
    if (sparse.rows > TILE_ROWS || sparse.rows < TILE_ROWS / 4 ||
        sparse_count(sparse) < LEAST_ENTRIES * sparse.rows * bands)
        bands = 1;
    Band band = {.first = sparse.start};
    for (int i = 0; i < bands; i++) {
        int limit = (int)((int64_t)product.weights.rows * (i + 1) / bands);
        for (int b = 0; i < bands - 1 && b < sparse.rows; b++)
            edges[i % 2][b] = find_end(sparse.index, band.first[b], sparse.start[b + 1], limit);
        band.end = i < bands - 1 ? edges[i % 2] : sparse.start + 1;
        band.ahead = i < bands - 1 ? matrix_row(product.weights, limit) : NULL;
        run_band(product, band, sampled);
        product.base = product.dense;
        band.first = band.end;
    }
}

void KERNEL(sparse_product)(Sparse in, Matrix weights, float factor, Matrix base, Matrix out) {
    run_product((Product){in, weights, base, out, factor}, false);
}

void KERNEL(sampled_product)(Matrix in, Matrix weights, float factor, Sparse out) {
    run_product((Product){.sparse = out, .weights = weights, .dense = in, .factor = factor}, true);
}
