/* Minimises a cost over the coordinates that x lists: by Newton's method, or without a Hessian by L-BFGS. */
#ifndef GREEDY_DESCENT_H
#define GREEDY_DESCENT_H

#include "greedy/point.h"

/* Scratch space for up to `capacity` coordinates. */
typedef struct Descent {
    int capacity;
    double *gradient, *direction, *origin, *origin_gradient; /* (capacity) */
    double *hessian, *factor;                                /* (capacity, capacity) */
    double *moves, *changes;                                 /* (memory, capacity): of x, of the gradient */
    int remembered;
} Descent;

Descent descent_new(Arena *arena, int capacity, bool with_hessian);

/* Returns the cost at the new x, never above that at the old. A full minimisation ends when the cost is
 * within about `tolerance`, relatively, of its minimum, or after a bounded number of steps. */
double descent_run(Descent *descent, const uf_cost *cost, uf_grasp_step step, double tolerance, uf_sparse *x);

#endif
