"""Test NMSE over two axes of the grid."""

import math
import re
from itertools import combinations
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis

from ..grid import Entry, Grid, best_of_each, group, text
from ..page import Blocks
from ..plot import Plot, at_most, label
from ..study import InputError

MOST_TICKS, MOST_WRITTEN_CELLS, LONGEST_TICK = 14, 72, 24


def section(grid: Grid) -> Blocks:
    ranked = [entry for entry in grid.scored if entry.score < math.inf]
    axes = grid.axes or _default_axes(grid, ranked)
    if not axes:
        return
    x, y = axes
    entries = _having(ranked, x, y)
    if not entries:
        raise InputError(f"no ranked trial has both {x} and {y}, so there is no heat map over them")
    others = [key for key in grid.problem_keys if key not in axes]
    panels, note = at_most(group(entries, lambda entry: entry.describe(others)))
    caption = (
        f"Test NMSE in dB over {x} and {y}; brighter is better, on each panel's own scale. Where other "
        "settings vary too, a cell shows the best on validation. --axes chooses other keys."
    )
    plot = Plot("heat-map", caption + note, len(panels))
    columns, rows = _values(entries, x), _values(entries, y)
    for panel, (title, cells) in zip(plot.axes, panels.items(), strict=True):
        errors = np.full((len(rows), len(columns)), math.nan)
        for entry in best_of_each(cells, lambda entry: (entry.place[x], entry.place[y])):
            errors[rows[entry.place[y]], columns[entry.place[x]]] = entry.mean("nmse_db")
        label(panel, title, x, y)
        _draw(plot, panel, errors)
        plot.left = 0.5 + 0.075 * _set_ticks(panel.yaxis, list(rows))
        if (longest := _set_ticks(panel.xaxis, list(columns))) * len(columns) > 34:
            panel.tick_params("x", labelrotation=90)
            plot.bottom = 0.45 + 0.075 * longest
    yield plot


def _default_axes(grid: Grid, entries: list[Entry]) -> tuple[str, ...]:
    """Lambda and schedule if they span a map, or else the pair of keys that fills most cells."""

    def cells(pair: tuple[str, str]) -> int:
        filled = {(e.place[pair[0]], e.place[pair[1]]) for e in _having(entries, *pair)}
        xs, ys = len({x for x, _ in filled}), len({y for _, y in filled})
        return len(filled) if len(filled) > max(xs, ys) else 0

    if cells(("lambda", "schedule")):
        return "lambda", "schedule"
    keys = [key for key in grid.varying if len(_values(entries, key)) > 1]
    return max(filter(cells, combinations(keys, 2)), key=cells, default=())[::-1]


def _having(entries: list[Entry], x: str, y: str) -> list[Entry]:
    return [entry for entry in entries if x in entry.place and y in entry.place]


def _values(entries: list[Entry], key: str) -> dict[Any, int]:
    """Each value's place: numbers and schedules in rising order, words in the job's."""

    def order(value: Any) -> list[float]:
        return [float(n) for n in re.findall(r"\d+\.?\d*", value)] if isinstance(value, str) else [value]

    values = dict.fromkeys(entry.place[key] for entry in entries if key in entry.place)
    return {value: place for place, value in enumerate(sorted(values, key=order))}


def _draw(plot: Plot, axes: Axes, errors: Any) -> None:
    image = axes.imshow(errors, cmap="viridis_r", aspect="auto", interpolation="none")
    axes.grid(False)
    if errors.size > MOST_WRITTEN_CELLS or errors.shape[1] > 7 or errors.shape[0] > MOST_TICKS:
        plot.figure.colorbar(image, axes.inset_axes((1.03, 0, 0.04, 1)))
        plot.right = 0.8
        return
    darkness = np.asarray(image.norm(errors))
    for row, column in np.argwhere(~np.isnan(errors)):
        ink = "white" if darkness[row, column] > 0.45 else "black"
        axes.text(column, row, f"{errors[row, column]:.1f}", ha="center", va="center", color=ink, fontsize=8)


def _set_ticks(axis: Axis, values: list[Any]) -> int:
    """Returns the length of the longest label."""
    places = range(0, len(values), math.ceil(len(values) / MOST_TICKS))
    labels = [text(values[place]) for place in places]
    labels = [word if len(word) <= LONGEST_TICK else word[: LONGEST_TICK - 1] + "…" for word in labels]
    axis.set_ticks(places, labels)
    return max(map(len, labels))
