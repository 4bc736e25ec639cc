"""The report: of real studies, and of made-up ones whose right verdicts are known."""

import html
import re
import sys
from base64 import b64decode
from itertools import product
from pathlib import Path

import h5py
import numpy as np
import pytest
from program import ROOT, TINY, run_job, unfold

sys.path.insert(0, str(ROOT / "analysis"))

from unfold_analysis import load  # noqa: E402
from unfold_analysis.cli import main  # noqa: E402
from unfold_analysis.grid import Grid  # noqa: E402
from unfold_analysis.page import Details, Table, Text, Verdict  # noqa: E402
from unfold_analysis.plot import Plot  # noqa: E402
from unfold_analysis.sections import (  # noqa: E402
    heat_map,
    layers,
    overfitting,
    ranking,
    speed,
    theorem1,
    theorem2,
    theorem3,
    variants,
)

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "error::UserWarning")

K = np.arange(1, 13)
PROBLEM = {"snr_db": 30, "condition": np.nan}
MODEL = {
    "layers": 12,
    "tied": 0,
    "lambda": 0.4,
    "lambda_decay": np.nan,
    "p_schedule": "",
    "p_step": np.nan,
    "p_max": np.nan,
}
TRAINING = {"steps": 100, "loss": "all-layers", "train_samples": np.nan, "coupling_noise": np.nan}
SETTINGS = {"method": "lista-cp", "recipe": "end-to-end", **PROBLEM, **MODEL, **TRAINING}
SOLVER = {"recipe": "", "loss": "", "steps": np.nan}


def trial(errors=-2.0 * K, arrays=None, **given):
    """A row as the program writes it, and the arrays of the trial's group."""
    settings = {key: given.get(key, default) for key, default in SETTINGS.items()}
    config, seed = str(list(settings.values())), given.get("seed", 1)
    ids = {
        "id": f"{config} {seed}",
        "problem": "p",
        "config": config,
        "problem_config": str([settings[key] for key in PROBLEM]),
    }
    scores = {
        "nmse_db": errors[-1],
        "val_nmse_db": errors[-1],
        "rate_db": 2,
        "floor_db": np.nan,
        "signal_seconds": 1e-6,
    }
    rest = {"nmse_by_layer": errors, "theta": 1 / K, "status": "done", "message": "", "cv_accuracy": np.nan}
    return {**ids, "revision": 1, **settings, "seed": seed, **scores, **rest, **given}, arrays or {}


def made_up(*trials, path="study.h5"):
    with h5py.File(path, "w") as study:
        study.attrs.update(format="unfold-study", format_version=1)
        study.create_group("runs/1").attrs.update(command="unfold run", job="m: 3")
        study["problems/p/x_test"] = np.tri(10, 20)  # 1 to 10 non-zeros
        study["problems/p"].attrs.update(mu=0.21, guaranteed_sparsity=2)
        results = study.create_group("results", track_order=True)
        for column, first in trials[0][0].items():
            kind = h5py.string_dtype() if isinstance(first, str) else float
            results.create_dataset(column, data=np.array([row[column] for row, _ in trials], kind))
        for row, arrays in trials:
            for name, values in arrays.items():
                study[f"trials/{row['id']}/{name}"] = values
    return Path(path)


def blocks(section, kind, *trials, **options):
    with load(made_up(*trials)) as study:
        found = list(section.section(Grid(study, **options)))
    found += [inner for block in found if isinstance(block, Details) for inner in block.blocks]
    return [block for block in found if isinstance(block, kind)]


def answers(section, *trials):
    return [verdict.answer for verdict in blocks(section, Verdict, *trials)]


def report(path, *options):
    assert main([*options, "--", str(path)]) == 0
    return path.with_suffix(".html").read_text(encoding="utf-8")


def history(training, held_out):
    curves = {"train_nmse_db": training, "val_nmse_db": held_out, "step": range(len(training))}
    curves |= dict.fromkeys(["loss", "val_loss", "train_psnr_db", "val_psnr_db"], np.ones(len(training)))
    return {f"history/{name}": values for name, values in curves.items()} | {
        "history/theta": np.ones((len(training), 12))
    }


