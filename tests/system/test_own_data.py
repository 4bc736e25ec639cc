"""Studies on a user's own matrix and signals."""

import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest
import scipy.io
from own_data import QUICK, M, N, gaussian_matrix, save, sparse_signals
from program import assert_same_study, command, rows, run_job, unfold
from reference import REPLAYS, replay

A, X = gaussian_matrix(), sparse_signals(400)
METHODS = f"method: [{', '.join(REPLAYS)}]\n"


def scores(path):
    return {row["method"]: row["nmse_db"] for row in rows(path)}


def problem_of(path, *names):
    with h5py.File(path) as study:
        (problem,) = study["problems"].values()
        return [problem[name][()] for name in names]


def planned(text, *arguments, job="job.yaml"):
    Path(job).write_text(text)
    return [
        line.split()[0] for line in unfold("plan", job, *arguments).stdout.split("\n\n")[0].splitlines()[1:]
    ]


def test_weights_replay_in_the_users_units():
    lengths = np.logspace(-1, 1, N)
    path = run_job(QUICK + METHODS + save(matrix=300 * A * lengths, signals=1e-4 * X / lengths))
    np.testing.assert_allclose(problem_of(path, "A")[0], 300 * A * lengths, rtol=1e-6)
    with h5py.File(path) as study:
        for row in rows(path):
            np.testing.assert_allclose(
                replay(study, row), row["nmse_by_layer"], atol=0.01, err_msg=row["method"]
            )


@pytest.mark.parametrize(("a_factor", "x_factor"), [(2.0**40, 2.0**-50), (2.0**-30, 2.0**60)])
def test_scales_change_nothing(a_factor, x_factor):
    plain = run_job(QUICK + METHODS + save(matrix=A, signals=X), name="plain")
    scaled = run_job(QUICK + METHODS + save(matrix=a_factor * A, signals=x_factor * X))
    assert scores(scaled) == pytest.approx(scores(plain), abs=1e-3)


def test_ids_follow_values_not_paths_or_formats():
    Path("data").mkdir()
    scipy.io.savemat("data/all.mat", {"A": A, "X": X.T})
    np.savetxt("data/x.csv", X, delimiter=",")
    job = save(matrix=A, signals=X)
    (plain,) = planned(job)
    assert planned("matrix: all.mat:A\nsignals: [all.mat:X, x.csv]", job="data/job.yaml") == [plain]
    assert planned("matrix: all.mat:A", "--set", "signals=signals.npy", job="data/job.yaml") == [plain]
    assert planned(job + "m: [3, 4]\nn: 7\ndensity: [0.1, 0.2]\ncondition: [1, 9]\nsamples_in: columns") == [
        plain
    ]
    assert planned(job + "train_samples: [5000, 6000]") == [plain]
    np.save("other.npy", np.where(X.max() == X, 0, X))
    assert len(planned("matrix: matrix.npy\nsignals: [signals.npy, other.npy]")) == 2


def test_results_name_files_as_the_user_did():
    Path("data").mkdir()
    np.savez("data/all.npz", A=A, X=X)
    Path("data/job.yaml").write_text(QUICK + "matrix: all.npz:A\nsignals: ./all.npz:X\ntrain_samples: 99")
    unfold("run", "data/job.yaml", "--set", "seed=[1, 2]", ranks=2)
    for row in rows("job.h5"):
        assert (row["matrix"], row["signals"], row["m"], row["n"]) == ("all.npz:A", "./all.npz:X", M, N)
        assert (row["train_samples"], row["validation_samples"], row["test_samples"]) == (99, 60, 60)


