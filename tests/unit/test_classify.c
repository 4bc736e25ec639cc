#include "classify/classifier.h"
#include "classify/folds.h"
#include "classify/synthetic.h"
#include "greedy/glm.h"

#include <criterion/criterion.h>
#include <string.h>

enum { N = 90, P = 40, FOLDS = 5 };
static Arena arena;
static double table[N][P];
static bool positive[N];
static const Dataset DATA = {N, P, (double *)table, P, 1, .positive = positive};

static Synthetic synthesise(SyntheticSettings settings) {
    Synthetic synthetic;
    cr_assert_eq(synthetic_make(&arena, &settings, &synthetic, NULL), UF_OK);
    return synthetic;
}

static void fill_table(void) {
    Synthetic synthetic = synthesise((SyntheticSettings){N, 1, P, 6, 0.3, 7});
    memcpy(table, synthetic.train.values, sizeof table);
    memcpy(positive, synthetic.train.positive, sizeof positive);
}

static void release(void) {
    arena_free(&arena);
}

TestSuite(classify, .init = fill_table, .fini = release);

static Classifier *classifier_of(const Dataset *data) {
    Classifier *classifier = NULL;
    uf_error error;
    cr_assert_eq(classifier_create(&arena, data, folds_default(data), 1, &classifier, &error), UF_OK, "%s",
                 error.message);
    return classifier;
}

static ClassifyOutcome run(Classifier *classifier, ClassifyMethod method, int sparsity, double ridge) {
    ClassifySettings settings = {method, sparsity, ridge, UF_STEP_GRADIENT, true};
    ClassifyOutcome outcome;
    cr_assert_eq(classifier_run(classifier, &settings, &arena, &outcome, NULL), UF_OK);
    cr_assert_leq(outcome.model.weights.count, sparsity);
    return outcome;
}

static void expect_alike(const ClassifyOutcome *a, const ClassifyOutcome *b, double tolerance) {
    cr_assert_eq(a->model.weights.count, b->model.weights.count);
    cr_expect_arr_eq(a->model.weights.index, b->model.weights.index, sizeof(int) * a->model.weights.count);
    cr_expect_float_eq(a->cv.loss, b->cv.loss, tolerance);
    for (int f = 0; f < FOLDS; f++)
        cr_expect_float_eq(a->candidate.inner_loss[f], b->candidate.inner_loss[f], tolerance);
}

/* The optimality conditions of the standardised problem, from the model in its original units. */
static void expect_optimal(const ClassifyOutcome *outcome, double ridge) {
    double margins[N], weights[P], total = 0, penalty = isnan(outcome->penalty) ? 0 : outcome->penalty;
    dataset_margins(&DATA, &outcome->model, margins);
    point_expand(&outcome->model.weights, P, weights);
    for (int j = 0; j < P; j++) {
        double mean = 0, variance = 0, slope = total = 0;
        for (int i = 0; i < N; i++)
            mean += table[i][j] / N;
        for (int i = 0; i < N; i++) {
            double residual = (logistic_probability(margins[i]) - positive[i]) / N;
            variance += pow(table[i][j] - mean, 2) / N;
            slope += residual * (table[i][j] - mean);
            total += residual;
        }
        slope = slope / sqrt(variance) + ridge * weights[j] * sqrt(variance);
        if (weights[j] != 0)
            cr_expect_float_eq(slope, -copysign(penalty, weights[j]), 1e-5);
        else if (penalty > 0)
            cr_expect_leq(fabs(slope), penalty * 1.001);
    }
    cr_expect_float_eq(total, 0, 1e-5);
}

Test(classify, both_methods_meet_their_optimality_conditions_at_the_sparsity) {
    Classifier *classifier = classifier_of(&DATA);
    for (int trial = 0; trial < 12; trial++) {
        int sparsity = 1 + 3 * (trial / 2);
        double ridge = trial % 4 < 2 ? 0.05 : 0.001;
        ClassifyOutcome outcome = run(classifier, trial % 2, sparsity, ridge);
        cr_expect_eq(outcome.model.weights.count, sparsity);
        expect_optimal(&outcome, ridge);
    }
}

