"""What a study leaves in its file, and what it prints."""

import csv
import io
import os
from pathlib import Path

import h5py
import numpy as np
import pytest
from program import TINY, rows, run_job, unfold
from reference import REPLAYS, replay

EVERY_METHOD = f"method: [{', '.join(REPLAYS)}]\n"


@pytest.mark.parametrize(
    "settings",
    [
        "p_step: 5\np_max: 15\nlambda_decay: 0.8",
        "tied: true\nthresholds: per-coordinate\np_schedule: [3, 20]\ncondition: 10",
        "recipe: end-to-end\nthresholds: per-coordinate\ntrain_samples: 50\nloss: all-layers",
        "recipe: layerwise\nthresholds: fixed\nlink_a: 3\nlink_b: 1",
    ],
)
def test_stored_arrays_replay_to_the_recorded_errors(settings):
    path = run_job(TINY + EVERY_METHOD + settings)
    with h5py.File(path) as study:
        for row in rows(path):
            assert row["status"] == "done", row["method"]
            np.testing.assert_allclose(
                replay(study, row), row["nmse_by_layer"], atol=0.01, err_msg=row["method"]
            )
            assert row["nmse_db"] == row["nmse_by_layer"][-1]


def test_the_layout():
    job = TINY + "grid:\n- method: lista-ss\n- {method: lista-cp, tied: true, layers: 3}\n- method: oracle\n"
    path = run_job(job, "--set", "snr_db=inf")
    free, tied, oracle = rows(path)
    assert sorted(os.listdir()) == ["study.h5", "study.yaml"]
    assert free["problem"] == oracle["problem"]
    assert free["snr_db"] == np.inf
    assert np.isnan(tied["p_max"])
    assert oracle["recipe"] == ""
    assert np.isnan(tied["nmse_by_layer"]).tolist() == [False, False, False, True]
    with h5py.File(path) as study:
        assert (study.attrs["format"], study.attrs["format_version"]) == ("unfold-study", 1)
        assert study["runs/1"].attrs["job"] == job
        assert study["runs/1"].attrs["command"].endswith("run study.yaml --set snr_db=inf")
        assert {"version", "commit", "kernels", "ranks", "mpi", "started", "ended"} <= set(
            study["runs/1"].attrs
        )
        trial = study["trials"][free["id"]]
        assert (trial["W1"].shape, trial["W2"].shape) == ((4, 40, 20), (4, 40, 40))
        assert (trial["W1"].dtype, trial["W1"].fletcher32) == (np.float32, True)
        assert trial["support"][:].tolist() == [0, 1, 1, 2]
        assert trial["history/theta"].shape == (len(trial["history/step"]), 4)
        assert trial["history/step"][-1] == free["steps_taken"] <= 60
        np.testing.assert_allclose(trial["theta"], free["theta"], rtol=1e-6)
        assert study["trials"][tied["id"]]["W"].shape == (1, 40, 20)


def test_xarray_opens_the_results():
    xarray = pytest.importorskip("xarray")
    pytest.importorskip("h5netcdf")
    with xarray.open_dataset(
        run_job(TINY + "method: [ista, fista]"), group="results", engine="h5netcdf"
    ) as table:
        assert table["nmse_by_layer"].dims == ("trial", "layer")
        assert table["method"].values.tolist() == ["ista", "fista"]


def test_the_problem_is_as_asked():
    path = run_job("m: 40\nn: 90\ndensity: 0.2\nsnr_db: 15\ncondition: [null, 1, 100]\nmethod: oracle")
    with h5py.File(path) as study:
        for row, least, most in zip(rows(path), (3, 1, 60), (8, 1.5, 160), strict=True):
            problem = study["problems"][row["problem"]]
            a, x, y = (problem[name][:].astype(float) for name in ("A", "x_test", "y_test"))
            np.testing.assert_allclose(np.linalg.norm(a, axis=0), 1, atol=1e-6)
            assert least <= np.linalg.cond(a) <= most
            assert problem.attrs["lipschitz"] == pytest.approx(np.linalg.norm(a, 2) ** 2, rel=1e-5)
            assert np.mean(x != 0) == pytest.approx(0.2, abs=0.005)
            assert np.std(x[x != 0]) == pytest.approx(1, abs=0.02)
            noise_share = np.mean((y - x @ a.T) ** 2, axis=1) / np.mean((x @ a.T) ** 2, axis=1)
            assert 10 * np.log10(noise_share.mean()) == pytest.approx(-15, abs=0.1)