def test_a_real_study_has_every_section_and_figure(capsys):
    job = TINY.replace("layers: 4", "layers: 6") + (
        "snr_db: [20, inf]\nloss: all-layers\ngrid:\n"
        "  - {method: [lista, lista-cp, lista-cpss], recipe: end-to-end}\n"
        "  - {method: lista, recipe: layerwise, coupling_noise: 0.25, train_samples: 100, snr_db: inf}\n"
        "  - {method: [ista, lasso, oracle]}\n"
    )
    page = report(run_job(job), "--figures", "figures")
    assert capsys.readouterr().out == "study.html\n"
    names = re.findall(r'<figure id="(.*?)"', page)
    documented = re.findall(
        r"`([a-z0-9-]+)`",
        re.search(r"(?s)## Sections.*?\n## ", (ROOT / "docs/analysis.md").read_text("utf-8"))[0],
    )
    assert len(set(names)) == 13 and set(names) <= set(documented)
    for name in names:
        assert Path(f"figures/{name}.pdf").read_bytes().startswith(b"%PDF")
        assert Path(f"figures/{name}.png").read_bytes().startswith(b"\x89PNG")
    assert all(link.startswith(("#", "data:")) for link in re.findall(r'(?:src|href)="(.{5})', page))
    assert "unfold run study.yaml" in page and html.escape(job) in page


def test_own_measurements_have_no_snr_and_are_a_fixed_set():
    random = np.random.default_rng(1)
    a, x = random.normal(size=(10, 20)), random.normal(size=(400, 20)) * (random.random((400, 20)) < 0.1)
    for name, values in {"a": a, "x": x, "y": x @ a.T}.items():
        np.save(name, values)
    job = "matrix: a.npy\nsignals: x.npy\nmeasurements: y.npy\nlayers: 6\nsteps: 60\nloss: all-layers\n"
    page = report(run_job(job + "method: [lista-cp, lista-cpss, ista, oracle]\n"))
    assert "<h2>Overfitting" in page and "fresh samples" not in page
    assert "Does the floor follow the noise? Untested." in page


def test_the_ranking_is_the_programs():
    path = run_job(TINY + "seed: [1, 2]\nmethod: [lista-cp, ista, fista, oracle]\nlambda: [0.1, 0.4]\n")
    expected = re.findall(r"(?m)^ +(\d+|-) .* ([0-9a-f]{12}) ", unfold("show", path).stdout)
    with load(path) as study:
        (table,) = list(ranking.section(Grid(study)))[-1].blocks
    assert len(expected) == 7
    assert [(row["rank"], row["trial"]) for row in table.rows[:-1]] == expected[:-1]


def test_validation_ranks_and_seeds_are_pooled():
    (table,) = blocks(
        ranking,
        Table,
        trial(method="oracle", val_nmse_db=-90),
        trial(method="lamp", val_nmse_db=-80),
        trial(method="lamp", seed=2, status="diverged", val_nmse_db=np.nan),
        trial(method="lista", val_nmse_db=-20, nmse_db=-50),
        *(trial(seed=seed, val_nmse_db=-30, nmse_db=test) for seed, test in enumerate([-10, -12, -14])),
    )
    assert [(row["rank"], row["method"], row["test"], row["seeds"]) for row in table.rows] == [
        ("1", "lista-cp", "-12.00\N{NBSP}±\N{NBSP}2.00", "3"),
        ("2", "lista", "-50.00", ""),
        ("-", "oracle", "-24.00", ""),
        ("-", "lamp", "-24.00", "1 of 2 done"),
    ]


def test_solvers_without_layers_are_levels():
    def level(method, value):
        return trial(np.where(K == 1, value, np.nan), method=method, nmse_db=value, **SOLVER)

    (plot,) = blocks(layers, Plot, trial(), level("lasso", -15), level("oracle", -36))
    assert [list(line.get_ydata()) for line in plot.axes[0].lines] == [list(-2 * K), [-15, -15], [-36, -36]]
    (plot,) = blocks(layers, Plot, trial(), level("oracle", -150))
    assert len(plot.axes[0].lines) == 1 and "oracle: -150 dB" in plot.axes[0].get_title()


def test_a_heat_map_cell_is_the_test_error_of_the_best_on_validation():
    trials = [
        trial(
            **{"lambda": lam},
            p_step=step,
            p_max=13,
            tied=tied,
            val_nmse_db=-tied,
            nmse_db=tied * (lam + step),
        )
        for lam, step, tied in product([0.5, 0.25], [10, 2], [0, 1])
    ]
    (plot,) = blocks(heat_map, Plot, *trials)
    assert [tick.get_text() for tick in plot.axes[0].get_yticklabels()] == ["min(2k,13)", "min(10k,13)"]
    np.testing.assert_array_equal(plot.axes[0].images[0].get_array(), [[2.25, 2.5], [10.25, 10.5]])
    (plot,) = blocks(heat_map, Plot, *trials, axes=["p_step", "tied"], where=[("lambda", "0.5")])
    np.testing.assert_array_equal(plot.axes[0].images[0].get_array(), [[0, 0], [2.5, 10.5]])