Test(classify, every_inner_step_finds_a_separating_feature) {
    for (int i = 0; i < N; i++)
        table[i][17] += 30 * positive[i];
    Classifier *classifier = classifier_of(&DATA);
    for (int variant = 0; variant < 6; variant++) {
        ClassifySettings settings = {CLASSIFY_GRASP, 1, 0, variant % 3, variant < 3};
        ClassifyOutcome outcome;
        cr_assert_eq(classifier_run(classifier, &settings, &arena, &outcome, NULL), UF_OK);
        cr_expect(outcome.model.weights.index[0] == 17 && outcome.cv.accuracy == 1);
        settings.sparsity = P;
        cr_assert_eq(classifier_run(classifier, &settings, &arena, &outcome, NULL), UF_OK);
        cr_expect_gt(outcome.cv.auc, 0.95, "variant %d", variant);
    }
}

Test(classify, a_trial_does_not_depend_on_the_trials_before_it) {
    Classifier *busy = classifier_of(&DATA);
    for (int trial = 0; trial < 12; trial++)
        run(busy, trial % 2, 14 - trial, trial % 3 ? 0.01 : 0.1);
    for (int trial = 0; trial < 4; trial++) {
        ClassifyOutcome alone = run(classifier_of(&DATA), trial % 2, 9 + trial / 2, 0.01);
        ClassifyOutcome among = run(busy, trial % 2, 9 + trial / 2, 0.01);
        expect_alike(&alone, &among, 0);
        cr_expect_arr_eq(alone.candidate.margins, among.candidate.margins, sizeof(double) * N);
    }
}

Test(classify, the_order_of_the_rows_and_their_layout_change_nothing) {
    static double transposed[P][N];
    static bool labels[N];
    for (int i = 0; i < N; i++) {
        labels[i * 7 % N] = positive[i];
        for (int j = 0; j < P; j++)
            transposed[j][i * 7 % N] = table[i][j];
    }
    Dataset shuffled = {N, P, (double *)transposed, 1, N, .positive = labels};
    ClassifyOutcome a = run(classifier_of(&DATA), CLASSIFY_GRASP, 7, 0.01);
    ClassifyOutcome b = run(classifier_of(&shuffled), CLASSIFY_GRASP, 7, 0.01);
    expect_alike(&a, &b, 0);
    for (int i = 0; i < N; i++)
        cr_expect_eq(a.candidate.margins[i], b.candidate.margins[i * 7 % N]);
}

Test(classify, sparse_data_gives_the_dense_answer) {
    static double values[N * P];
    static int feature[N * P];
    size_t start[N + 1] = {0}, count = 0;
    for (int i = 0; i < N; start[++i] = count)
        for (int j = 0; j < P; j++) {
            table[i][j] = j == 5 ? table[i][j] + 1e9 : fabs(table[i][j]) > 0.8 && j != 9 ? table[i][j] : 0;
            if (table[i][j] != 0 || (i + j) % 11 == 0)
                values[count] = table[i][j], feature[count++] = j;
        }
    Dataset sparse = {N, P, values, .row_start = start, .feature = feature, .positive = positive};
    for (ClassifyMethod method = 0; method < 2; method++) {
        ClassifyOutcome a = run(classifier_of(&DATA), method, 6, 0.01);
        ClassifyOutcome b = run(classifier_of(&sparse), method, 6, 0.01);
        expect_alike(&a, &b, 1e-5);
        double dense_margins[N], sparse_margins[N];
        dataset_margins(&DATA, &a.model, dense_margins);
        dataset_margins(&sparse, &a.model, sparse_margins);
        cr_expect_arr_eq(dense_margins, sparse_margins, sizeof dense_margins);
    }
}

Test(classify, units_and_offsets_change_only_the_coefficients_units) {
    ClassifyOutcome plain = run(classifier_of(&DATA), CLASSIFY_GRASP, 10, 0.01);
    double before[N], after[N];
    dataset_margins(&DATA, &plain.model, before);
    for (int i = 0; i < N; i++)
        for (int j = 0; j < P; j++)
            table[i][j] = table[i][j] * (double[]){1e100, 1e-200, 1, 1e300}[j % 4] + (j % 4 == 2) * 1e9;
    ClassifyOutcome scaled = run(classifier_of(&DATA), CLASSIFY_GRASP, 10, 0.01);
    expect_alike(&plain, &scaled, 1e-5);
    dataset_margins(&DATA, &scaled.model, after);
    for (int i = 0; i < N; i++)
        cr_expect_float_eq(after[i], before[i], 1e-4);
}

