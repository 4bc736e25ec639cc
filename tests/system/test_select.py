"""`unfold select`, and `unfold apply` on its studies."""

import os
import re
import subprocess
import sys
from pathlib import Path

import h5py
import numpy as np
import pytest
import scipy.io
import scipy.optimize
from cohort import (
    GENES,
    TELLING,
    chosen,
    draw,
    predict,
    probability,
    select,
    select_arrays,
    write,
    write_expression,
    write_labels,
    write_libsvm,
)
from program import BUILD, ROOT, SHARED_DATA, unfold

X, Y = draw()
NEW, NEW_Y = draw(20, seed=1)
ONE_FIT = ("--sparsity", "3", "--ridge", "0.1")


def ridge_logistic(x, y, ridge=0.1):
    """The coefficients in the data's units, and the intercept, by SciPy."""
    mean, deviation = x.mean(axis=0), x.std(axis=0)

    def cost(w):
        margins = (x - mean) / deviation @ w[:-1] + w[-1]
        return np.mean(np.logaddexp(0, margins) - y * margins) + ridge / 2 * w[:-1] @ w[:-1]

    w = scipy.optimize.minimize(cost, np.zeros(x.shape[1] + 1), method="BFGS", jac="3-point", tol=1e-10).x
    return w[:-1] / deviation, w[-1] - w[:-1] @ (mean / deviation)


COEFFICIENTS, INTERCEPT = ridge_logistic(X[:, TELLING], Y)


def assert_is_the_true_fit(model):
    assert list(model["features"]) == TELLING
    np.testing.assert_allclose([*model["coefficients"], model["intercept"]], [*COEFFICIENTS, INTERCEPT], 1e-4)


def train_on_genes(genes=GENES):
    table, labels = write_expression("genes.csv", X, genes), write_labels("labels.csv", Y)
    return select(table, "--labels", labels, *ONE_FIT)


def test_it_prints_the_chosen_genes_by_name_in_their_units():
    model = train_on_genes()
    assert_is_the_true_fit(model)
    assert list(model["classes"]) == ["healthy", "tumour"]
    assert "positive class: tumour (40 samples)" in model["printed"]
    assert f"accuracy {model['accuracy']:.3f}, AUC {model['auc']:.3f}" in model["printed"]
    for j, coefficient in zip(TELLING, COEFFICIENTS, strict=True):
        printed = re.search(rf"gene{j} +(\S+) +\S+ +5 of 5\n", model["printed"])
        assert float(printed[1]) == pytest.approx(coefficient, 1e-4)


def test_each_held_out_margin_comes_from_the_other_folds_alone():
    model = select_arrays(X, Y, *ONE_FIT)
    for held in (model["fold"] == fold for fold in range(5)):
        coefficients, intercept = ridge_logistic(X[~held][:, TELLING], Y[~held])
        assert Y[held].sum() == (1 - Y[held]).sum() == 8
        np.testing.assert_allclose(
            model["margins"][held], X[held][:, TELLING] @ coefficients + intercept, atol=1e-3
        )


def in_mat():
    scipy.io.savemat("d.mat", {"X": X.T, "Y": 2 * Y - 1})
    return ["d.mat"]


def in_hdf5():
    with h5py.File("d.h5", "w") as file:
        file["x"], file["y"], file["age"] = X, Y, np.arange(80)
    return ["d.h5", "--labels", "y"]


def in_two_npy():
    np.save("x.npy", X), np.save("y.npy", Y == 1)
    return ["x.npy", "--labels", "y.npy"]


def with_column(heading, labels):
    return write("d.csv", [[*GENES, heading], *([*row, label] for row, label in zip(X, labels, strict=True))])