def test_an_absent_value_is_a_place_on_its_axis():
    trials = [
        trial(snr_db=snr, condition=c, nmse_db=-snr + np.nan_to_num(c))
        for snr in (20, 30)
        for c in (np.nan, 5)
    ]
    (plot,) = blocks(heat_map, Plot, *trials)
    np.testing.assert_array_equal(plot.axes[0].images[0].get_array(), [[-20, -15], [-30, -25]])
    for value, errors in ("null", ["-20.00", "-30.00"]), ("5", ["-15.00", "-25.00"]):
        tables = blocks(ranking, Table, *trials, where=[("condition", value)])
        assert [row["test"] for table in tables for row in table.rows] == errors


def test_the_frontier_leaves_out_what_is_slower_and_worse():
    points = {"ista": (1, -5), "lista": (4, -20), "lista-cp": (2, -30), "lvamp": (8, -35), "oracle": (3, -36)}
    trials = [
        trial(K * 0.0 + db, method=method, signal_seconds=us / 1e6) for method, (us, db) in points.items()
    ]
    (plot,) = blocks(speed, Plot, *trials)
    np.testing.assert_allclose(plot.axes[0].lines[0].get_xydata(), [(1, -5), (2, -30), (8, -35)])


def free_lista(gap=1 / K**2, start=0.5, **given):
    arrays = {
        "coupling_gap": np.where(K > 1, gap, np.nan),
        "coupling_gap_start": np.where(K > 1, start, np.nan),
    }
    return trial(arrays=arrays, **{"method": "lista", "snr_db": np.inf, "coupling_noise": 0.25, **given})


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({}, ["Yes", "Yes"]),
        ({"gap": 0.1}, ["No", "Yes"]),
        ({"gap": 10 / K}, ["No", "Yes"]),  # it falls, but training only widened it
        ({"theta": K / 10}, ["Yes", "No"]),
        ({"coupling_noise": 0, "start": 0}, ["Untested"] * 2),
        ({"recipe": "fast"}, ["Untested"] * 2),
        ({"loss": "last"}, ["Untested"] * 2),
        ({"snr_db": 30}, ["Untested"] * 2),
        ({"tied": 1}, ["Untested"] * 2),
        ({"nmse_db": -3}, ["Untested"] * 2),
    ],
)
def test_theorem_1(given, expected):
    assert answers(theorem1, free_lista(**given)) == expected


def test_one_seed_cannot_hide_behind_the_others():
    assert answers(theorem1, free_lista(), free_lista(gap=0.05, seed=2)) == ["Partly", "Yes"]


@pytest.mark.parametrize(
    ("fall", "floors", "ista", "expected"),
    [
        (-4.0 * K, [-20, -30], -5, ["Yes", "Yes", "Yes"]),
        (-4.0 * K, [-20, -22], -21, ["Yes", "No", "Partly"]),
        (-20 * np.log10(K), [np.nan, np.nan], -50, ["No", "Untested", "No"]),  # sublinear, as 1 / k^2
        (-40.0 + 0 * K, [-20, -30], -5, ["Untested", "Yes", "Yes"]),
    ],
)
def test_theorem_2(fall, floors, ista, expected):
    trials = [
        trial(np.fmax(fall, floor), snr_db=snr, floor_db=floor)
        for snr, floor in zip([20, 30], floors, strict=True)
    ]
    trials += [trial(method="ista", snr_db=snr, lambda_decay=1, nmse_db=ista, **SOLVER) for snr in (20, 30)]
    trials += [trial(-9.0 * K, method="ista", lambda_decay=0.9, **SOLVER)]
    assert answers(theorem2, *trials) == expected


def test_theorem_2_says_what_the_guarantee_covers():
    text = blocks(theorem2, Text, trial())[-1].text
    assert "μ is 0.21" in text and "s = 2 non-zeros" in text and "20% of them" in text


def selecting(**given):
    return trial(**{"method": "lista-cpss", "p_step": 1, "p_max": 5, **given})


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"rate_db": 3, "floor_db": -25}, ["Yes", "Yes"]),
        ({"rate_db": 2, "floor_db": -22}, ["No", "No"]),
        ({"rate_db": 1, "nmse_db": -30}, ["No", "Yes"]),
        ({"rate_db": 3, "steps": 999}, []),
    ],
)
def test_theorem_3(given, expected):
    assert answers(theorem3, trial(floor_db=-22), selecting(**given)) == expected


def test_theorem_3_chooses_the_schedule_on_validation():
    lucky = selecting(p_step=2, val_nmse_db=-1, nmse_db=-90, rate_db=9)
    assert answers(theorem3, trial(), selecting(), lucky) == ["No", "No"]


@pytest.mark.parametrize("section", [theorem2, theorem3])
def test_only_training_on_every_layer_is_evidence_for_rates(section):
    assert not answers(section, trial(loss="last"), selecting(loss="last"))
    assert answers(
        section, trial(loss="last", recipe="layerwise"), selecting(loss="last", recipe="layerwise")
    )


