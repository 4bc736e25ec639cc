/* Learned VAMP (Borgerding, Schniter and Rangan, 2017), with A = U S V^T. A layer takes an estimate u with
 * error variance tau through two steps, each of which removes its own input's share from its output:
 *   linear:   d = S / (S^2 + noise / tau),  a = sum(d S) / n,  z = u + V d (U^T y - S V^T u) / a,  t = tau (1
 * / a - 1) denoise:  x = E[entry | z, t],  b = mean(Var[entry | z, t]) / t,  u = (x - b z) / (1 - b),  tau =
 * t b / (1 - b) Each layer learns the noise variance and a Bernoulli-Gaussian prior: the odds of a non-zero,
 * and its variance. */
#include "base/elementary.h"
#include "network/layer.h"

enum { ODDS, VARIANCE, NOISE, LEFT, SINGULAR, RIGHT, RIGHT_TRANSPOSED };
enum { U, Z, POSTERIOR, MISFIT, NUMBERS, ROTATED_Y, G_U, G_TAU, WIDE, NARROW, SPARE };

static const TensorSpec tensors[] = {
    [ODDS] = {"odds", .role = ROLE_SCALAR},
    [VARIANCE] = {"variance", .role = ROLE_SCALAR},
    [NOISE] = {"noise", .role = ROLE_SCALAR},
    [LEFT] = {"U", ROLE_FIXED, AXIS_RANK, AXIS_M, .shared = true, .transposed = true},
    [SINGULAR] = {"S", ROLE_FIXED, AXIS_ONE, AXIS_RANK, .shared = true},
    [RIGHT] = {"V", ROLE_FIXED, AXIS_N, AXIS_RANK, .shared = true},
    [RIGHT_TRANSPOSED] = {"V^T", ROLE_DERIVED, AXIS_RANK, AXIS_N, .shared = true},
    {0},
};

static const BufferSpec buffers[] = {
    [U] = {LIFETIME_LAYER, AXIS_N}, /* the layer's output */
    [Z] = {LIFETIME_LAYER, AXIS_N},
    [POSTERIOR] = {LIFETIME_LAYER, AXIS_N}, /* the probability of a non-zero */
    [MISFIT] = {LIFETIME_LAYER, AXIS_RANK}, /* U^T y - S V^T u */
    [NUMBERS] = {LIFETIME_LAYER, AXIS_ONE}, /* a row has room for a Numbers */
    [ROTATED_Y] = {LIFETIME_PASS, AXIS_RANK},
    [G_U] = {LIFETIME_PASS, AXIS_N}, /* what the next layer passes back */
    [G_TAU] = {LIFETIME_PASS, AXIS_ONE},
    [WIDE] = {LIFETIME_CALL, AXIS_N},
    [NARROW] = {LIFETIME_CALL, AXIS_RANK},
    [SPARE] = {LIFETIME_CALL, AXIS_N},
    {0},
};

/* Without these a tall or noiseless problem divides by zero. */
static const float LEAST_VARIANCE = 1e-13F, LEAST_B = 1e-6F, MOST_B = 0.95F;

/* One sample's scalars in one layer. */
typedef struct Numbers {
    float tau, a, t, b, next_tau;
} Numbers;

/* The posterior's constants: logit = offset + sharpness z^2, and the mean of a non-zero is shrinkage z. */
typedef struct Denoiser {
    float offset, sharpness, shrinkage, t;
} Denoiser;

static Numbers *numbers_at(const Layer *layer, int k, int b) {
    return (Numbers *)matrix_row(layer_buffer_at(layer, NUMBERS, k), b);
}

static float *row_of(const Layer *layer, int buffer, int b) {
    return matrix_row(layer_buffer(layer, buffer), b);
}