Test(classify, constant_and_repeated_columns_are_never_chosen) {
    for (int i = 0; i < N; i++)
        for (int j = 10; j < P; j++)
            table[i][j] = j < 15 ? 0 : j < 20 ? 0.1 : table[i][j % 10];
    Dataset first_ten = DATA;
    first_ten.features = 10;
    for (ClassifyMethod method = 0; method < 2; method++) {
        ClassifyOutcome a = run(classifier_of(&DATA), method, 4, 0);
        ClassifyOutcome b = run(classifier_of(&first_ten), method, 4, 0);
        expect_alike(&a, &b, 0);
    }
    uf_error error;
    cr_expect_eq(capacity_check(classifier_capacity(classifier_of(&DATA)), 11, &error), UF_BAD_INPUT);
    cr_expect_not_null(strstr(error.message, "only 10 of its features"));
    int sparsities[DEFAULT_SPARSITIES];
    cr_expect_eq(capacity_sparsities(classifier_capacity(classifier_of(&DATA)), sparsities), 4);
    cr_expect_eq(sparsities[3], 10);
}

Test(classify, a_separable_rare_class_is_found_without_a_ridge) {
    for (int i = 0; i < N; i++) {
        positive[i] = i < 3;
        table[i][17] += 30 * positive[i];
    }
    for (int trial = 0; trial < 4; trial++) {
        ClassifyOutcome outcome = run(classifier_of(&DATA), trial % 2, trial < 2 ? 1 : 8, 0);
        double weights[P];
        point_expand(&outcome.model.weights, P, weights);
        cr_expect(weights[17] > 0 && weights[17] < 10);
        cr_expect_eq(outcome.cv.auc, 1);
        if (trial < 2)
            cr_expect(outcome.cv.accuracy == 1 && outcome.frequency[0] == 1);
    }
}

static void expect_refusal(const Dataset *data, const char *cause) {
    uf_error error;
    Classifier *classifier = NULL;
    cr_assert_eq(classifier_create(&arena, data, FOLDS, 1, &classifier, &error), UF_BAD_INPUT);
    cr_expect_not_null(strstr(error.message, cause), "%s", error.message);
}

Test(classify, refusals_name_the_cause) {
    Dataset named = DATA;
    named.class_names[true] = "AML";
    table[4][6] = NAN;
    expect_refusal(&named, "sample 5 has a missing or infinite value for feature 7");
    memset(table, 0, sizeof table);
    expect_refusal(&named, "same value in every sample");
    memset(positive, 0, sizeof positive);
    expect_refusal(&named, "one class");
    positive[0] = positive[1] = true;
    expect_refusal(&named, "'AML' has only 2");
    positive[2] = positive[3] = true;
    expect_refusal(&named, "too few for 5 folds");
}

Test(classify, folds_are_stratified_and_keep_twins_together) {
    for (int i = N / 2; i < N; i++) {
        memcpy(table[i], table[i - N / 2], sizeof table[i]);
        positive[i] = positive[i - N / 2];
    }
    Truth labels = classifier_truth(classifier_of(&DATA));
    int held[2][FOLDS] = {0};
    for (int i = 0; i < N / 2; i++) {
        cr_expect_eq(labels.fold[i], labels.fold[i + N / 2]);
        held[positive[i]][labels.fold[i]]++;
    }
    for (int f = 0; f < FOLDS; f++)
        cr_expect(abs(held[0][f] - held[0][0]) <= 1 && abs(held[1][f] - held[1][0]) <= 1);
}

