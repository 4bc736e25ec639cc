"""What a classification problem chose."""

from dataclasses import dataclass

import numpy as np

from .grid import Entry, Grid, Trial, by_problem
from .plot import at_most
from .study import Array

MOST_SELECTIONS = 4


@dataclass
class Selection:
    """The trial of lowest cross-validated loss under one seed. Its features are in order of weight."""

    title: str
    suffix: str  # of its figures' names
    entry: Entry
    rivals: list[tuple[Entry, Trial]]  # all of that seed
    all_names: Array
    arrays: dict[str, Array]  # features, coefficients, standardised, frequency
    intercept: float

    @property
    def names(self) -> list[str]:
        return list(self.all_names[self.arrays["features"]])


def selections(grid: Grid) -> tuple[list[Selection], str]:
    """Those of the user's own data, or else of the last synthetic problem; and a note of any left out."""
    own = [entry for entry in grid.classifiers if "data" in entry.settings]
    problems = by_problem(own) or dict(list(by_problem(grid.classifiers).items())[-1:])
    shown, note = at_most(problems, MOST_SELECTIONS)
    return [_selection(grid, title, i, entries) for i, (title, entries) in enumerate(shown.items())], note


def simplest_best(trial: Trial) -> tuple[float, float, float]:
    """The order in which unfold chooses."""
    return trial["cv_loss"], trial["sparsity"], -trial["ridge"]


def verdict(grid: Grid, entries: list[Entry], score: str) -> float:
    """A score of the whole procedure, as the mean over the seeds of these entries' problem."""
    problems = {trial["problem"] for entry in entries for trial in entry.done}
    return float(np.mean([grid.study.attributes(f"problems/{name}")[score] for name in sorted(problems)]))


def _selection(grid: Grid, title: str, index: int, entries: list[Entry]) -> Selection:
    first = entries[0].done[0]
    rivals = [(entry, t) for entry in entries for t in entry.done if t["problem"] == first["problem"]]
    entry, trial = min(rivals, key=lambda rival: simplest_best(rival[1]))
    stored = grid.study.weights(trial["id"])
    order = np.argsort(-np.abs(stored["standardised"]), kind="stable")
    return Selection(
        f"{title} seed={first['seed']}",
        f"-{index + 1}" if index else "",
        entry,
        rivals,
        grid.study.array(f"problems/{first['problem']}/feature_names"),
        {name: stored[name][order] for name in ("features", "coefficients", "standardised", "frequency")},
        float(stored["intercept"]),
    )
