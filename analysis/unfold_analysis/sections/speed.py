"""Accuracy against the time that one signal takes."""

import math

from ..grid import Entry, Grid, by_problem, group
from ..page import Blocks
from ..plot import Plot, at_most, label, logarithmic, look

MARKERS = "os^Dv<>PXp"
MOST_POINTS = 30  # of one method in one panel


def section(grid: Grid) -> Blocks:
    timed = [entry for entry in grid.scored if entry.score < math.inf and entry.mean("signal_seconds") > 0]
    if len(timed) < 2:
        return
    panels, note = at_most(by_problem(timed))
    caption = (
        "Test NMSE against the time to recover one signal, in batches on one core, as measured while the "
        f"study ran. Each point is one choice of settings; of a method with over {MOST_POINTS}, only those "
        "that no faster one beats. The steps trace the best accuracy within a given time."
    )
    plot = Plot("accuracy-against-time", caption + note, len(panels))
    markers = {method: MARKERS[i % len(MARKERS)] for i, method in enumerate(group(timed, lambda e: e.method))}
    for axes, (title, entries) in zip(plot.axes, panels.items(), strict=True):
        axes.step(*_points(_frontier(entries)), where="post", color="#c4c9cf", linewidth=1)
        for method, alike in group(entries, lambda entry: entry.method).items():
            points = _points(_frontier(alike) if len(alike) > MOST_POINTS else alike)
            axes.plot(*points, markers[method], **look(method))
        label(axes, title, "time a signal (µs)", "test NMSE (dB)")
        logarithmic(axes, "x")
    yield plot


def _points(entries: list[Entry]) -> tuple[list[float], list[float]]:
    return [1e6 * e.mean("signal_seconds") for e in entries], [e.mean("nmse_db") for e in entries]


def _frontier(entries: list[Entry]) -> list[Entry]:
    """Those that are better on validation than every faster one."""
    frontier: list[Entry] = []
    for entry in sorted(entries, key=lambda entry: entry.mean("signal_seconds")):
        if not frontier or entry.score < frontier[-1].score:
            frontier.append(entry)
    return frontier
