"""Running the built program as a user does, and reading what it leaves."""

import os
import subprocess
from pathlib import Path

import h5py
import numpy as np

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("UNFOLD_BUILD", ROOT / "build"))
SHARED_DATA = ROOT.parent / "shared" / "data"

# Small enough that a trial takes a few hundredths of a second.
TINY = "m: 20\nn: 40\nlayers: 4\nsteps: 60\ntest_samples: 100\nvalidation_samples: 100\n"

# What may differ between two runs that computed the same.
CIRCUMSTANCES = {"seconds", "signal_seconds", "run", "position"}


def command(*arguments, ranks=None):
    launcher = (
        [
            "mpirun",
            "--mca",
            "orte_execute_quiet",
            "1",
            "--oversubscribe",
            "--bind-to",
            "none",
            "-n",
            str(ranks),
        ]
        if ranks
        else []
    )
    return [*launcher, str(BUILD / "unfold"), *map(str, arguments)]


def unfold(*arguments, ranks=None, status=0, **options):
    result = subprocess.run(
        command(*arguments, ranks=ranks),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=120,
        **options,
    )
    assert result.returncode == status, result.stderr
    return result


def run_job(text, *arguments, name="study", **options):
    """Writes NAME.yaml in the current folder, runs it, and returns the path of the study."""
    Path(f"{name}.yaml").write_text(text)
    unfold("run", f"{name}.yaml", *arguments, **options)
    return Path(f"{name}.h5")


def values(dataset):
    return dataset.asstr()[()] if dataset.dtype == object else dataset[()]


def rows(path):
    """The results, a dictionary for each trial."""
    with h5py.File(path) as study:
        columns = {name: values(dataset) for name, dataset in study["results"].items()}
    return [{name: column[i] for name, column in columns.items()} for i in range(len(columns["id"]))]


def contents(path):
    """Every computed value of a study, by name."""
    found = {
        f"results/{row['id']}/{name}": value
        for row in rows(path)
        for name, value in row.items()
        if name not in CIRCUMSTANCES | {"trial"}
    }

    def note(name, item):
        if isinstance(item, h5py.Dataset) and name.startswith(("trials/", "problems/")):
            found[name] = values(item)

    with h5py.File(path) as study:
        study.visititems(note)
    return found


def assert_same_study(path, other):
    """Bit for bit."""
    np.testing.assert_equal(contents(path), contents(other))
