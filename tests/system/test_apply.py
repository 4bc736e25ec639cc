"""`unfold apply`, and the library under it."""

import os
import shutil
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest
import scipy.io
from own_data import QUICK, M, N, gaussian_matrix, save, sparse_signals
from program import BUILD, SHARED_DATA, TINY, command, rows, run_job, unfold
from reference import REPLAYS, nmse_db

READERS = {
    "x.npy": np.load,
    "x.h5": lambda path: h5py.File(path)["x"][()],
    "x.mat": lambda path: scipy.io.loadmat(path)["x"],
    "x.csv": lambda path: np.loadtxt(path, delimiter=",", ndmin=2, dtype=np.float32),
}


@pytest.fixture(scope="module")
def every_method(tmp_path_factory):
    """On a rank-deficient matrix with unequal columns, so that units and the rank have to be restored."""
    os.chdir(tmp_path_factory.mktemp("every_method"))
    a, lengths = gaussian_matrix(), np.logspace(0, 1, N)
    a[-1] = a[0]
    files = save(matrix=a * lengths / 10, signals=sparse_signals(500) / lengths)
    return run_job(
        f"{QUICK}{files}method: [{', '.join(REPLAYS)}, lasso, grasp, cosamp, oracle]\n"
        "grid: [{}, {method: lista-cpss, tied: true, thresholds: per-coordinate, p_schedule: [2.5, 10]}]"
    ).resolve()


@pytest.fixture
def study(every_method):
    """The study, with its test set as y.npy and truth.npy."""
    with h5py.File(every_method) as file:
        (problem,) = file["problems"].values()
        save(y=problem["y_test"][()], truth=problem["x_test"][()])
    return Path(shutil.copy(every_method, "study.h5"))


def trial_of(path, method):
    return next(row["id"] for row in rows(path) if row["method"] == method)


def printed_nmse(result):
    return float(result.stdout.split("NMSE: ")[1].split()[0])


def refusal(*arguments, **options):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    message = unfold("apply", *arguments, status=2, **options).stderr
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
    assert message.count("unfold:") == 1
    return message


def test_every_trial_gives_its_test_nmse(study):
    for row in rows(study):
        if row["method"] != "oracle":
            result = unfold(
                "apply", study, "y.npy", "-o", "x.npy", "--truth", "truth.npy", "--trial", row["id"][:7]
            )
            assert printed_nmse(result) == pytest.approx(row["nmse_db"], abs=0.002), row["method"]
            assert nmse_db(np.load("x.npy"), np.load("truth.npy")) == pytest.approx(row["nmse_db"], abs=0.002)


def test_a_nonlinear_trial_gives_its_test_nmse():
    path = run_job(QUICK + "method: nlista\nlink_a: 2\nlink_b: 1\n" + save(matrix=3 * gaussian_matrix()))
    (row,) = rows(path)
    problem = f"{path}:problems/{row['problem']}"
    result = unfold("apply", path, f"{problem}/y_test", "--truth", f"{problem}/x_test")
    assert printed_nmse(result) == pytest.approx(row["nmse_db"], abs=0.002)


def test_the_default_is_the_best_on_validation_but_for_the_oracle(study):
    best = min((row for row in rows(study) if row["method"] != "oracle"), key=lambda row: row["val_nmse_db"])
    assert best["id"] in unfold("apply", study, "y.npy", "-o", "x.npy").stdout
    assert "needs the true signals" in refusal(
        study, "y.npy", "-o", "x.npy", "--trial", trial_of(study, "oracle")
    )


@pytest.mark.parametrize("name", READERS)
def test_estimates_have_the_inputs_orientation(study, name):
    unfold("apply", study, "y.npy", "-o", "plain.npy")
    y, x = np.load("y.npy"), np.load("plain.npy")
    one = x[0] if name in ("x.npy", "x.h5") else x[:1].T
    for given, expected in [(y, x), (y.T, x.T), (y[:1], x[:1]), (y[0], one)]:
        np.save("given.npy", given)
        unfold("apply", study, "given.npy", "-o", name)
        assert READERS[name](name).shape == expected.shape
        np.testing.assert_allclose(READERS[name](name), expected, atol=1e-4)


def test_a_square_input_needs_the_setting(study):
    unfold("apply", study, "y.npy", "-o", "plain.npy")
    np.save("square.npy", np.load("y.npy")[:M].T)
    assert "give --samples-in" in refusal(study, "square.npy", "-o", "x.npy")
    unfold("apply", study, "square.npy", "-o", "x.npy", "--samples-in", "columns")
    np.testing.assert_allclose(np.load("x.npy").T, np.load("plain.npy")[:M], atol=1e-4)


@pytest.mark.parametrize(("count", "method"), [(5, "lasso"), (60001, "fista")])
def test_ranks_change_no_bit(study, count, method):
    x = sparse_signals(count)
    save(y=(x @ gaussian_matrix().T).T, truth=x)
    arguments = (study, "y.npy", "--truth", "truth.npy", "--trial", trial_of(study, method), "-o", "x.npy")
    alone, estimates = unfold("apply", *arguments).stdout, np.load("x.npy")
    assert unfold("apply", *arguments, ranks=3).stdout == alone
    assert np.array_equal(np.load("x.npy"), estimates)