/* The prior and the noise start from the training samples' moments. A non-zero has unit variance. */
static void start(Network *network, const Analysis *analysis) {
    double density = fmin(analysis->energy, 0.9);
    for (int k = 0; k < network->layers; k++) {
        network_fill(network, ODDS, k, density / (1 - density));
        network_fill(network, VARIANCE, k, analysis->energy / density);
        network_fill(network, NOISE, k, fmax(analysis->noise * analysis->noise, LEAST_VARIANCE));
    }
    matrix_scale(analysis->left, 1 / analysis->gain, network_matrix(network, LEFT, 0));
    matrix_unpack(analysis->singular, network_matrix(network, SINGULAR, 0));
    matrix_scale(analysis->right, 1, network_matrix(network, RIGHT, 0));
}

static void derive(Network *network) {
    matrix_transpose(network_matrix(network, RIGHT, 0), network_matrix(network, RIGHT_TRANSPOSED, 0));
}

/* f = 1 / (S^2 + ridge) */
WIDE_LOOPS static void fill_filter(const float *s, float ridge, int rank, float *restrict f) {
    for (int i = 0; i < rank; i++)
        f[i] = 1 / (s[i] * s[i] + ridge);
}

/* Sets a and t, and turns V^T u in `w` into the misfit and the step d misfit / a. */
static void linear_row(const Layer *layer, int b, Numbers *numbers, float *restrict w) {
    const float *s = layer_matrix(layer, SINGULAR).data, *y = row_of(layer, ROTATED_Y, b);
    float *restrict misfit = row_of(layer, MISFIT, b), *restrict f = row_of(layer, SPARE, 0);
    int rank = layer->network->rank, n = layer->network->settings.n;
    float ridge = layer_scalar(layer, NOISE) / numbers->tau;
    fill_filter(s, ridge, rank, f);
    float unseen = ((float)(n - rank) + ridge * layer->kernels->sum(f, rank)) /
                   (float)n; /* 1 - a, without cancellation */
    for (int i = 0; i < rank; i++)
        f[i] *= s[i];
    numbers->a = layer->kernels->dot(f, s, rank) / (float)n;
    numbers->t = fmaxf(numbers->tau * unseen / numbers->a, LEAST_VARIANCE);
    for (int i = 0; i < rank; i++) {
        misfit[i] = y[i] - s[i] * w[i];
        w[i] = f[i] * misfit[i] * (1 / numbers->a);
    }
}

static Denoiser denoiser_at(const Layer *layer, float t) {
    float variance = layer_scalar(layer, VARIANCE), shrinkage = variance / (variance + t);
    return (Denoiser){logf(layer_scalar(layer, ODDS) * sqrtf(t / (variance + t))), shrinkage / (2 * t),
                      shrinkage, t};
}

/* The variance is a sum of positive terms: as a difference of moments it would cost 20 dB without noise. */
WIDE_LOOPS static void denoise(Denoiser rule, const float *z, int n, float *restrict posterior,
                               float *restrict x, float *restrict variance) {
    for (int j = 0; j < n; j++) {
        float against = exponential(-(rule.offset + rule.sharpness * z[j] * z[j]));
        float p = 1 / (1 + against), mean = rule.shrinkage * z[j];
        posterior[j] = p;
        x[j] = p * mean;
        variance[j] = p * (rule.shrinkage * rule.t + against * p * mean * mean);
    }
}