def test_the_test_set_is_seeded_and_neither_trains_nor_chooses():
    x = sparse_signals(40, density=0.3).astype(np.float32)
    job = QUICK + "samples_in: rows\n"
    first = run_job(job + save(matrix=A, signals=x), name="first")
    (held_out,) = problem_of(first, "x_test")
    chosen = np.abs(held_out[:, None] - x).sum(axis=2).argmin(axis=1)
    np.testing.assert_allclose(held_out, x[chosen], rtol=1e-6)
    assert len(set(chosen)) == 6

    x[chosen] = 1000 * sparse_signals(6, seed=5)
    second = run_job(job + save(matrix=A, signals=x), name="second")
    assert rows(second)[0]["val_nmse_db"] == rows(first)[0]["val_nmse_db"]
    other_seed = run_job(job + "seed: 2\n" + save(matrix=A, signals=x))
    assert not np.allclose(problem_of(other_seed, "x_test"), problem_of(second, "x_test"))


def test_recorded_measurements_are_used_as_given():
    y = 5 * X @ A.T + 0.01 * np.random.default_rng(3).standard_normal((len(X), M))
    files = save(
        matrix=5 * A,
        signals=X[:300],
        measurements=y[:300].T,
        validation_signals=X[300:370],
        validation_measurements=y[300:370],
        test_signals=X[370:].T,
        test_measurements=y[370:],
    )
    path = run_job(QUICK + files + "snr_db: [0, 10]\ntest_samples: [5, 6]")
    (row,) = rows(path)
    assert (row["train_samples"], row["validation_samples"], row["test_samples"]) == (300, 70, 30)
    assert row["nmse_db"] < -6
    np.testing.assert_allclose(problem_of(path, "y_test")[0], y[370:], rtol=1e-6)


def test_recorded_signals_get_new_noise_in_each_epoch():
    """With a rate of 0 and the whole set in each batch, only the noise can move the training error."""
    job = (
        "layers: 2\nrecipe: end-to-end\nsteps: 150\nlearning_rate: 0\ntrain_samples: 30\nsnr_db: [10, inf]\n"
    )
    path = run_job(job + save(matrix=A, signals=X))
    with h5py.File(path) as study:
        spread = {
            row["snr_db"]: np.ptp(study[f"trials/{row['id']}/history/train_nmse_db"]) for row in rows(path)
        }
    assert spread[np.inf] < 1e-4 < 0.01 < spread[10]


def test_a_run_on_more_ranks_is_the_same():
    job = QUICK + "method: [alista, lista-cp]\n" + save(matrix=A * np.linspace(1, 2, N), signals=X)
    assert_same_study(run_job(job, name="alone"), run_job(job, ranks=2))


def test_a_file_that_changes_during_the_run_fails_its_trials():
    Path("job.yaml").write_text(
        "layers: 4\nrecipe: end-to-end\nsteps: 4000\nseed: [1, 2, 3, 4]\n" + save(matrix=A, signals=X)
    )
    np.save("new.npy", X[::-1])
    with subprocess.Popen(command("run", "job.yaml"), stderr=subprocess.PIPE, text=True) as run:
        assert "trials to run" in run.stderr.readline()
        Path("new.npy").replace("signals.npy")
        assert "signals.npy has changed since the run began" in run.stderr.read()
    assert run.returncode == 1