def peak_kilobytes(study, count):
    np.lib.format.open_memmap("zeros.npy", "w+", np.float32, (count, M))
    arguments = command("apply", study, "zeros.npy", "-o", "x.npy", "--trial", trial_of(study, "ista"))
    result = subprocess.run(["time", "-f", "%M", *arguments], capture_output=True, text=True, check=True)
    return int(result.stderr)


@pytest.mark.skipif("asan" in BUILD.name, reason="the sanitizer holds on to freed memory")
def test_memory_does_not_grow_with_the_input(study):
    assert peak_kilobytes(study, 500_000) < peak_kilobytes(study, 50_000) + 2000


def test_the_input_chooses_among_problems():
    path = run_job(TINY + "method: [ista, fista]\ngrid: [{m: 10}, {snr_db: [20, 30]}]")
    save(short=np.ones((3, 10)), long=np.ones((3, 20)), wrong=np.ones((3, 7)))
    (short,) = (row for row in rows(path) if row["m"] == 10 and row["method"] == "fista")
    assert short["id"] in unfold("apply", path, "short.npy", "-o", "x.npy").stdout
    heading, *listed = refusal(path, "long.npy", "-o", "x.npy").splitlines()
    assert "2 problems that fit the input" in heading
    assert [line.split()[1:] for line in listed] == [["fista", "snr_db=20"], ["fista", "snr_db=30"]]
    assert "fits no problem" in refusal(path, "wrong.npy", "-o", "x.npy")
    assert "must have 10 values" in refusal(path, "long.npy", "-o", "x.npy", "--trial", short["id"])


def test_trials_without_a_model_say_why():
    path = run_job(
        TINY + "keep_weights: best\ngrid: [{method: [ista, alista]}, "
        "{method: lista, recipe: end-to-end, learning_rate: 1e9}]"
    )
    save(y=np.ones(M))
    unfold("apply", path, "y.npy", "-o", "x.npy")
    assert "were not kept" in refusal(path, "y.npy", "-o", "x.npy", "--trial", trial_of(path, "ista"))
    assert "diverged" in refusal(path, "y.npy", "-o", "x.npy", "--trial", trial_of(path, "lista"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("y.npy", "say where the estimates go"),
        ("y.npy -o ./y.npy", "is an input"),
        ("y.npy -o link.npy", "is an input"),
        ("both.h5:y -o both.h5", "is an input"),
        ("y.npy --truth truth.npy -o truth.npy", "is an input"),
        ("y.npy -o study.h5", "is a study"),
        ("y.npy -o x.xlsx", "must end in"),
        ("y.npy -o x.npy --trial xyz", "has no trial 'xyz'"),
        ("y.npy -o x.npy --trial=", "trials whose ids start with"),
        ("y.npy -o x.npy --truth few.npy", "few.npy has 3 samples, but y.npy has 75"),
        ("y.npy -o x.npy --truth zeros.npy", "is all zeros"),
        ("y.npy -o x.npy --samples-in both", "must be rows or columns"),
        ("gap.npy -o old.csv", "row 76, column 1 (counting from 1) is NaN"),
        ("huge.npy -o x.npy", "sample 76 is not finite, or so much larger"),
    ],
)
def test_bad_requests_change_nothing(study, arguments, message):
    y = np.load("y.npy")
    save(few=np.ones((3, N)), zeros=np.zeros((len(y), N)))
    save(gap=np.vstack([y, np.full(M, np.nan)]), huge=np.vstack([y, np.full(M, 3e38)]))
    Path("link.npy").symlink_to("y.npy")
    Path("old.csv").write_text("1,2\n")
    with h5py.File("both.h5", "w") as file:
        file["y"] = y
    assert message in refusal(study, *arguments.split(), ranks=2 if "huge" in arguments else None)


def test_damaged_weights_are_refused(study):
    trial = trial_of(study, "lista")
    with h5py.File(study) as file:
        place = file[f"trials/{trial}/W1"].id.get_chunk_info(0).byte_offset
    with study.open("r+b") as file:
        file.seek(place + 40)
        file.write(b"damage")
    assert "missing or damaged" in refusal(study, "y.npy", "-o", "x.npy", "--trial", trial)


@pytest.mark.parametrize("method", ["lista", "lvamp", "fista"])
def test_the_library_serves_threads_and_leaves_its_host_alone(study, method):
    subprocess.run([BUILD / "tests/tools/model_threads", study, trial_of(study, method)], check=True)


@pytest.mark.skipif(not SHARED_DATA.is_dir(), reason="the public data sets are absent")
@pytest.mark.parametrize("key", ["signals", "test_signals"])
def test_chen_and_lius_files_train_and_apply_as_they_are(key):
    matrix, signals = SHARED_DATA / "D.mat", SHARED_DATA / "xtest_n500_p10.npy"
    path = run_job(
        f"method: alista\nsteps: 40\nvalidation_samples: 64\nsnr_db: inf\nmatrix: {matrix}\n{key}: {signals}"
    )
    (row,) = rows(path)
    save(y=scipy.io.loadmat(matrix)["D"] @ np.load(signals))
    nmse = printed_nmse(unfold("apply", path, "y.npy", "-o", "x.mat", "--truth", signals))
    assert scipy.io.loadmat("x.mat")["x"].shape == (500, 1000)
    assert nmse < -25
    assert key == "signals" or nmse == pytest.approx(row["nmse_db"], abs=0.05)
