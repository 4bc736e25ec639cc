/* The course of training: one entry for each validation, thinned evenly when there are too many. */
#ifndef TRAIN_HISTORY_H
#define TRAIN_HISTORY_H

#include "problem/problem.h"

enum { HISTORY_CAPACITY = 256 };

typedef struct HistoryEntry {
    int64_t step, depth;
    double train_error, train_energy, validation_error; /* means over the samples */
} HistoryEntry;

/* One allocation without pointers, so that a checkpoint can copy it. */
typedef struct History {
    int count, layers;
    int64_t offered, stride;
    HistoryEntry entries[HISTORY_CAPACITY];
    float thresholds[]; /* (entry, layer) */
} History;

size_t history_bytes(int layers);
History *history_new(Arena *arena, int layers);
void history_add(History *history, HistoryEntry entry, const Network *network);
void history_export(const History *history, const Problem *problem, Record *record);

#endif