@pytest.mark.parametrize(
    ("arrays", "extra", "message"),
    [
        ({}, "matrix: absent.npy", "job.yaml:1: matrix: cannot read absent.npy: No such file"),
        ({"matrix": 0 * A}, "", "job.yaml:1: matrix: matrix.npy: every value is zero"),
        (
            {"matrix": A, "signals": np.vstack([X, np.full(N, np.nan)])},
            "",
            "job.yaml:2: signals: signals.npy: row 401",
        ),
        ({"matrix": A, "signals": X[:, 1:]}, "", "is 400 x 39, but a sample must have 40 values"),
        ({"matrix": A, "signals": X[:N]}, "", "set samples_in to rows or columns"),
        ({"matrix": A, "signals": X[:2]}, "", "has 2 signals, but validation and test take 2"),
        (
            {"matrix": A, "signals": X},
            "test_samples: 350",
            "has 400 signals, but validation and test take 410",
        ),
        ({"matrix": A, "signals": X, "test_signals": X.T}, "", "holds the same signals as signals"),
        ({"matrix": A, "measurements": X @ A.T}, "", "job.yaml:2: measurements: needs signals too"),
        ({"signals": X, "measurements": X @ A.T}, "", "needs matrix too"),
        (
            {"matrix": A, "signals": X, "measurements": X[1:] @ A.T},
            "",
            "has 399 samples, but signals.npy has 400",
        ),
        (
            {"matrix": A, "signals": X, "measurements": X @ A.T, "test_signals": X[:9]},
            "",
            "needs test_measurements",
        ),
        (
            {"matrix": A, "measurements": X @ A.T},
            "signals: [a.npy, b.npy]",
            "give each pair a block under grid",
        ),
    ],
)
def test_bad_files_are_refused_before_anything_is_written(arrays, extra, message):
    Path("job.yaml").write_text(save(**arrays) + extra)
    before = set(Path().iterdir())
    (line,) = unfold("run", "job.yaml", status=2).stderr.splitlines()
    assert message in line
    assert set(Path().iterdir()) == before


def with_column(factor):
    return A * np.where(np.arange(N) == 3, factor, 1)


AWKWARD = {
    "a zero column": {"matrix": with_column(0), "signals": X},
    "a column of rounding errors": {"matrix": with_column(1e-15), "signals": X},
    "a faint column": {"matrix": with_column(1e-3), "signals": X},
    "a repeated column": {"matrix": A[:, [1, *range(1, N)]], "signals": X},
    "rank-deficient": {"matrix": np.vstack([A, A[:5]]), "signals": X},
    "tall": {"matrix": gaussian_matrix(60, N), "signals": X},
    "nearly sparse": {"matrix": A, "signals": X + 0.02 * sparse_signals(len(X), density=1, seed=2)},
    "columns in other units": {"matrix": A * np.logspace(-6, 6, N), "signals": X / np.logspace(-6, 6, N)},
    "the same, synthetic": {"matrix": A * np.logspace(-6, 6, N)},
}


@pytest.mark.parametrize("case", AWKWARD)
def test_awkward_data_trains_under_the_defaults(case):
    path = run_job(
        "layers: 8\nsteps: 150\nmethod: [alista, lista, lista-cpss, lamp, lvamp]\n" + save(**AWKWARD[case])
    )
    assert all(score < -6 for score in scores(path).values()), scores(path)


def test_a_small_set_is_not_overfitted():
    job = "layers: 8\nsteps: 1500\n" + save(matrix=A, test_signals=sparse_signals(2000, seed=7))
    few = save(
        signals=X[:200], measurements=X[:200] @ A.T, test_measurements=sparse_signals(2000, seed=7) @ A.T
    )
    found = scores(run_job(job + few + "method: [alista, lista-cpss]"))
    assert found["lista-cpss"] < found["alista"] + 1.5 < -10


def test_trained_matrices_beat_analytic_weights_on_unequal_supports():
    x = sparse_signals(4000, density=np.where(np.arange(N) < 10, 0.4, 0.02))
    found = scores(run_job("layers: 8\nmethod: [alista, lista-cpss]\n" + save(matrix=A, signals=x)))
    assert found["lista-cpss"] < found["alista"] - 2


def test_trained_matrices_learn_correlated_signals_in_deep_networks():
    """Sixty steps do not show this gain, so it is lost if a probe must find it first."""
    x = np.repeat(sparse_signals(3000, n=25), 4, axis=1)
    job = "layers: 10\nsteps: 2000\nbatch: 32\nmethod: [alista, lista-cpss]\n"
    found = scores(run_job(job + save(matrix=gaussian_matrix(50, 100), signals=x)))
    assert found["lista-cpss"] < found["alista"] - 3