def test_mu_is_the_coherence_of_the_analytic_weights():
    path = run_job("m: 40\nn: 90\nsnr_db: inf\nmethod: ista")
    with h5py.File(path) as study:
        problem = study["problems"][rows(path)[0]["problem"]]
        gram = np.linalg.pinv(problem["A"][:].astype(float)) @ problem["A"][:]
        off_diagonal = gram / np.diag(gram)[:, None] - np.eye(90)
        assert problem.attrs["mu"] == pytest.approx(np.abs(off_diagonal).max(), rel=1e-4)


def test_the_coupling_gap_is_recorded_before_and_after():
    path = run_job(TINY + "method: lista\nrecipe: end-to-end\ncoupling_noise: 0.25", "--set", "steps=[0, 60]")
    with h5py.File(path) as study:
        a = study["problems"][rows(path)[0]["problem"]]["A"][:]
        untrained, trained = (study["trials"][row["id"]] for row in rows(path))
        for trial, recorded in (
            (untrained, trained["coupling_gap_start"]),
            (trained, trained["coupling_gap"]),
        ):
            gaps = np.linalg.norm(trial["W2"][:] - np.eye(40) + trial["W1"][:] @ a, 2, axis=(1, 2))
            np.testing.assert_allclose(recorded, [np.nan, *gaps[1:]], rtol=1e-4)
        np.testing.assert_allclose(trained["coupling_gap_start"][1:], 0.5, rtol=0.15)


def test_test_samples_neither_train_nor_choose():
    path = run_job(TINY + "method: lista-cpss", "--set", "test_samples=[30, 100]")
    with h5py.File(path) as study:
        few, many = (study["trials"][row["id"]] for row in rows(path))
        for name in ("W", "gamma", "theta"):
            np.testing.assert_array_equal(few[name], many[name])


def test_fixed_thresholds_stay_in_proportion_to_lambda():
    job = TINY + "method: lista-cp\nthresholds: fixed\nlambda: [0.2, 0.4]\nrecipe: [end-to-end, fast]"
    path = run_job(job)
    plain_low, plain_high, fast_low, fast_high = rows(path)
    with h5py.File(path) as study:
        lipschitz = study["problems"][plain_low["problem"]].attrs["lipschitz"]
    np.testing.assert_allclose(plain_high["theta"], 0.4 / lipschitz, rtol=1e-6)
    np.testing.assert_allclose(2 * plain_low["theta"], plain_high["theta"], rtol=1e-6)
    np.testing.assert_allclose(2 * fast_low["theta"], fast_high["theta"], rtol=1e-6)


def test_a_diverging_trial_is_recorded_and_never_best():
    Path("study.yaml").write_text(TINY + "method: lista\nrecipe: end-to-end\nlearning_rate: [1e12, 1e-3]")
    printed = unfold("run", "study.yaml").stdout
    wild, calm = rows("study.h5")
    assert (wild["status"], calm["status"]) == ("diverged", "done")
    assert np.isnan(wild["nmse_db"])
    first, second = printed.splitlines()[2:4]
    assert first.split()[0] == "1" and calm["id"] in first
    assert second.split()[:3] == ["-", "lista", "diverged"]


def test_the_ranking_pools_seeds_and_chooses_on_validation():
    path = run_job(TINY + "method: [ista, oracle]\nlambda: [0.4, 0.1, 2]\nseed: [1, 2, 3]")
    lines = [line.split() for line in unfold("show", path).stdout.splitlines()[2:6]]
    ista = [row for row in rows(path) if row["method"] == "ista"]
    by_lambda = [[row for row in ista if row["lambda"] == value] for value in (0.4, 0.1, 2)]
    by_lambda.sort(key=lambda repeats: np.mean([row["val_nmse_db"] for row in repeats]))
    for line, repeats in zip(lines, by_lambda, strict=False):
        test = [row["nmse_db"] for row in repeats]
        assert line[3:6] == [f"{np.mean(test):.2f}", "+-", f"{np.std(test, ddof=1):.2f}"]
        assert line[-1] == f"lambda={repeats[0]['lambda']:g}"
    assert lines[3][:2] == ["-", "oracle"]


def test_csv_has_one_row_a_trial():
    path = run_job(TINY + "method: [lista-cpss, ista]\np_schedule: [1, 2.5]")
    printed = list(csv.DictReader(io.StringIO(unfold("show", path, "--csv").stdout)))
    assert [float(line["nmse_db"]) for line in printed] == [row["nmse_db"] for row in rows(path)]
    assert [line["p_schedule"] for line in printed] == ["[1, 2.5]", ""]


def test_a_problem_without_signals_fails_alone():
    path = run_job(TINY + "method: ista\ndensity: [0.000001, 0.1]", status=1)
    empty, usual = rows(path)
    assert (empty["status"], usual["status"]) == ("failed", "done")
    assert "raise density" in empty["message"]
