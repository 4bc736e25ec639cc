/* The coupled layer, x = shrink(x + gamma W (y - A x), theta), and the parts of it that other methods share.
 * A method that uses them lists these tensors and buffers first. */
#ifndef METHODS_COUPLED_H
#define METHODS_COUPLED_H

#include "network/layer.h"

enum { THETA, GAMMA, W, COUPLED_TENSOR_COUNT };
enum { RESIDUAL, UPDATE, PULLED, COUPLED_BUFFER_COUNT };

#define THETA_TENSOR [THETA] = {"theta", ROLE_THRESHOLD, .units = UNITS_X}
#define W_TENSOR(role) [W] = {"W", role, AXIS_N, AXIS_M, UNITS_X_PER_Y, .tieable = true}
#define COUPLED_BUFFERS                                                        \
    [RESIDUAL] = {LIFETIME_LAYER, AXIS_M}, [UPDATE] = {LIFETIME_CALL, AXIS_N}, \
    [PULLED] = {LIFETIME_CALL, AXIS_M}

extern const BufferSpec coupled_buffers[];

void coupled_forward(const Layer *layer);
void coupled_backward(const Layer *layer);

/* Returns v = x + gamma W r, for the r in RESIDUAL. */
Matrix coupled_update(const Layer *layer);

/* Adds to the gradients of gamma, W and x, and returns W^T g_v, which is g_r / gamma. */
Matrix coupled_update_backward(const Layer *layer, Sparse g_v);

/* g_x += factor A^T g_u, for u = A x. */
void coupled_measure_backward(const Layer *layer, Matrix g_u, float factor);

/* The ISTA start: W = A^T / L, gamma = 1, theta = lambda lambda_decay^k / L. */
void coupled_start_ista(Network *network, const Analysis *analysis);

/* The analytic start: W = Wa, gamma = 1, and falling thresholds. */
void coupled_start_analytic(Network *network, const Analysis *analysis);

/* Falls geometrically from the size of the first update's clutter to that of the noise. */
float falling_threshold(const Network *network, const Analysis *analysis, int k);

#endif