LAYOUTS = {
    "mat": in_mat,
    "hdf5": in_hdf5,
    "npy": in_two_npy,
    "libsvm from 0": lambda: [write_libsvm("d", X, Y, 0)],
    "libsvm from 1": lambda: [write_libsvm("d", X, Y, 1)],
    "first column": lambda: [write("d.txt", np.c_[2 * Y - 1, X], delimiter=" ")],
    "named column": lambda: [with_column("stage", 8 * Y + 2), "--labels", "stage"],
    "column of words": lambda: [with_column("tissue", np.where(Y, "yes", "no"))],
    "awkward name": lambda: [write_libsvm("it's: a #1, [x]", X, Y, 1)],
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_model(layout):
    assert_is_the_true_fit(select(*LAYOUTS[layout](), *ONE_FIT))


def test_the_user_says_where_a_square_table_has_its_samples():
    assert list(select_arrays(X[:60].T, Y[:60], *ONE_FIT, "--samples-in", "columns")["features"]) == TELLING


def test_a_copy_of_the_labels_in_the_table_is_no_feature():
    lines = ([f"p{i}", *row, label] for i, (row, label) in enumerate(zip(X.tolist(), Y, strict=True)))
    write("table.csv", [["patient", *GENES, "Class"], *lines])
    model = select("table.csv", "--labels", write_labels("labels.csv", Y), *ONE_FIT)
    assert_is_the_true_fit(model)
    np.testing.assert_allclose(predict("table.csv")[2], probability(model, X), atol=1e-5)


def test_the_order_of_the_rows_changes_nothing():
    x, y = draw(50)
    first, second = select_arrays(x, y), select_arrays(x[::-1], y[::-1], name="other")
    for name in ("classes", "features", "coefficients", "frequency", "accuracy", "auc"):
        np.testing.assert_equal(first[name], second[name])


@pytest.mark.parametrize(("scale", "offset"), [(1e100, 0), (1e-200, 0), (1, 1e9)])
def test_units_change_only_the_coefficients(scale, offset):
    model = select_arrays(X * scale + offset, Y, *ONE_FIT)
    np.testing.assert_allclose(model["coefficients"] * scale, COEFFICIENTS, 1e-4)
    np.save("new.npy", NEW * scale + offset)
    expected = 1 / (1 + np.exp(-NEW[:, TELLING] @ COEFFICIENTS - INTERCEPT))
    np.testing.assert_allclose(predict("new.npy")[2], expected, atol=1e-4)


def test_constant_zero_and_repeated_columns_are_never_chosen():
    assert_is_the_true_fit(
        select_arrays(np.c_[X, np.full(80, 0.1), np.zeros(80), X[:, TELLING]], Y, *ONE_FIT)
    )


def test_repeated_rows_of_noise_do_not_look_predictable():
    noise = np.random.default_rng(2).standard_normal((40, 500))
    model = select_arrays(np.tile(noise, (3, 1)), np.tile(Y[:40], 3))
    assert (model["fold"].reshape(3, 40) == model["fold"][:40]).all()
    assert model["accuracy"] < 0.75


def test_a_rare_separable_class_is_found_without_a_ridge():
    x, y = X[:50].copy(), np.arange(50) < 3
    x[:, 7] = 10 * y + 0.1 * x[:, 7]
    model = select_arrays(x, y, "--ridge", "0", "--sparsity", "1")
    assert (list(model["features"]), model["accuracy"], model["auc"]) == ([7], 1, 1)
    assert 0 < model["coefficients"][0] < 10 and model["fold"].max() == 2


def with_hole(x):
    x = x.astype(float)
    x.flat[5] = np.nan
    return x


@pytest.mark.parametrize(
    ("x", "y", "arguments", "message"),
    [
        (X[:50], Y[:50], ["--sparsity", "5,50"], "sparsity 50 is more than the data supports: 50 samples"),
        (np.tile(X[:, :4], 3), Y, ["--sparsity", "5"], "only 4 of its features vary"),
        (X[:50], np.ones(50), [], "all 50 samples of d.npz:x are of one class, '1'"),
        (X[:50], np.arange(50) % 3, [], "three classes or more ('0', '1', '2')"),
        (X[:50], np.arange(50) < 2, [], "class '1' has only 2 of the samples"),
        (X[:50], np.arange(50) < 4, ["--folds", "5"], "too few for 5 folds; set folds to 4"),
        (with_hole(X[:50]), Y[:50], [], "row 1, column 6"),
        (X[:50], with_hole(Y[:50]), [], "NaN"),
        (X[:50], Y[:49], [], "there are 49 labels"),
        (X[:60], Y[:60], [], "the labels fit both its rows and its columns"),
        (np.ones((50, 4)), Y[:50], [], "has the same value in every sample"),
        (X[:50], Y[:50], ["--sparsity", "5,x"], "sparsity must be a whole number"),
        (X[:50], Y[:50], ["--labels", "gone.csv"], "there is no file gone.csv"),
    ],
)
def test_unusable_data_gets_one_message_and_no_output(x, y, arguments, message):
    np.savez("d.npz", x=x, y=y)
    result = unfold("select", "d.npz", *arguments, status=2)
    assert message in result.stderr and result.stderr.count("\n") == 1 and "select:" not in result.stderr
    assert [path.name for path in Path().iterdir()] == ["d.npz"]


def test_missing_values_and_labels_in_tables_are_named():
    table = write_expression("genes.csv", X)
    assert (
        "sample 'p79' has no label"
        in unfold("select", table, "--labels", write_labels("y.csv", Y[:79]), status=2).stderr
    )
    Path(table).write_text(Path(table).read_text().replace(f"gene2,{X[0, 2]},", "gene2,NA,"))
    message = unfold("select", table, "--labels", write_labels("y.csv", Y), status=2).stderr
    assert "missing" in message and "line 4" in message


def test_a_column_of_numbers_that_names_things_is_never_taken_for_data():
    labels = write("y.csv", [["id", "tissue"], *[[100 + i, label] for i, label in enumerate(Y)][::-1]])

    def by_sample(heading):
        return write("x.csv", [[heading, *GENES], *([100 + i, *row] for i, row in enumerate(X))])

    assert "head it `id`" in unfold("select", by_sample("case"), "--labels", labels, status=2).stderr
    assert_is_the_true_fit(select(by_sample("id"), "--labels", labels, *ONE_FIT))
    table = Path(write_expression("x.csv", X, range(1000, 1060)))
    table.write_text(table.read_text().replace("gene", "entrez"))
    assert "head it `id`" in unfold("select", table, "--labels", write_labels("y.csv", Y), status=2).stderr


def test_the_default_output_spares_the_data_and_says_when_it_has_earlier_trials():
    arguments = ["select", *LAYOUTS["hdf5"](), "--ridge", "0.1", "--sparsity"]
    assert "earlier" not in unfold(*arguments, "1,3").stderr
    assert "d-select.h5 also holds 2 earlier trials" in unfold(*arguments, "2").stderr
    assert_is_the_true_fit(chosen("d-select.h5"))


def test_apply_matches_genes_by_name_in_either_orientation():
    model, order = train_on_genes(), [40, 5, 17, 3]
    names, expected = [GENES[j] for j in order], probability(model, NEW)
    for table in write_expression("a.csv", NEW[:, order], names), write("b.csv", [names, *NEW[:, order]]):
        _, classes, probabilities = predict(table)
        np.testing.assert_allclose(probabilities, expected, 1e-8)
        assert classes == list(np.where(expected > 0.5, "tumour", "healthy"))
    assert predict(write_expression("one.csv", NEW[:1]))[:2] == (["p0"], classes[:1])
    lacking = write_expression("c.csv", NEW[:, :30], GENES[:30])
    assert "lacks the feature 'gene40'" in unfold("apply", "study.h5", lacking, status=2).stderr
    np.save("bare.npy", NEW)
    assert "names no features" in unfold("apply", "study.h5", "bare.npy", "-o", "out.npy").stderr
    np.testing.assert_allclose(np.load("out.npy"), np.c_[expected > 0.5, expected], 1e-6)


def test_repeated_gene_names_are_paired_in_order():
    genes = [*GENES[:17], "gene0", *GENES[18:]]
    model = train_on_genes(genes)
    np.testing.assert_allclose(
        predict(write_expression("a.csv", NEW, genes))[2], probability(model, NEW), 1e-8
    )
    fewer = write_expression("b.csv", NEW[:, 1:], genes[1:])
    assert "cannot be paired" in unfold("apply", "study.h5", fewer, status=2).stderr


def test_apply_counts_errors_and_keeps_names_as_text():
    wrong = (probability(train_on_genes(), NEW) > 0.5) != (truth := np.r_[1 - NEW_Y[:4], NEW_Y[4:]])
    table, labels = write_expression("new.csv", NEW), write_labels("truth.csv", truth)
    assert f"errors: {wrong.sum()} of 20" in unfold("apply", "study.h5", table, "--truth", labels).stdout
    assert "is an input" in unfold("apply", "study.h5", table, "-o", table, status=2).stderr
    Path(table).write_text(Path(table).read_text().replace("p0,", "=SUM(A1),", 1))
    unfold("apply", "study.h5", table, "-o", "out.tsv")
    assert Path("out.tsv").read_text().splitlines()[1].startswith("'=SUM(A1)\t")


@pytest.mark.parametrize("first", [0, 1])
def test_libsvm_features_are_matched_by_index_whatever_a_file_leaves_out(first):
    model = select(write_libsvm("train", X, Y, first), *ONE_FIT)
    new = NEW * (np.arange(60) > 0) * (np.arange(60) < 30)
    np.testing.assert_allclose(
        predict(write_libsvm("new", new, NEW_Y, first))[2], probability(model, new), 1e-8
    )


def test_a_new_table_may_keep_its_label_column():
    model = select(*LAYOUTS["first column"](), *ONE_FIT)
    for table in write("a.txt", np.c_[NEW_Y, NEW]), write("b.txt", NEW):
        np.testing.assert_allclose(predict(table)[2], probability(model, NEW), 1e-8)


needs_public_data = pytest.mark.skipif(not SHARED_DATA.is_dir(), reason="the public data sets are absent")


@needs_public_data
@pytest.mark.parametrize(
    ("name", "shape"),
    [("colon-cancer.txt", (62, 2000)), ("arcene.mat", (200, 10000)), ("dexter_train.libsvm", (300, 19999))],
)
def test_public_data_works_as_it_is(name, shape):
    model = select(SHARED_DATA / name)
    assert (len(model["labels"]), len(model["feature_names"])) == shape and model["auc"] > 0.75


@needs_public_data
def test_golubs_training_table_predicts_the_independent_one():
    labels = SHARED_DATA / "actual.csv"
    model = select(SHARED_DATA / "data_set_ALL_AML_train.csv", "--labels", labels)
    assert (len(model["labels"]), model["labels"].sum(), len(model["feature_names"])) == (38, 11, 7129)
    truth = dict(line.split(",") for line in labels.read_text().split())
    patients, classes, _ = predict(SHARED_DATA / "data_set_ALL_AML_independent.csv")
    errors = sum(truth[patient] != found for patient, found in zip(patients, classes, strict=True))
    assert len(patients) == 34 and errors < 14  # calling everyone ALL makes 14


def test_the_walk_through_runs_and_prints_what_it_shows():
    write_expression("expression.csv", X), write_labels("labels.csv", Y)
    write_expression("new-patients.csv", NEW), write_labels("new-labels.csv", NEW_Y)
    page = (ROOT / "docs/gene-selection.md").read_text()
    script = "".join(re.findall(r"```sh\n(.*?)```", page, re.S)).replace(
        "unfold-report", f"{sys.executable} -m unfold_analysis"
    )
    paths = {"PATH": f"{BUILD}:{os.environ['PATH']}", "PYTHONPATH": str(ROOT / "analysis")}
    printed = subprocess.check_output(["bash", "-ec", script], env=os.environ | paths, text=True, timeout=120)
    shown = re.findall(r"```text\n(.*?)```", page, re.S)[1]
    assert re.sub(r"[ \d]", "", shown) in re.sub(r"[ \d]", "", printed)  # last digits may differ by processor
    assert Path("classes.csv").read_text().startswith("sample,class,probability\np0,healthy,")
    assert len(chosen("ten.h5")["features"]) == 10
    figures = re.findall(r'<figure id="(.*?)"', Path("expression.html").read_text())
    assert figures == ["accuracy-against-sparsity", "coefficient-path", "selection-frequency"]
