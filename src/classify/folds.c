#include "classify/folds.h"

#include "base/common.h"
#include "base/error.h"
#include "base/random.h"

#include <stdlib.h>

static int class_size(const Dataset *data, bool positive) {
    int size = 0;
    for (int i = 0; i < data->samples; i++)
        size += data->positive[i] == positive;
    return size;
}

int folds_default(const Dataset *data) {
    int rarer = MIN(class_size(data, false), class_size(data, true));
    return MAX(MIN_FOLDS, MIN(USUAL_FOLDS, rarer));
}

static uf_status check_classes(const Dataset *data, int count, uf_error *error) {
    if (count < MIN_FOLDS || count > MAX_FOLDS)
        return BAD_INPUT(error, "folds is %d, and must be between %d and %d", count, MIN_FOLDS, MAX_FOLDS);
    bool rarer = class_size(data, true) <= class_size(data, false);
    int size = class_size(data, rarer);
    const char *name = data->class_names[rarer] ? data->class_names[rarer] : rarer ? "positive" : "negative";
    if (size == 0)
        return BAD_INPUT(error, "all %d samples are of one class; classification needs two", data->samples);
    if (size < MIN_FOLDS)
        return BAD_INPUT(error, "class '%s' has only %d of the samples; cross-validation needs at least %d",
                         name, size, MIN_FOLDS);
    if (size < count)
        return BAD_INPUT(error, "class '%s' has only %d samples, too few for %d folds; set folds to %d", name,
                         size, count, size);
    return UF_OK;
}

/* By values and then by class. The order survives a change of units. */
static int compare_samples(const void *first, const void *second, void *context) {
    const Dataset *data = context;
    int a = *(const int *)first, b = *(const int *)second, order = dataset_compare(data, a, b);
    return order ? order : data->positive[a] - data->positive[b];
}

typedef struct Dealer {
    int *sorted, *members, *group_start, *shuffle; /* (samples), and one more */
    int filled[MAX_FOLDS];
} Dealer;

/* Lists a class in `members` and cuts it into groups of equal samples. Returns how many. */
static int group_class(Dealer *dealer, const Dataset *data, bool positive, int folds) {
    int size = 0, groups = 0;
    for (int i = 0; i < data->samples; i++) {
        int sample = dealer->sorted[i];
        if (data->positive[sample] != positive)
            continue;
        if (size == 0 || dataset_compare(data, dealer->members[size - 1], sample) != 0)
            dealer->group_start[groups++] = size;
        dealer->members[size++] = sample;
    }
    if (groups < folds)
        for (groups = 0; groups < size; groups++)
            dealer->group_start[groups] = groups;
    dealer->group_start[groups] = size;
    return groups;
}

/* Each group, in random order, goes to the fold with the fewest of its class, and then the fewest of all. */
static void deal_class(Dealer *dealer, const Dataset *data, bool positive, Draw draw, Folds *folds) {
    int groups = group_class(dealer, data, positive, folds->count), held[MAX_FOLDS] = {0};
    random_permutation(draw, groups, dealer->shuffle);
    for (int g = 0; g < groups; g++) {
        int to = 0, group = dealer->shuffle[g];
        for (int f = 1; f < folds->count; f++)
            if (held[f] < held[to] || (held[f] == held[to] && dealer->filled[f] < dealer->filled[to]))
                to = f;
        for (int k = dealer->group_start[group]; k < dealer->group_start[group + 1]; k++) {
            folds->fold[dealer->members[k]] = to;
            held[to]++, dealer->filled[to]++;
        }
    }
}

static void deal(Dealer *dealer, const Dataset *data, uint32_t seed, Folds *folds) {
    for (int i = 0; i < data->samples; i++)
        dealer->sorted[i] = i;
    Dataset view = *data;
    qsort_r(dealer->sorted, data->samples, sizeof *dealer->sorted, compare_samples, &view);
    /* The first sample's class goes first, so that it does not matter which is called positive. */
    bool first = data->positive[dealer->sorted[0]];
    for (uint32_t part = 0; part < 2; part++)
        deal_class(dealer, data, first ^ part, (Draw){.seed = seed, .purpose = PURPOSE_FOLDS, .part = part},
                   folds);
    int placed = 0;
    for (int f = 0; f < folds->count; f++) {
        for (int i = 0; i < data->samples; i++)
            if (folds->fold[dealer->sorted[i]] == f)
                folds->order[placed++] = dealer->sorted[i];
        folds->start[f + 1] = placed;
    }
}

uf_status folds_make(Arena *arena, const Dataset *data, int count, uint32_t seed, Folds *folds,
                     uf_error *error) {
    uf_status status = check_classes(data, count, error);
    if (status != UF_OK)
        return status;
    size_t samples = data->samples;
    *folds = (Folds){.count = count,
                     .samples = data->samples,
                     .fold = ARENA_NEW(arena, int, samples),
                     .order = ARENA_NEW(arena, int, samples)};
    Dealer dealer = {.sorted = ARENA_NEW(arena, int, samples),
                     .members = ARENA_NEW(arena, int, samples),
                     .group_start = ARENA_NEW(arena, int, samples + 1),
                     .shuffle = ARENA_NEW(arena, int, samples)};
    if (arena->failed)
        return OUT_OF_MEMORY(error);
    deal(&dealer, data, seed, folds);
    return UF_OK;
}