def test_variants_meet_from_the_ista_start_on_one_budget():
    rivals = [trial(method="lista"), trial(nmse_db=-20), selecting(nmse_db=-30)]
    unfair = [
        trial(nmse_db=-60, steps=999),
        trial(recipe="fast", nmse_db=-60),
        trial(recipe="fast", method="lista"),
    ]
    assert answers(variants, *rivals, *unfair) == ["No", "Yes"]
    assert not answers(variants, *unfair)


def test_overfitting_is_judged_at_the_parameters_that_were_kept():
    curves = history(training=[-5, -21, -40], held_out=[-5, -20, -10])
    last = trial(arrays=curves, train_samples=100, val_nmse_db=-10)
    best = trial(arrays=curves, train_samples=100, val_nmse_db=-20, recipe="fast")
    assert answers(overfitting, last, best) == ["No", "Yes"]


def test_users_text_stays_text():
    text = "<script>$\\frac$&"
    trials = [trial(method=text), trial(status="failed", message=text), trial(method="ista", p_schedule=text)]
    path = made_up(*trials, path="<script>.h5")
    with h5py.File(path, "r+") as study:
        study["runs/1"].attrs.update({"job": text, text: text, "started": text})
    page = report(path, "--axes", "method", "schedule")
    assert "<script" not in page and html.escape(text) in page
    assert not any(b"<script" in b64decode(svg) for svg in re.findall(r'base64,(.*?)"', page))


def test_sections_without_data_are_left_out():
    page = report(made_up(trial(K * np.nan, theta=K * np.nan, status="diverged")))
    assert re.findall("<h2>(.*?)</h2>", page) == ["Diverged and failed trials", "Provenance"]


def test_a_classifier_among_the_rows_is_skipped():
    classifier = trial(K * np.nan, theta=K * np.nan, method="grasp", cv_accuracy=0.9, snr_db=np.nan, **SOLVER)
    (table,) = blocks(ranking, Table, classifier, trial())
    (plot,) = blocks(layers, Plot, classifier, trial())
    assert len(table.rows) == len(plot.axes) == len(plot.axes[0].lines) == 1


def test_exact_recovery_and_zero_thresholds_are_drawn():
    exact = np.where(K < 8, -9.0 * K, -np.inf)
    trials = [trial(exact, seed=seed, theta=0.0 * K, snr_db=snr) for seed in (1, 2) for snr in (30, np.inf)]
    trials += [selecting(snr_db=snr) for snr in (30, np.inf)]
    assert "<td>-inf</td>" in report(made_up(*trials))


def test_4000_trials_make_a_bounded_page():
    grid = product(range(40), ["ista", "fista"], range(1, 26), [1, 2])
    trials = [
        trial(
            -K * lam / 9, snr_db=snr, method=method, seed=seed, theta=K * np.nan, **{"lambda": lam}, **SOLVER
        )
        for snr, method, lam, seed in grid
    ]
    page = report(made_up(*trials))
    assert "4,000 trials on 40 problems" in page and "Shown: 16 of 40" in page
    assert len(page) < 1_500_000


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.h5"], "cannot read missing.h5: No such file"),
        (["."], "cannot read .: Is a directory"),
        (["text.h5"], "text.h5 is not an unfold study"),
        (["cut.h5"], "cut.h5 is not an unfold study, or is damaged"),
        (["other.h5"], "other.h5 is not an unfold study"),
        (["newer.h5"], "format version 2, newer"),
        (["study.h5", "-o", "study.h5"], "would destroy"),
        (["study.h5", "-o", "link"], "would destroy"),
        (["study.h5", "-o", "newer.h5"], "would destroy"),
        (["named.html"], "would destroy"),
        (["study.h5", "-o", "no/report.html"], "there is no folder no"),
        (["study.h5", "--axes", "lambda", "colour"], "'colour' is no axis"),
        (["study.h5", "--axes", "lambda", "schedule"], "no ranked trial has both"),
        (["study.h5", "--where", "snr_db=7"], "the values are: 30"),
    ],
)
def test_bad_input_gets_one_message_and_changes_nothing(arguments, message, capsys):
    content = made_up(trial()).read_bytes()
    for name, part in {
        "text.h5": b"m: 3",
        "cut.h5": content[:2000],
        "newer.h5": content,
        "named.html": content,
    }.items():
        Path(name).write_bytes(part)
    Path("link").symlink_to("study.h5")
    h5py.File("other.h5", "w").close()
    with h5py.File("newer.h5", "r+") as newer:
        newer.attrs["format_version"] = 2
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert main(arguments) == 2
    printed = capsys.readouterr()
    assert not printed.out and message in printed.err and printed.err.count("\n") == 1
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
