"""Times `unfold apply`, file to file on one core, beside the same network in float32 NumPy; then the commands
that should answer at once. unfold's times include its start; NumPy's leave out Python's start and imports.
"""

from pathlib import Path

import h5py
import numpy as np
import scipy.io
from measure import COMPARISON, HERE, comparison, print_heading, print_row, run, run_peer, scratch_folder

JOB = "method: lista-cpss\nsteps: 100\nvalidation_samples: 64\n"
CASES = {  # (m, n): signals and the output's extension
    (250, 500): [(1, "npy"), (100, "npy"), (10000, "npy"), (10000, "mat"), (10000, "csv")],
    (20, 40): [(10000, "npy"), (1000000, "npy")],
}
NUMPY_BATCH = 256
FILES = {  # how to save and load
    "npy": (np.save, np.load),
    "mat": (lambda path, x: scipy.io.savemat(path, {"x": x}), lambda path: scipy.io.loadmat(path)["x"]),
    "csv": (lambda path, x: np.savetxt(path, x, "%.9g", ","), lambda path: np.loadtxt(path, delimiter=",")),
}


def numpy_layers(y, a, trial):
    x = np.zeros((len(y), a.shape[1]), np.float32)
    for w, gamma, theta, spared in zip(*trial, strict=True):
        v = x + (gamma * (y - x @ a.T)) @ w.T
        size = np.abs(v)
        cut = np.partition(size, -spared - 1, axis=1)[:, [-spared - 1]]
        x = v - np.clip(v, -theta, theta) * (size <= np.maximum(cut, theta))
    return x


def numpy_apply(path, extension):
    with h5py.File(path) as study:
        (problem,), (group,) = study["problems"].values(), study["trials"].values()
        a, trial = problem["A"][()], [group[name][()] for name in ("W", "gamma", "theta", "support")]
    y = np.load("y.npy")
    x = np.empty((len(y), a.shape[1]), np.float32)
    for i in range(0, len(y), NUMPY_BATCH):
        x[i : i + NUMPY_BATCH] = numpy_layers(y[i : i + NUMPY_BATCH], a, trial)
    FILES[extension][0](f"peer.{extension}", x)


def save_measurements(path, count):
    with h5py.File(path) as study:
        y = next(iter(study["problems"].values()))["y_test"][()]
    np.save("y.npy", np.resize(y, (count, y.shape[1])))


def compare(unfold, study, count, extension):
    save_measurements(study, count)
    repeats = 9 if count <= 100 else 1
    ours = min(run(unfold, "apply", study, "y.npy", "-o", f"x.{extension}") for _ in range(repeats))
    peer = run_peer("apply", f"numpy_apply({study!r}, {extension!r})", repeats)
    x, expected = (FILES[extension][1](f"{name}.{extension}") for name in ("x", "peer"))
    assert np.linalg.norm(x - expected) < 0.01 * np.linalg.norm(expected)
    return comparison(ours, peer)


def time_answers(unfold):
    job = HERE.parents[1] / "jobs/quickstart.yaml"
    run(unfold, "run", job, "--set", "steps=20", "--set", "test_samples=64", "--set", "validation_samples=64")
    save_measurements("quickstart.h5", 1)
    with h5py.File("quickstart.h5") as study:
        ids = dict(zip(study["results/method"].asstr(), study["results/id"].asstr(), strict=True))
    commands = {"plan": ["plan", job], "show": ["show", "quickstart.h5"]}
    for method in ("lista-cpss", "lista"):
        apply = ["apply", "quickstart.h5", "y.npy", "-o", "x.npy", "--trial", ids[method]]
        commands[f"apply, one signal, {method}"] = apply
    print_heading("command, on the quickstart study", "ms", "MB")
    for name, arguments in commands.items():
        seconds, megabytes, _ = min(run(unfold, *arguments) for _ in range(5))
        print_row(name, f"{1e3 * seconds:.0f}", f"{megabytes:.0f}")


def main():
    with scratch_folder(__doc__) as unfold:
        print_heading("problem", "signals", "output", *COMPARISON)
        for (m, n), cases in CASES.items():
            Path(f"{m}.yaml").write_text(JOB + f"m: {m}\nn: {n}\n")
            run(unfold, "run", f"{m}.yaml")
            for count, extension in cases:
                cells = compare(unfold, f"{m}.h5", count, extension)
                print_row(f"{m} x {n}", f"{count:,}", f".{extension}", *cells)
        time_answers(unfold)


if __name__ == "__main__":
    main()
