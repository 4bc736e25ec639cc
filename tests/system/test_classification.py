"""Classification as a study, and GraSP's theory."""

import itertools
import re
from pathlib import Path

import h5py
import numpy as np
import pytest
from cohort import chosen, draw, write_expression, write_labels
from program import TINY, assert_same_study, rows, run_job, unfold

SYNTHETIC = "samples: 80\nfeatures: 40\ninformative: 3\ntest_samples: 200\nmethod: [grasp, l1-logistic]\n"


def verdicts(path):
    with h5py.File(path) as study:
        return {name: dict(problem.attrs) for name, problem in study["problems"].items()}


@pytest.fixture(params=["synthetic", "files"])
def job(request):
    write_expression("genes.csv", draw()[0]), write_labels("labels.csv", draw()[1])
    files = "data: genes.csv\nlabels: labels.csv\nmethod: [grasp, l1-logistic]\n"
    return (SYNTHETIC if request.param == "synthetic" else files) + "sparsity: [2, 3, 7]\nseed: [1, 2]\n"


def test_ranks_and_extension_change_nothing(job):
    whole = run_job(job)
    run_job(job, "--set", "sparsity=7", "--set", "ridge=0.1", name="grown")
    grown = run_job(job, name="grown", ranks=3)
    assert len(rows(whole)) == 36
    assert_same_study(whole, grown)
    assert verdicts(whole) == verdicts(grown)


def test_a_stopped_study_is_shown_collected_and_continued(job):
    study = run_job(job, "--time-limit", "0", status=75)
    assert "the choice is made when the run ends" in unfold("show", study).stdout
    assert "choosing included" in unfold("collect", study).stdout
    assert [verdict["chosen"] for verdict in verdicts(study).values()] == [row["id"] for row in rows(study)]
    assert verdicts(run_job(job)) == verdicts(run_job(job, name="whole"))


def test_each_fold_is_scored_by_the_trial_that_the_other_folds_choose():
    study = run_job(SYNTHETIC + "sparsity: [1, 3, 10]\nridge: [0.01, 0.03]")
    results, problem = rows(study), chosen(study)
    with h5py.File(study) as file:
        inner, margins = (
            np.array([file["trials"][r["id"]][n] for r in results]) for n in ("inner_loss", "margins")
        )
    y, fold = problem["labels"], problem["fold"]
    losses = (np.logaddexp(0, margins) - y * margins).mean(axis=1)
    np.testing.assert_allclose([row["cv_loss"] for row in results], losses)
    assert problem["chosen"] == results[losses.argmin()]["id"] and len(set(inner.argmin(axis=0))) > 1
    nested = margins[inner.argmin(axis=0)[fold], np.arange(80)]
    pairs = (fold[:, None] == fold) & (y[:, None] > y)
    assert problem["accuracy"] == np.mean((nested > 0) == y)
    assert problem["auc"] == pytest.approx(np.mean((nested[:, None] > nested)[pairs]))


def test_pure_noise_scores_at_chance():
    study = run_job(f"samples: 40\nfeatures: 300\ninformative: 0\ntest_samples: 1\nseed: {list(range(30))}")
    for score in "accuracy", "auc":
        assert np.mean([verdict[score] for verdict in verdicts(study).values()]) == pytest.approx(
            0.5, abs=0.06
        )


def test_synthetic_errors_are_measured_against_the_stored_truth():
    study = run_job(SYNTHETIC, "--set", "samples=2000", "--set", "sparsity=3", "--set", "ridge=0.001")
    model = chosen(study)
    (row,) = (row for row in rows(study) if row["id"] == model["chosen"])
    gap = np.zeros(40)
    gap[model["features"]] += model["coefficients"]
    gap[model["true_features"]] -= model["true_coefficients"]
    assert row["estimation_error"] == pytest.approx(
        np.linalg.norm(gap) / np.linalg.norm(model["true_coefficients"])
    )
    assert row["support_recovery"] == np.isin(model["true_features"], model["features"]).mean()
    assert row["estimation_error"] < 0.2


