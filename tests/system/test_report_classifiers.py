"""The report's sections on classification draw what the study holds."""

import sys

import numpy as np
import pytest
from cohort import GENES, draw, select, write_expression, write_labels
from program import ROOT, rows, run_job

sys.path.insert(0, str(ROOT / "analysis"))

from unfold_analysis import load  # noqa: E402
from unfold_analysis.grid import Grid  # noqa: E402
from unfold_analysis.report import report  # noqa: E402
from unfold_analysis.sections import features, sparsity, synthetic  # noqa: E402

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "error::UserWarning")


def curves(axes):
    return {line.get_label(): list(line.get_ydata()) for line in axes.lines}


def test_a_selections_plots_hold_its_numbers_and_its_names_stay_text():
    x, y = draw()
    genes = [f"_<b>${gene}$" for gene in GENES]
    model = select(
        write_expression("x.csv", x, genes), "--labels", write_labels("y.csv", y), "--ridge", "0.1"
    )
    results, grid = rows("study.h5"), Grid(load("study.h5"))
    (accuracy,), (path, frequency) = sparsity.section(grid), features.section(grid)
    assert curves(accuracy.axes[0]) == {
        "grasp": [row["cv_accuracy"] for row in results],
        "choosing included": [model["accuracy"]] * 2,
    }
    order, step = (
        np.argsort(-abs(model["standardised"])),
        [row["id"] for row in results].index(model["chosen"]),
    )
    name = genes[model["features"][order[0]]]
    assert curves(path.axes[0])[f"1: {name}"][step] == model["standardised"][order[0]]
    assert [bar.get_width() for bar in frequency.axes[0].patches] == list(model["frequency"][order])
    page = report(grid)
    assert "<b>$" not in page and "_&lt;b&gt;$gene" in page and f"{model['accuracy']:.3f}" in page


def test_synthetic_curves_follow_the_trials_that_cross_validation_chooses():
    job = "method: [grasp, l1-logistic]\nfeatures: 30\nsamples: [40, 80]\ncorrelation: [0, 0.5]\n"
    study = run_job(job + "sparsity: [2, 10]\nridge: 0.01\nseed: [1, 2]")
    against_samples, against_correlation = synthetic.section(Grid(load(study)))
    own = [
        row for row in rows(study) if (row["method"], row["samples"], row["correlation"]) == ("grasp", 80, 0)
    ]
    winners = [min((r for r in own if r["seed"] == seed), key=lambda r: r["cv_loss"]) for seed in (1, 2)]
    for panel, measure in enumerate(["estimation_error", "support_recovery", "test_loss"]):
        expected = pytest.approx(np.mean([row[measure] for row in winners]))
        assert curves(against_samples.axes[panel])["grasp correlation=0"][1] == expected
        assert curves(against_correlation.axes[panel])["grasp samples=80"][0] == expected


def test_a_study_of_both_tasks_reports_both():
    study = run_job("method: grasp\ngrid:\n- {m: 20, n: 40}\n- {samples: 30, features: 20, informative: 0}")
    page = report(Grid(load(study)))
    assert "<h2>Ranking" in page and "<h2>Classifiers" in page and "<h2>Accuracy against sparsity" in page