/* The first feature fixes the folds, so the others can change without moving a sample. */
Test(classify, a_fold_has_no_say_in_the_model_or_the_choice_that_predicts_it) {
    Truth labels = classifier_truth(classifier_of(&DATA));
    ClassifyOutcome before = run(classifier_of(&DATA), CLASSIFY_GRASP, 5, 0.1);
    int kept = -1;
    for (int i = 0; i < N; i++) {
        if (labels.fold[i] == 2 && kept < 0)
            kept = i;
        for (int j = 1; labels.fold[i] == 2 && i != kept && j < P; j++)
            table[i][j] = j * (positive[i] + table[i][j]);
    }
    ClassifyOutcome after = run(classifier_of(&DATA), CLASSIFY_GRASP, 5, 0.1);
    cr_expect_float_eq(after.candidate.margins[kept], before.candidate.margins[kept], 1e-5);
    cr_expect_float_eq(after.candidate.inner_loss[2], before.candidate.inner_loss[2], 1e-5);
    cr_expect_gt(fabs(after.candidate.inner_loss[1] - before.candidate.inner_loss[1]), 1e-2);
}

Test(classify, pure_noise_scores_at_chance) {
    enum { REPEATS = 30, TRIALS = 9 };
    double accuracy = 0, auc = 0, optimism = 0;
    for (uint32_t seed = 0; seed < REPEATS; seed++) {
        Synthetic noise = synthesise((SyntheticSettings){50, 1, 200, 0, 0, seed});
        Classifier *classifier = classifier_of(&noise.train);
        Candidate candidates[TRIALS];
        for (int t = 0; t < TRIALS; t++)
            candidates[t] =
                run(classifier, CLASSIFY_GRASP, 1 + 2 * (t % 3), CLASSIFY_RIDGES[t / 3]).candidate;
        Truth labels = classifier_truth(classifier);
        ClassScores honest;
        cr_assert_eq(candidates_assess(candidates, TRIALS, &labels, &honest, NULL), UF_OK);
        accuracy += honest.accuracy / REPEATS;
        auc += honest.auc / REPEATS;
        optimism += honest.loss - candidates[candidates_choose(candidates, TRIALS)].cv_loss;
    }
    cr_expect_float_eq(accuracy, 0.5, 0.05);
    cr_expect_float_eq(auc, 0.5, 0.05);
    cr_expect_gt(optimism, 0);
}

Test(classify, scores_equal_a_worked_example) {
    const double margins[] = {-2, 1, 1, 3, -1};
    Truth labels = {5, (bool[]){false, false, true, true, true}, NULL};
    ClassScores scores;
    cr_assert_eq(scores_compute(&labels, margins, &scores, NULL), UF_OK);
    cr_expect_float_eq(scores.accuracy, 0.6, 1e-15);
    cr_expect_float_eq(scores.auc, 4.5 / 6, 1e-15);
    cr_expect_float_eq(scores.loss, (0.126928 + 2 * 1.313262 + 0.313262 + 0.048587) / 5, 1e-6);
    labels.fold = (int[]){0, 1, 1, 1, 0};
    cr_assert_eq(scores_compute(&labels, margins, &scores, NULL), UF_OK);
    cr_expect_float_eq(scores.auc, 2.5 / 3, 1e-15);
}

Test(classify, grasp_estimates_a_synthetic_model_better_than_l1) {
    Synthetic synthetic = synthesise((SyntheticSettings){1500, 500, 60, 4, 0.5, 3});
    double neighbours = 0;
    for (int i = 0; i < 1500; i++)
        neighbours += synthetic.train.values[i * 60 + 30] * synthetic.train.values[i * 60 + 31] / 1500;
    cr_expect_float_eq(neighbours, 0.5, 0.1);
    Recovery of[2], ideal;
    Classifier *classifier = classifier_of(&synthetic.train);
    for (ClassifyMethod method = 0; method < 2; method++) {
        ClassifyOutcome outcome = run(classifier, method, 4, 0);
        cr_assert_eq(synthetic_assess(&synthetic, &outcome.model, &of[method], NULL), UF_OK);
    }
    cr_assert_eq(synthetic_assess(&synthetic, &synthetic.truth, &ideal, NULL), UF_OK);
    cr_expect(ideal.estimation_error == 0 && ideal.support_recovery == 1);
    cr_expect_lt(of[CLASSIFY_GRASP].estimation_error, fmin(0.2, of[CLASSIFY_L1].estimation_error));
    cr_expect_geq(of[CLASSIFY_GRASP].support_recovery, 0.75);
    cr_expect_float_eq(of[CLASSIFY_GRASP].test.loss, ideal.test.loss, 0.02);
}
