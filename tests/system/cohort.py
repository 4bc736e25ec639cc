"""A small labelled table with three telling genes, and what `select` and `apply` make of it."""

import csv
import io

import h5py
import numpy as np
from program import unfold, values

TELLING = [3, 17, 40]
GENES = [f"gene{j}" for j in range(60)]


def draw(samples=80, seed=0):
    """Values to three decimals, so that every format holds the same, and classes 0 and 1."""
    x = np.random.default_rng(seed).standard_normal((samples, len(GENES)))
    y = np.arange(samples) % 2
    x[:, TELLING] += np.outer(y, [2, -2, 2])
    return x.round(3), y


def write(path, lines, **dialect):
    with open(path, "w", newline="") as file:
        csv.writer(file, **dialect).writerows(lines)
    return path


def write_expression(path, x, genes=GENES):
    """Genes in rows, as most expression tables have them."""
    header = ["gene", *(f"p{i}" for i in range(len(x)))]
    return write(path, [header, *([gene, *row] for gene, row in zip(genes, x.T.tolist(), strict=True))])


def write_labels(path, y):
    """In the reverse of the table's order."""
    named = [[f"p{i}", ["healthy", "tumour"][label]] for i, label in enumerate(y)]
    return write(path, [["patient", "tissue"], *named[::-1]])


def write_libsvm(path, x, y, first):
    with open(path, "w") as file:
        for row, label in zip(x.tolist(), y, strict=True):
            print(f"{2 * label - 1:+d}", *(f"{j}:{v}" for j, v in enumerate(row, first) if v), file=file)
    return path


def chosen(path):
    """The arrays and attributes of a study's one problem, and the arrays of its chosen trial."""
    with h5py.File(path) as study:
        (problem,) = study["problems"].values()
        trial = study["trials"][problem.attrs["chosen"]]
        return {name: values(item) for name, item in [*problem.items(), *trial.items()]} | dict(problem.attrs)


def select(*arguments, study="study.h5"):
    printed = unfold("select", *arguments, "-o", study).stdout
    return chosen(study) | {"printed": printed}


def select_arrays(x, y, *arguments, name="study"):
    np.savez(f"{name}.npz", x=x, y=y)
    return select(f"{name}.npz", *arguments, study=f"{name}.h5")


def predict(*arguments, study="study.h5"):
    """The samples' names, classes and probabilities."""
    _, *lines = csv.reader(io.StringIO(unfold("apply", study, *arguments).stdout))
    names, classes, probabilities = zip(*lines, strict=True)
    return list(names), list(classes), np.array(probabilities, float)


def probability(model, x):
    return 1 / (1 + np.exp(-x[:, model["features"]] @ model["coefficients"] - model["intercept"]))
