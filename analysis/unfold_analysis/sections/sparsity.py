"""Cross-validated accuracy against the number of features."""

from ..grid import Grid, by_problem, group, varies
from ..page import Blocks
from ..plot import DASHES, Plot, at_most, label, logarithmic, look
from ..selection import verdict


def section(grid: Grid) -> Blocks:
    if not varies(grid.classifiers, "sparsity"):
        return
    panels, note = at_most(by_problem(grid.classifiers))
    caption = (
        "Cross-validated accuracy, as the mean over seeds. The highest point is partly luck; the level line "
        "is the accuracy to expect, with the choosing included."
    )
    plot = Plot("accuracy-against-sparsity", caption + note, len(panels))
    others = [key for key in grid.varying if key not in ("sparsity", *grid.problem_keys)]
    for method, siblings in group(grid.classifiers, lambda entry: entry.method).items():
        keys = [key for key in others if varies(siblings, key)]
        names = {entry: f"{method} {entry.describe(keys)}".strip() for entry in siblings}
        curves, left_out = at_most(group(siblings, names.__getitem__), len(DASHES))
        plot.caption += left_out and f" Curves of {method}.{left_out}"
        for (name, curve), dash in zip(curves.items(), DASHES, strict=False):
            style = look(method) | {"label": name, "linestyle": dash, "marker": "."}
            for axes, title in zip(plot.axes, panels, strict=True):
                points = [
                    (e.settings["sparsity"], e.mean("cv_accuracy")) for e in curve if e.problem == title
                ]
                axes.plot(*zip(*sorted(points), strict=True), **style)
    for axes, (title, entries) in zip(plot.axes, panels.items(), strict=True):
        axes.axhline(
            verdict(grid, entries, "accuracy"), color="black", linewidth=1, label="choosing included"
        )
        label(axes, title, "sparsity", "accuracy")
        logarithmic(axes, "x")
    yield plot
