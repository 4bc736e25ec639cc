"""`unfold select` beside abess, and cosamp beside scikit-learn's OMP, on one core."""

import argparse
import json
import os
import sys
import tempfile
import time
import warnings
from pathlib import Path

os.environ |= {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}

import h5py
import numpy as np
import scipy.io
from abess import LogisticRegression
from measure import HERE, print_heading, print_row, run
from sklearn.datasets import load_svmlight_file
from sklearn.linear_model import orthogonal_mp_gram
from sklearn.model_selection import RepeatedStratifiedKFold

SHAPES = ["100x5000", "500x5000", "1000x10000", "2500x10000"]
SPARSITIES, RIDGES = [1, 2, 5, 10, 20, 50], [0.001, 0.01, 0.1]

ABESS = """
import json, sys
import numpy as np
from abess import LogisticRegression
settings = json.loads(sys.argv[1])
folds = np.load("folds.npy") if settings else None
LogisticRegression(cv=5, **settings).fit(np.load("x.npy"), np.load("y.npy"), cv_fold_id=folds)
"""


def measure(*command, fresh=None):
    """The best seconds of a whole process, tried for two seconds or five times, and its peak MB."""
    runs = []
    while len(runs) < 5 and sum(seconds for seconds, _ in runs) < 2:
        if fresh:
            Path(fresh).unlink(missing_ok=True)
        runs.append(run(*command)[:2])
    return min(runs)


def save_folds():
    with h5py.File("study.h5") as study:
        (problem,) = study["problems"].values()
        np.save("folds.npy", problem["fold"])


def abess_penalties(samples):
    """abess adds alpha |x|^2 to the summed loss, where unfold adds ridge |x|^2 / 2 to the mean."""
    return [ridge * samples / 2 for ridge in RIDGES]


def save_samples(samples, features):
    random = np.random.default_rng(1)
    x = random.standard_normal((samples, features))
    margins = x[:, random.choice(features, 10, replace=False)] @ random.standard_normal(10)
    np.save("x.npy", x)
    np.save("y.npy", (random.logistic(size=samples) < margins).astype(int))


def time_selection(options):
    print_heading(
        "samples x features", "settings", "unfold, s", "abess, s", "times as fast", "MB: ours / peer"
    )
    select = [options.unfold, "select", "x.npy", "--labels", "y.npy", "-o", "study.h5"]
    for shape in options.shapes:
        samples, features = map(int, shape.split("x"))
        save_samples(samples, features)
        same = {"support_size": SPARSITIES, "alpha": abess_penalties(samples)}
        cases = {"defaults": ([], {}), "the same": (["--sparsity", ",".join(map(str, SPARSITIES))], same)}
        for name, (arguments, settings) in cases.items():
            ours = measure(*select, *arguments, fresh="study.h5")
            save_folds()
            peer = measure(sys.executable, "-c", ABESS, json.dumps(settings))
            ratio, memory = f"{peer[0] / ours[0]:.1f}", f"{ours[1]:.0f} / {peer[1]:.0f}"
            print_row(f"{samples:,} x {features:,}", name, f"{ours[0]:.2f}", f"{peer[0]:.2f}", ratio, memory)


def load_expression(path, labels):
    """Genes in rows, and a column for each sample that the labels name."""
    classes = dict(line.split(",") for line in labels.read_text().split()[1:])
    table = np.loadtxt(path, str, delimiter=",", quotechar='"', comments=None)
    columns = [j for j, name in enumerate(table[0]) if name in classes]
    return table[1:, columns].T.astype(float), [classes[name] for name in table[0, columns]]


def load(path, labels):
    if path.suffix == ".csv":
        return load_expression(path, labels)
    if path.suffix == ".mat":
        variables = scipy.io.loadmat(path)
        return variables["X"].astype(float), variables["Y"].ravel()
    if path.suffix == ".txt":
        table = np.loadtxt(path)
        return table[:, 1:], table[:, 0]
    x, y = load_svmlight_file(str(path))
    return x.toarray(), y


