#include "classify/scores.h"

#include "base/error.h"
#include "classify/folds.h"
#include "greedy/glm.h"

#include <stdlib.h>

typedef struct Prediction {
    double margin;
    int fold;
    bool positive;
} Prediction;

static int compare_predictions(const void *first, const void *second) {
    const Prediction *a = first, *b = second;
    if (a->fold != b->fold)
        return a->fold - b->fold;
    return a->margin != b->margin ? (a->margin > b->margin) - (a->margin < b->margin)
                                  : a->positive - b->positive;
}

/* The share of (negative, positive) pairs within a fold that are in the right order; a tie counts half. */
static double area_under_curve(const Prediction *sorted, int count) {
    double right = 0, pairs = 0;
    for (int i = 0; i < count;) {
        double below[2] = {0};
        for (int fold = sorted[i].fold; i < count && sorted[i].fold == fold;) {
            double tied[2] = {0}, margin = sorted[i].margin;
            do
                tied[sorted[i++].positive]++;
            while (i < count && sorted[i].fold == fold && sorted[i].margin == margin);
            right += tied[true] * (below[false] + tied[false] / 2);
            below[false] += tied[false], below[true] += tied[true];
        }
        pairs += below[false] * below[true];
    }
    return pairs > 0 ? right / pairs : NAN;
}

uf_status scores_compute(const Truth *labels, const double *margins, ClassScores *scores, uf_error *error) {
    int count = labels->samples;
    Prediction *sorted = calloc(count, sizeof *sorted);
    if (!sorted)
        return OUT_OF_MEMORY(error);
    for (int i = 0; i < count; i++)
        sorted[i] = (Prediction){margins[i], labels->fold ? labels->fold[i] : 0, labels->positive[i]};
    qsort(sorted, count, sizeof *sorted, compare_predictions);
    double correct = 0, loss = 0;
    for (int i = 0; i < count; i++) {
        correct += (sorted[i].margin > 0) == sorted[i].positive;
        loss += logistic_loss(sorted[i].margin, sorted[i].positive);
    }
    *scores = (ClassScores){correct / count, area_under_curve(sorted, count), loss / count};
    free(sorted);
    return UF_OK;
}

/* Chooses as if fold `without` did not exist, or from all folds if it is -1. */
static int choose(const Candidate *candidates, int count, int without) {
    int chosen = 0;
    double lowest = INFINITY;
    for (int t = 0; t < count; t++) {
        const Candidate *next = &candidates[t], *best = &candidates[chosen];
        double loss = without < 0 ? next->cv_loss : next->inner_loss[without];
        bool simpler =
            next->sparsity != best->sparsity ? next->sparsity < best->sparsity : next->ridge > best->ridge;
        if (loss < lowest || (loss == lowest && simpler))
            chosen = t, lowest = loss;
    }
    return chosen;
}

int candidates_choose(const Candidate *candidates, int count) {
    return choose(candidates, count, -1);
}

uf_status candidates_assess(const Candidate *candidates, int count, const Truth *labels, ClassScores *scores,
                            uf_error *error) {
    double *margins = calloc(labels->samples, sizeof *margins);
    if (!margins)
        return OUT_OF_MEMORY(error);
    const Candidate *chosen[MAX_FOLDS] = {0};
    for (int i = 0; i < labels->samples; i++) {
        int fold = labels->fold[i];
        if (!chosen[fold])
            chosen[fold] = &candidates[choose(candidates, count, fold)];
        margins[i] = chosen[fold]->margins[i];
    }
    uf_status status = scores_compute(labels, margins, scores, error);
    free(margins);
    return status;
}
