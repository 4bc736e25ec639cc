/* Uses libunfold as a careful host program would: model_threads STUDY.h5 TRIAL
 * Threads load and share models and must agree bit for bit; the host's own state must stay as it was. */
#include <float.h>
#include <hdf5.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unfold/model.h>

enum { THREADS = 6, REPEATS = 4, SAMPLES = 300, LONGEST = 64 };

#define REQUIRE(condition) ((condition) ? (void)0 : (fputs("not so: " #condition "\n", stderr), abort()))

typedef struct Shared {
    const char *study, *trial;
    uf_model *model;
    float y[SAMPLES * LONGEST], x[SAMPLES * LONGEST];
} Shared;

static void require_same_estimates(const Shared *shared, const uf_model *model) {
    float x[SAMPLES * LONGEST] = {0};
    REQUIRE(uf_model_apply(model, SAMPLES, shared->y, x, NULL) == UF_OK);
    for (int i = 0; i < SAMPLES * LONGEST; i++)
        REQUIRE(x[i] == shared->x[i]);
}

static void *work(void *context) {
    const Shared *shared = context;
    for (int i = 0; i < REPEATS; i++) {
        uf_model *own = NULL;
        REQUIRE(uf_model_load(shared->study, shared->trial, &own, NULL) == UF_OK);
        require_same_estimates(shared, own);
        require_same_estimates(shared, shared->model);
        uf_model_free(own);
    }
    return NULL;
}

static herr_t count_error(hid_t stack, void *count) {
    (void)stack;
    return ++*(int *)count;
}

static void require_refusals(Shared *shared, const char *not_a_study) {
    uf_error error;
    uf_model *none = shared->model;
    REQUIRE(uf_model_load(not_a_study, NULL, &none, &error) == UF_BAD_INPUT && !none);
    REQUIRE(strstr(error.message, "is not an unfold study"));
    REQUIRE(uf_model_load(shared->study, "", &none, NULL) == UF_BAD_INPUT);
    REQUIRE(uf_model_apply(shared->model, 0, NULL, NULL, NULL) == UF_OK);
    shared->y[(size_t)uf_model_measurements(shared->model) * (SAMPLES - 1)] = NAN;
    REQUIRE(uf_model_apply(shared->model, SAMPLES, shared->y, shared->x, &error) == UF_BAD_INPUT);
    REQUIRE(strstr(error.message, "sample 300 is not finite"));
}

int main(int argc, char **argv) {
    static Shared shared;
    int printed_errors = 0;
    REQUIRE(argc == 3);
    H5Eset_auto2(H5E_DEFAULT, count_error, &printed_errors);
    shared.study = argv[1];
    shared.trial = argv[2];
    for (int i = 0; i < SAMPLES * LONGEST; i++)
        shared.y[i] = 0.5F * sinf((float)(i * i % 1009));
    REQUIRE(uf_model_load(shared.study, shared.trial, &shared.model, NULL) == UF_OK);
    REQUIRE(strcmp(uf_model_trial(shared.model), shared.trial) == 0);
    REQUIRE(uf_model_measurements(shared.model) <= LONGEST && uf_model_unknowns(shared.model) <= LONGEST);
    REQUIRE(uf_model_apply(shared.model, SAMPLES, shared.y, shared.x, NULL) == UF_OK);

    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        REQUIRE(pthread_create(&threads[i], NULL, work, &shared) == 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    require_refusals(&shared, argv[0]);
    uf_model_free(shared.model);

    volatile float smallest_normal = FLT_MIN;
    REQUIRE(smallest_normal / 2 > 0);
    REQUIRE(printed_errors == 0 && H5Fget_obj_count(H5F_OBJ_ALL, H5F_OBJ_ALL) == 0);
    REQUIRE(H5Fclose(H5I_INVALID_HID) < 0 && printed_errors == 1);
    return 0;
}
