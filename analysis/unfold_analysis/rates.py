"""The fitted rate and floor against the noise level, for theorems 2 and 3."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from .curves import MOST_ROWS, choose_curves
from .grid import Entry, Grid, by_problem, group
from .plot import Plot, Style, at_most, label

MOST_TICKS = 8


def plot_rates(name: str, grid: Grid, entries: Sequence[Entry]) -> Plot:
    """A row for each set of problems that differ only in their noise."""
    others = [key for key in grid.problem_keys if key != "snr_db"]
    rows, note = at_most(group(entries, lambda entry: entry.describe(others)), MOST_ROWS)
    problems = by_problem(entry for row in rows.values() for entry in row)
    chosen, choice = choose_curves(problems, len(problems))
    caption = "The fitted rate and floor. A hollow point is the last layer's error, where no floor shows yet."
    plot = Plot(name, caption + choice + note, 2 * len(rows), columns=2)
    for rate, floor, (title, row) in zip(plot.axes[::2], plot.axes[1::2], rows.items(), strict=True):
        places = _places(sorted({_snr(entry) for entry in row}))
        points = sorted(
            (point for problem in by_problem(row) for point in chosen[problem]), key=lambda p: _snr(p[0])
        )
        for line in group(points, lambda point: point[1]["label"]).values():
            _draw(rate, floor, [entry for entry, _ in line], places, line[0][1])
        ticks = list(places)[:: -math.ceil(len(places) / MOST_TICKS)]
        for axes, quantity in (rate, "rate (dB a layer)"), (floor, "floor (dB)"):
            axes.set_xticks([places[snr] for snr in ticks], [f"{snr:g}" for snr in ticks])
            label(axes, title, "SNR (dB)", quantity)
        rate.set_ylim(bottom=min(0, rate.get_ylim()[0]), top=1.05 * rate.get_ylim()[1])
    return plot


def _snr(entry: Entry) -> float:
    return float(entry.settings.get("snr_db", math.inf))


def _places(levels: list[float]) -> dict[float, float]:
    """No noise stands a step beyond the least."""
    finite = [snr for snr in levels if snr < math.inf] or [0]
    return {snr: min(snr, finite[-1] + max(10, (finite[-1] - finite[0]) / 4)) for snr in levels}


def _draw(rate: Axes, floor: Axes, line: list[Entry], places: dict[float, float], style: Style) -> None:
    if line[0].method == "oracle":  # without noise it stops at rounding, far below the rest
        noisy = [entry for entry in line if _snr(entry) < math.inf]
        floor.plot(
            [_snr(e) for e in noisy],
            [e.mean("nmse_db") for e in noisy],
            "_",
            markersize=14,
            color=style["color"],
            label="oracle",
        )
        return
    x = np.array([places[_snr(entry)] for entry in line])
    rates, floors, lasts = (np.array([e.mean(c) for e in line]) for c in ("rate_db", "floor_db", "nmse_db"))
    hollow = np.isnan(floors)
    rate.plot(x, rates, marker="o", markersize=4, **style)
    floor.plot(x, np.where(hollow, lasts, floors), marker="o", markersize=4, **style)
    floor.plot(x[hollow], lasts[hollow], "o", color=style["color"], markerfacecolor="white")