def predict_with_unfold(unfold, x, y, new):
    np.savez("train.npz", x=x, y=y)
    np.save("new.npy", new)
    Path("fold.h5").unlink(missing_ok=True)
    run(unfold, "select", "train.npz", "--sparsity", 10, "-o", "fold.h5")
    run(unfold, "apply", "fold.h5", "new.npy", "-o", "classes.npy")
    return np.load("classes.npy")[:, 0]


def predict_with_abess(x, y, new, **settings):
    varies = x.std(axis=0) > 0  # abess fails on a constant column
    return LogisticRegression(support_size=[10], **settings).fit(x[:, varies], y).predict(new[:, varies])


def compare_accuracy(options):
    """Each tool sees a training fold alone, and chooses its ridge there."""
    print_heading("held-out accuracy at s = 10", "unfold", "abess", "abess, ridge chosen likewise")
    for path in options.files:
        x, labels = load(path, options.labels)
        y = np.unique(labels, return_inverse=True)[1]
        correct = []
        for train, test in RepeatedStratifiedKFold(n_repeats=options.repeats, random_state=0).split(x, y):
            fold = x[train], y[train], x[test]
            tuned = predict_with_abess(*fold, alpha=abess_penalties(len(train)), cv=5)
            classes = [predict_with_unfold(options.unfold, *fold), predict_with_abess(*fold), tuned]
            correct.append(np.array(classes) == y[test])
        print_row(path.name, *(f"{accuracy:.3f}" for accuracy in np.hstack(correct).mean(axis=1)))


def time_recovery(options, signals=5000):
    """All of `unfold apply`, with its start and its files, against the peer's solver alone."""
    random = np.random.default_rng(1)
    a = random.standard_normal((250, 500))
    a /= np.linalg.norm(a, axis=0)
    x = random.standard_normal((signals, 500)) * (random.random((signals, 500)) < 0.1)
    np.save("a.npy", a)
    np.save("measured.npy", y := x @ a.T)
    Path("cosamp.yaml").write_text("matrix: a.npy\nsnr_db: inf\nmethod: cosamp\nsparsity: 75\n")
    run(options.unfold, "run", "cosamp.yaml")
    ours, memory = measure(options.unfold, "apply", "cosamp.h5", "measured.npy", "-o", "estimates.npy")

    def show_solver(name, seconds, estimates, *rest):
        recovered = np.linalg.norm(estimates - x, axis=1) < 1e-3 * np.linalg.norm(x, axis=1)
        print_row(
            name, f"{1e6 * seconds / signals:,.0f}", f"{seconds / ours:.1f}", f"{recovered.sum():,}", *rest
        )

    print_heading("solver, s = 75", "µs a signal", "times cosamp's", f"recovered of {signals:,}", "MB")
    show_solver("cosamp", ours, np.load("estimates.npy"), f"{memory:.0f}")
    for kind in "float64", "float32":
        a, y, start = a.astype(kind), y.astype(kind), time.perf_counter()
        estimates = orthogonal_mp_gram(a.T @ a, a.T @ y.T, n_nonzero_coefs=75).T
        show_solver(f"`orthogonal_mp_gram`, {kind}", time.perf_counter() - start, estimates, "")


def main():
    def absolute(text):
        return Path(text).resolve()

    parts = {"select": time_selection, "accuracy": compare_accuracy, "cosamp": time_recovery}
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add(
        "files",
        nargs="*",
        type=absolute,
        help=".mat with X and Y, .txt with the label first, .csv, or libsvm",
    )
    add("--labels", type=absolute, help="sample,class lines for a .csv, which has its genes in rows")
    add("--unfold", type=absolute, default=HERE.parents[1] / "build/unfold")
    add("--parts", nargs="+", choices=parts, default=list(parts))
    add("--shapes", nargs="+", default=SHAPES)
    add("--repeats", type=int, default=4, help="of the five folds that measure accuracy")
    options = parser.parse_args()
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    warnings.simplefilter("ignore")  # OMP warns of each signal that it recovers early
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for part in options.parts:
            if part != "accuracy" or options.files:
                parts[part](options)


if __name__ == "__main__":
    main()