def test_ids_follow_the_values_and_not_the_path():
    x, y = draw(50)
    np.savez("a.npz", x=x, y=y), np.savez("b.npz", x=x.T, y=y), np.savez("c.npz", x=x, y=1 - y)
    ids = []
    for name in "abc":
        Path("job.yaml").write_text(f"data: {name}.npz\n")
        ids.append(re.findall(r"^(\w{12})  grasp", unfold("plan", "job.yaml").stdout, re.M))
    assert len(ids[0]) == 12 and ids[0] == ids[1] and not set(ids[0]) & set(ids[2])


def test_one_study_holds_both_tasks():
    study = run_job(
        "method: grasp\ngrid:\n- {m: 20, n: 40}\n- {samples: 30, features: 20, sparsity: 2, ridge: 0.1}"
    )
    recovery, classification = rows(study)
    assert recovery["nmse_db"] < -5 and np.isnan(recovery["cv_loss"])
    assert classification["cv_loss"] > 0 and np.isnan(classification["nmse_db"])
    np.save("new.npy", np.ones((3, 20)))
    assert "probability" in unfold("apply", study, "new.npy", "--trial", classification["id"]).stdout
    assert "3 estimates" in unfold("apply", study, "new.npy", "-o", "x.npy").stdout


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            TINY + "method: l1-logistic",
            "job.yaml:1: m is for recovering signals, but l1-logistic is for classifying",
        ),
        ("samples: 50\nmethod: lista", "job.yaml:2: lista is for recovering signals, but samples is for"),
        ("labels: y.csv", "job.yaml:1: labels: needs data too"),
        ("features: 5", "job.yaml:1: informative: 10 is more than the 5 features"),
        ("samples: 20\nsparsity: 20", "job.yaml:2: sparsity 20 is more than the data supports"),
        ("samples: 1000000\nfeatures: 1000000", "too large for memory"),
    ],
)
def test_a_mistake_names_its_line(text, message):
    Path("job.yaml").write_text(text)
    assert message in unfold("plan", "job.yaml", status=2).stderr


def theory(a, *arguments):
    np.save("a.npy", a)
    printed = unfold("theory", "a.npy", *arguments).stdout
    assert "not checked against the paper" in printed
    return printed, [float(number) for number in re.findall(r"constant .*?: (?:at \w+ )?(\S+)", printed)]


def stable_hessian(a, order):
    spectra = [
        np.linalg.eigvalsh(a[:, k].T @ a[:, k]) for k in itertools.combinations(range(a.shape[1]), order)
    ]
    return np.max(spectra) / np.min(spectra)


@pytest.mark.parametrize(("samples", "verdict"), [(2000, "certified"), (20, "refuted")])
def test_a_tiny_problems_constant_is_exact(samples, verdict):
    a = np.random.default_rng(0).standard_normal((samples, 8)) * np.arange(1, 9)
    printed, figures = theory(a, "--sparsity", "1", "--unit-columns")
    mu = stable_hessian(a / np.linalg.norm(a, axis=0), 4)
    assert figures == pytest.approx([mu, (mu - 1) / (mu + 1)], 1e-5)
    assert "exact" in printed and f": {verdict}" in printed


def test_sampling_gives_labelled_bounds_and_never_certifies():
    a = np.random.default_rng(0).standard_normal((2000, 100))
    printed, (lower, upper, _) = theory(a, "--order", "6")
    assert "lower bound" in printed and "upper bound" in printed and ": unknown" in printed
    assert 1 < lower < np.sqrt(2) < upper <= np.linalg.cond(a) ** 2 * 1.001
    assert ": certified" in theory(a, "--order", "6", "--logistic", "--ridge", "1")[0]
    assert "either --sparsity" in unfold("theory", "a.npy", status=2).stderr