static void forward(const Layer *layer) {
    int k = layer->k, n = layer->network->settings.n;
    Matrix w = layer_buffer(layer, NARROW), z = layer_buffer(layer, Z), x = layer_buffer(layer, WIDE);
    if (k == 0) {
        layer->kernels->dense_product(layer->y, layer_matrix(layer, LEFT), 1, layer_buffer(layer, ROTATED_Y));
        matrix_clear(w);
        matrix_clear(layer_buffer(layer, G_U));
        matrix_clear(layer_buffer(layer, G_TAU));
    } else {
        layer->kernels->dense_product(layer_buffer_at(layer, U, k - 1), layer_matrix(layer, RIGHT_TRANSPOSED),
                                      1, w);
    }
    float odds = layer_scalar(layer, ODDS),
          prior_variance = layer_scalar(layer, VARIANCE) * odds / (1 + odds);
    for (int b = 0; b < layer->rows; b++) {
        Numbers *numbers = numbers_at(layer, k, b);
        numbers->tau = k == 0 ? prior_variance : numbers_at(layer, k - 1, b)->next_tau;
        linear_row(layer, b, numbers, matrix_row(w, b));
    }
    layer->kernels->dense_product(w, layer_matrix(layer, RIGHT), 1, z);
    for (int b = 0; b < layer->rows; b++) {
        Numbers *numbers = numbers_at(layer, k, b);
        float *variance = row_of(layer, SPARE, 0);
        if (k > 0)
            row_add(matrix_row(layer_buffer_at(layer, U, k - 1), b), 1, n, matrix_row(z, b));
        denoise(denoiser_at(layer, numbers->t), matrix_row(z, b), n, row_of(layer, POSTERIOR, b),
                matrix_row(x, b), variance);
        float slope = numbers->b =
            fminf(fmaxf(layer->kernels->sum(variance, n) / ((float)n * numbers->t), LEAST_B), MOST_B);
        numbers->next_tau = fmaxf(numbers->t * slope / (1 - slope), LEAST_VARIANCE);
        matrix_scale(matrix_slice(x, b, 1), 1 / (1 - slope), matrix_slice(layer_buffer(layer, U), b, 1));
        row_add(matrix_row(z, b), -slope / (1 - slope), n, row_of(layer, U, b));
    }
    layer_emit(layer, x);
}

/* Turns g_x into the gradient at the mean of a non-zero, and fills that at the logit. */
WIDE_LOOPS static void denoise_backward(Denoiser rule, const float *z, const float *posterior,
                                        float g_variance, int n, float *restrict g_x,
                                        float *restrict g_logit) {
    for (int j = 0; j < n; j++) {
        float p = posterior[j], q = 1 - p, mean = rule.shrinkage * z[j];
        float g_p = g_x[j] * mean + g_variance * (rule.shrinkage * rule.t + (q - p) * mean * mean);
        g_logit[j] = g_p * p * q;
        g_x[j] = p * (g_x[j] + 2 * g_variance * q * mean);
    }
}

/* Turns g_u, the gradient at this layer's u, into g_z, and returns g_t. */
static float denoise_row_backward(const Layer *layer, int b, float *g_x, float *restrict g_u) {
    const Numbers *numbers = numbers_at(layer, layer->k, b);
    float (*dot)(const float *, const float *, int) = layer->kernels->dot;
    const float *z = row_of(layer, Z, b), *posterior = row_of(layer, POSTERIOR, b);
    float *restrict g_logit = row_of(layer, SPARE, 0), t = numbers->t, slope = numbers->b, rest = 1 - slope;
    int n = layer->network->settings.n;
    Denoiser rule = denoiser_at(layer, t);

    float g_tau = numbers->next_tau > LEAST_VARIANCE ? *row_of(layer, G_TAU, b) : 0;
    float g_b = (dot(g_u, row_of(layer, U, b), n) - dot(g_u, z, n) + g_tau * t / rest) / rest;
    float g_variance = slope > LEAST_B && slope < MOST_B ? g_b / ((float)n * t) : 0;
    row_add(g_u, 1 / rest, n, g_x);
    denoise_backward(rule, z, posterior, g_variance, n, g_x, g_logit);

    float g_offset = layer->kernels->sum(g_logit, n), nonzeros = layer->kernels->sum(posterior, n);
    for (int j = 0; j < n; j++) {
        g_logit[j] *= z[j];
        g_u[j] = -slope / rest * g_u[j] + rule.shrinkage * g_x[j] + 2 * rule.sharpness * g_logit[j];
    }
    float g_sharpness = dot(g_logit, z, n), total = layer_scalar(layer, VARIANCE) + t;
    float g_shrinkage = dot(g_x, z, n) + g_variance * t * nonzeros + g_sharpness / (2 * t);
    *layer_scalar_gradient(layer, ODDS) += g_offset / layer_scalar(layer, ODDS);
    *layer_scalar_gradient(layer, VARIANCE) += (g_shrinkage * t / total - g_offset / 2) / total;
    return g_tau * slope / rest + g_variance * (rule.shrinkage * nonzeros - (float)n * slope) -
           g_sharpness * rule.sharpness / t + rule.shrinkage * (g_offset / (2 * t) - g_shrinkage / total);
}

