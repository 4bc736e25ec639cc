"""Theorem 1: a LISTA that recovers its signals has W2 -> I - W1 A and theta -> 0 with depth."""

import math
from dataclasses import dataclass

import numpy as np

from ..curves import draw_by_layer
from ..grid import Entry, Grid
from ..page import Blocks, Table, Text, Verdict, number
from ..plot import COLOURS, DASHES, Plot, at_most, label
from ..study import Array, Study

FALL = 0.5  # from the first third of the layers to the last third
RECOVERS_DB, LEAST_LAYERS = -10, 4


@dataclass
class Case:
    """Each array is (seed, layer). The first layer has no gap: its W2 multiplies zero."""

    entry: Entry
    start: Array
    gap: Array
    theta: Array

    @classmethod
    def read(cls, study: Study, entry: Entry) -> "Case":
        def stack(name: str) -> Array:
            return np.array([study.array(f"trials/{trial['id']}/{name}") for trial in entry.done])

        start = stack("coupling_gap_start")
        theta = np.array([trial["theta"][: start.shape[1]] for trial in entry.done])
        return cls(entry, start, stack("coupling_gap"), theta)

    @property
    def objection(self) -> str:
        """Why this is no evidence, if it is none."""
        settings = self.entry.settings
        objections = {
            "too few layers": self.gap.shape[1] < LEAST_LAYERS,
            "the coupling was built in": settings["recipe"] == "fast" or not settings["coupling_noise"],
            "the layers share their matrices": settings.get("tied") == "true",
            "only the last layer's error counts": not self.entry.every_layer_counts,
            "the measurements are not free of noise": settings.get("snr_db") != math.inf,
            f"it does not recover its signals to {RECOVERS_DB} dB": self.entry.mean("nmse_db") > RECOVERS_DB,
        }
        return next((objection for objection, applies in objections.items() if applies), "")


def section(grid: Grid) -> Blocks:
    entries = [entry for entry in grid.scored if "coupling_noise" in entry.settings]
    cases = [
        Case.read(grid.study, e) for e in entries if f"trials/{e.done[0]['id']}/coupling_gap" in grid.study
    ]
    if not cases:
        return
    evidence = [case for case in cases if not case.objection]
    yield Text(
        "If LISTA recovers every noiseless signal as the layers grow, then the gap W2 - (I - W1 A) and the "
        "thresholds tend to zero. Only a network that started off that coupling can test this. Early and "
        "late are the means over the first and the last third of the layers."
    )
    yield Verdict(
        "Does the coupling gap fall with depth?",
        [ok for c in evidence for ok in _late(c.gap) < FALL * np.minimum(_early(c.gap), _late(c.start))],
        f"Each trial's late gap must be under {FALL:g} of its early gap, and of the gap before training.",
    )
    yield Verdict(
        "Do the thresholds fall with depth?",
        [ok for case in evidence for ok in _late(case.theta) < FALL * _early(case.theta)],
        f"Each trial's late threshold must be under {FALL:g} of its early one.",
    )
    yield _plot(evidence or cases)
    yield Table([_row(case) for case in cases])


def _early(values: Array) -> Array:
    third = max((values.shape[1] - 1) // 3, 1)
    return np.asarray(values[:, 1 : 1 + third].sum(axis=1) / third)


def _late(values: Array) -> Array:
    third = max((values.shape[1] - 1) // 3, 1)
    return np.asarray(values[:, -third:].sum(axis=1) / third)


def _row(case: Case) -> dict[str, str]:
    figures = {
        "gap before": _late(case.start),
        "early gap": _early(case.gap),
        "late gap": _late(case.gap),
        "early θ": _early(case.theta),
        "late θ": _late(case.theta),
    }
    return (
        {"problem": case.entry.problem, "method": case.entry.name}
        | {name: number(values.mean(), ".3f") for name, values in figures.items()}
        | {"test NMSE (dB)": number(case.entry.mean("nmse_db")), "no evidence, since": case.objection}
    )


def _plot(cases: list[Case]) -> Plot:
    shown, note = at_most({f"{case.entry.name}, {case.entry.problem}": case for case in cases}, 4)
    caption = "The gap's spectral norm and the threshold at each layer: the mean over seeds, and their range."
    plot = Plot("theorem1", caption + note, 2 * len(shown), columns=2)
    for gap, theta, (title, case) in zip(plot.axes[::2], plot.axes[1::2], shown.items(), strict=True):
        before = {"label": "before training", "color": COLOURS["ista"], "linestyle": DASHES[1]}
        after = {"label": "after training", "color": COLOURS["lista"]}
        for axes, values, style in (
            (gap, case.start, before),
            (gap, case.gap, after),
            (theta, case.theta, after),
        ):
            draw_by_layer(axes, values.mean(axis=0), style)
            layers = np.arange(1, values.shape[1] + 1)
            axes.fill_between(
                layers, values.min(axis=0), values.max(axis=0), color=style["color"], alpha=0.2, linewidth=0
            )
        for axes, quantity in (gap, "‖W2 − (I − W1 A)‖₂"), (theta, "threshold θ"):
            label(axes, title, "layer", quantity)
            axes.set_ylim(bottom=0)
    return plot
