"""Training on a fixed set: does the network learn the problem, or the samples?"""

from statistics import fmean

import numpy as np

from ..curves import plot_learning, trained
from ..grid import Entry, Grid, Trial, group
from ..page import Blocks, Table, Verdict, number
from ..study import Study

GAP_DB = 3


def section(grid: Grid) -> Blocks:
    networks = trained(grid.study, [entry for entry in grid.scored if entry.has_fixed_set])
    if not networks:
        return
    training = {e: fmean(_training_db(grid.study, trial) for trial in e.done) for e in networks}
    for recipe, entries in group(networks, lambda entry: entry.settings["recipe"]).items():
        gaps = [entry.mean("val_nmse_db") - training[entry] for entry in entries]
        yield Verdict(
            f"Does {recipe} generalise from the fixed set?",
            [gap < GAP_DB for gap in gaps],
            f"The stored network's held-out NMSE must be within {GAP_DB} dB of its training NMSE; "
            f"the widest gap is {max(gaps):.1f} dB.",
        )
    yield plot_learning("overfitting", "Training on a fixed set of samples.", grid.study, networks)
    yield Table([_row(entry, training[entry]) for entry in networks])


def _training_db(study: Study, trial: Trial) -> float:
    """At the record of the parameters that were kept, which need not be the last."""
    history = study.history(trial["id"])
    kept = np.nan_to_num(abs(history["val_nmse_db"] - trial["val_nmse_db"]), nan=np.inf).argmin()
    return float(history["train_nmse_db"][kept])


def _row(entry: Entry, training: float) -> dict[str, str]:
    return {
        "problem": entry.problem,
        "method": entry.name,
        "training (dB)": number(training),
        "held out (dB)": number(entry.mean("val_nmse_db")),
        "test (dB)": number(entry.mean("nmse_db")),
    }
