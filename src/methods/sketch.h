/* The sketch of a LISTA network: three numbers a layer in place of its matrices. */
#ifndef METHODS_SKETCH_H
#define METHODS_SKETCH_H

#include "network/network.h"

/* For a coupled network, and for one with W1 and W2, where tying the matrices ties the step too. */
extern const Method coupled_sketch, free_sketch;

/* Writes layer k's W (n, m), without its step, and returns the step. */
float sketch_weights(const Network *sketch, const Analysis *analysis, int k, Matrix weights);
float sketch_threshold(const Network *sketch, int k);

/* A Method.adopt for any network that has the tensors of coupled.h. */
void sketch_adopt_coupled(Network *network, const Network *sketch, const Analysis *analysis);

#endif
