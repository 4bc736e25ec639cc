"""How the chosen features enter the model, and how steadily the folds choose them."""

from matplotlib.ticker import PercentFormatter

from ..grid import Grid
from ..page import Blocks
from ..plot import Plot, label, logarithmic, look
from ..selection import Selection, selections

MOST_COLOURED, MOST_BARS, LONGEST_NAME = 10, 20, 24


def section(grid: Grid) -> Blocks:
    for selection in selections(grid)[0]:
        alike = selection.entry.apart_from("sparsity")
        steps = sorted(
            (t["sparsity"], t["id"]) for e, t in selection.rivals if e.apart_from("sparsity") == alike
        )
        if len(steps) > 1:
            yield _path(grid, selection, dict(steps))
        if selection.names:
            yield _frequency(selection)


def _short(name: str) -> str:
    return name if len(name) <= LONGEST_NAME else name[: LONGEST_NAME - 1] + "…"


def _path(grid: Grid, selection: Selection, trials: dict[int, str]) -> Plot:
    caption = (
        f"The coefficients of standardised features as the sparsity grows. The upright line marks the chosen "
        f"model, {selection.entry.name}, whose weightiest features are in colour."
    )
    plot = Plot("coefficient-path" + selection.suffix, caption, 1)
    (axes,) = plot.axes
    models = [
        dict(zip(a["features"], a["standardised"], strict=True))
        for a in map(grid.study.weights, trials.values())
    ]
    coloured = list(selection.arrays["features"][:MOST_COLOURED])
    for feature in dict.fromkeys([*coloured, *(feature for model in models for feature in model)]):
        (line,) = axes.plot(list(trials), [model.get(feature, 0) for model in models])
        if feature in coloured:
            line.set(
                marker=".", label=f"{coloured.index(feature) + 1}: {_short(selection.all_names[feature])}"
            )
        else:
            line.set(color="#c4c9cf", linewidth=0.7, zorder=1.9)
    axes.axvline(selection.entry.settings["sparsity"], color="black", linewidth=1)
    label(axes, selection.title, "sparsity", "standardised coefficient")
    logarithmic(axes, "x")
    return plot


def _frequency(selection: Selection) -> Plot:
    names = [_short(name) for name in selection.names[:MOST_BARS]]
    caption = (
        f"Of the chosen model's features, the {len(names)} weightiest: the share of the training folds whose "
        "own model has each. One that few folds choose may owe its place to chance, or have substitutes."
    )
    plot = Plot("selection-frequency" + selection.suffix, caption, 1)
    plot.left = 0.4 + 0.075 * max(map(len, names))
    (axes,) = plot.axes
    axes.barh(
        range(len(names)),
        selection.arrays["frequency"][:MOST_BARS],
        color=look(selection.entry.method)["color"],
    )
    axes.set_yticks(range(len(names)), names, fontsize=7.5)
    axes.set(xlim=(0, 1.02), ylim=(len(names) - 0.4, -0.6))
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.yaxis.grid(False)
    label(axes, selection.title, "chosen in folds", "")
    return plot
