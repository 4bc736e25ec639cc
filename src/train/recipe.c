#include "train/recipe.h"

#include "base/text.h"
#include "methods/sketch.h"

#include <limits.h>
#include <math.h>

static bool end_to_end_stage(const Network *network, Course course, Stage *stage) {
    const Settings *settings = &network->settings;
    *stage = (Stage){.depth = network->layers,
                     .steps = settings->steps,
                     .validate_every = MAX(settings->steps / 25, 50),
                     .scalar_rate = settings->learning_rate,
                     .matrix_rate = settings->learning_rate};
    return course.stages == 0;
}

/* For each new layer: its own parameters, then all so far at a fifth and at a fiftieth of the rate. */
static bool layerwise_stage(const Network *network, Course course, Stage *stage) {
    static const float rates[] = {1, 0.2F, 0.02F};
    const Settings *settings = &network->settings;
    int layer = course.stages / COUNT(rates), phase = course.stages % COUNT(rates);
    int stages_left = COUNT(rates) * network->layers - course.stages;
    if (stages_left == 0)
        return false;
    float rate = settings->learning_rate * rates[phase];
    *stage = (Stage){.first_layer = phase == 0 ? layer : 0,
                     .depth = layer + 1,
                     .steps = settings->steps == UNSET ? INT_MAX
                                                       : (int)(settings->steps - course.steps) / stages_left,
                     .patience = settings->patience,
                     .validate_every = MIN(settings->patience, 100),
                     .scalar_rate = rate,
                     .matrix_rate = rate};
    return true;
}

/* How many times slower than the scalars the matrices move, relative to their entries. Free layers need far
 * smaller steps: an error in W2 multiplies x, where one in a coupled W multiplies only the residual. */
static float matrix_slowness(const Network *network, bool recorded) {
    if (!recorded)
        return 20;
    return network->method->sketch == &free_sketch ? 200 : 5;
}

/* The scalars first, then the matrices. Synthetic signals seldom have anything to teach those, so a short
 * probe at a low rate must first help on validation. Recorded signals need no probe, which
 * would be too short to find their structure. */
static bool fast_stage(const Network *network, Course course, Stage *stage) {
    enum { SCALARS, PROBE, MATRICES };
    const int usual_scalar_steps = 1200, probe_steps = 60;
    const double worthwhile_db = 0.1;
    const Settings *settings = &network->settings;
    int left = (int)(settings->steps - course.steps);
    bool has_matrices = network->learned_end > network->scalars_end;
    bool has_more = has_matrices || settings->thresholds == THRESHOLDS_PER_COORDINATE;
    bool recorded = settings->files[SET_TRAINING].signals != NULL;
    float rate = settings->learning_rate, entry_size = 1 / sqrtf((float)network->rank);
    *stage = (Stage){.depth = network->layers, .logarithmic = true, .keep_best = true};
    switch (course.stages + (recorded && course.stages >= PROBE)) {
    case SCALARS:
        stage->sketch = network->method->sketch != NULL;
        stage->steps = MAX((int)(0.3 * left), MIN(has_more ? left - left / 10 : left, usual_scalar_steps));
        stage->validate_every = MAX(stage->steps / 12, 10);
        stage->scalar_rate = rate;
        return true;
    case PROBE:
        stage->steps = stage->validate_every = MIN(left, probe_steps);
        stage->scalar_rate = rate / 60;
        stage->matrix_rate = has_matrices ? rate * entry_size / 120 : 0;
        return has_more && left > 0;
    case MATRICES:
        stage->steps = left;
        stage->validate_every = MAX(left / 40, 10);
        stage->patience = MAX(left / 4, 1);
        stage->scalar_rate = rate / 20;
        stage->matrix_rate = has_matrices ? rate * entry_size / matrix_slowness(network, recorded) : 0;
        return (recorded ? has_more : course.gain_db > worthwhile_db) && left > 0;
    default: return false;
    }
}

const Recipe recipes[] = {
    {.name = "fast",
     .summary = "A few numbers a layer first, then the matrices if validation shows that they help.",
     .revision = 1,
     .defaults = "steps=4000 learning_rate=0.06",
     .ignores = "patience coupling_noise",
     .next_stage = fast_stage},
    {.name = "layerwise",
     .summary = "Chen, Liu, Wang and Yin's: three stages for each new layer.",
     .revision = 1,
     .defaults = "learning_rate=0.0005",
     .ignores = "loss",
     .next_stage = layerwise_stage},
    {.name = "end-to-end",
     .summary = "Adam on everything at once, at a constant rate.",
     .revision = 1,
     .defaults = "steps=2000 learning_rate=0.0005",
     .ignores = "patience",
     .next_stage = end_to_end_stage},
    {0},
};

const Recipe *recipe_find(const char *name) {
    for (const Recipe *recipe = recipes; recipe->name; recipe++)
        if (names_match(recipe->name, name))
            return recipe;
    return NULL;
}

double recipe_expected_steps(const Recipe *recipe, const Network *network) {
    double expected = 0;
    Stage stage;
    for (Course course = {0}; recipe->next_stage(network, course, &stage); course.stages++) {
        int steps = stage.patience ? (int)fmin(stage.steps, 2.0 * stage.patience) : stage.steps;
        course.steps += steps;
        expected += (double)steps * stage.depth / network->layers;
    }
    return expected;
}