/* Turns the gradient at the step, V^T g_z, into that at V^T u, and returns g_tau. */
static float linear_row_backward(const Layer *layer, int b, float g_t, float *restrict g_w) {
    const Numbers *numbers = numbers_at(layer, layer->k, b);
    const float *s = layer_matrix(layer, SINGULAR).data, *misfit = row_of(layer, MISFIT, b);
    float *restrict f = row_of(layer, SPARE, 0), *restrict d = row_of(layer, WIDE, 0);
    float a = numbers->a, tau = numbers->tau, ridge = layer_scalar(layer, NOISE) / tau;
    int rank = layer->network->rank;
    fill_filter(s, ridge, rank, f);
    for (int i = 0; i < rank; i++) {
        d[i] = s[i] * f[i];
        f[i] *= misfit[i];
        g_w[i] *= d[i] * (1 / a); /* g_misfit */
    }
    g_t = numbers->t > LEAST_VARIANCE ? g_t : 0;
    float g_a = -layer->kernels->dot(g_w, misfit, rank) / a - g_t * tau / (a * a);
    float g_ridge = -layer->kernels->dot(g_w, f, rank) -
                    g_a * layer->kernels->dot(d, d, rank) / (float)layer->network->settings.n;
    for (int i = 0; i < rank; i++)
        g_w[i] *= -s[i];
    *layer_scalar_gradient(layer, NOISE) += g_ridge / tau;
    return (g_t * numbers->t - g_ridge * ridge) / tau;
}

static void backward(const Layer *layer) {
    Matrix g_u = layer_buffer(layer, G_U), wide = layer_buffer(layer, WIDE),
           g_w = layer_buffer(layer, NARROW);
    float g_t[TILE_ROWS], g_prior_variance = 0;
    sparse_expand(activation_gradient(layer->out), wide);
    for (int b = 0; b < layer->rows; b++)
        g_t[b] = denoise_row_backward(layer, b, matrix_row(wide, b), matrix_row(g_u, b));
    layer->kernels->dense_product(g_u, layer_matrix(layer, RIGHT_TRANSPOSED), 1, g_w);
    for (int b = 0; b < layer->rows; b++) {
        *row_of(layer, G_TAU, b) = linear_row_backward(layer, b, g_t[b], matrix_row(g_w, b));
        g_prior_variance += *row_of(layer, G_TAU, b);
    }
    if (layer->k > 0) {
        layer->kernels->dense_product(g_w, layer_matrix(layer, RIGHT), 1, wide);
        row_add(wide.data, 1, (int)matrix_floats(wide), g_u.data);
    } else {
        float odds = layer_scalar(layer, ODDS), g_density = g_prior_variance * layer_scalar(layer, VARIANCE);
        *layer_scalar_gradient(layer, VARIANCE) += g_prior_variance * odds / (1 + odds);
        *layer_scalar_gradient(layer, ODDS) += g_density / ((1 + odds) * (1 + odds));
    }
}

const Method lvamp_method = {
    .name = "lvamp",
    .summary = "Learned vector AMP with a Bernoulli-Gaussian prior.",
    .revision = 1,
    .keys = PROBLEM_KEYS TRAINING_KEYS "layers",
    .fast_defaults = "steps=250 learning_rate=0.01",
    .tensors = tensors,
    .buffers = buffers,
    .start = start,
    .derive = derive,
    .forward = forward,
    .backward = backward,
};
