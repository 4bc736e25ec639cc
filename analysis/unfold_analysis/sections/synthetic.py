"""On synthetic samples, how near each method comes to the true classifier."""

import numpy as np

from ..grid import Entry, Grid, group, varies
from ..page import Blocks
from ..plot import DASHES, Plot, at_most, label, logarithmic, look
from ..selection import simplest_best

MEASURES = {
    "estimation_error": "|w - w*| / |w*|",
    "support_recovery": "true features found",
    "test_loss": "test loss",
}
MOST_CURVES = 3  # of one method


def section(grid: Grid) -> Blocks:
    entries = [entry for entry in grid.classifiers if "data" not in entry.settings]
    for key in "samples", "correlation":
        if varies(entries, key):
            yield _plot(
                entries,
                key,
                [other for other in grid.problem_keys if other != key and varies(entries, other)],
            )


def _plot(entries: list[Entry], key: str, others: list[str]) -> Plot:
    curves, note = at_most(group(entries, lambda entry: entry.describe(others)), MOST_CURVES)
    caption = (
        f"Estimation error, support recovery and the loss on fresh samples, against {key}. For each seed, a "
        "method's settings are those of its lowest cross-validated loss; a point is the mean over seeds. "
        "Support recovery does not count false features, so it favours the method that keeps more."
    )
    plot = Plot(f"recovery-against-{key}", caption + note, len(MEASURES))
    for (setting, alike), dash in zip(curves.items(), DASHES, strict=False):
        for method, own in group(alike, lambda entry: entry.method).items():
            points = dict(sorted(group(own, lambda entry: entry.settings[key]).items()))
            style = look(method) | {"label": f"{method} {setting}".strip(), "linestyle": dash, "marker": "."}
            for axes, measure in zip(plot.axes, MEASURES, strict=True):
                axes.plot(list(points), [_of_chosen(rivals, measure) for rivals in points.values()], **style)
    for axes, (measure, quantity) in zip(plot.axes, MEASURES.items(), strict=True):
        label(axes, measure.replace("_", " "), key, quantity)
        if key == "samples":
            logarithmic(axes, "x")
    return plot


def _of_chosen(rivals: list[Entry], measure: str) -> float:
    seeds = group((trial for entry in rivals for trial in entry.done), lambda trial: trial["seed"])
    return float(np.mean([min(trials, key=simplest_best).get(measure, np.nan) for trials in seeds.values()]))
