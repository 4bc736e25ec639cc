"""Thresholds against layer, and against training step."""

import numpy as np
from matplotlib import colormaps

from ..curves import choose_curves, draw_by_layer, label_layers, trained
from ..grid import Entry, Grid, best_of_each, by_problem
from ..page import Blocks
from ..plot import Plot, at_most, label, logarithmic
from ..study import Study

MOST_NETWORKS, MOST_LAYERS = 8, 8


def section(grid: Grid) -> Blocks:
    entries = [e for e in grid.scored if "layers" in e.settings and (e.curve("theta") > 0).any()]
    if entries:
        yield _by_layer(entries)
    if networks := trained(grid.study, best_of_each(entries, lambda entry: (entry.problem, entry.method))):
        yield _by_step(grid.study, networks)


def _by_layer(entries: list[Entry]) -> Plot:
    panels, note = choose_curves(by_problem(entries))
    caption = "Each layer's final threshold, as the mean over seeds and coordinates."
    plot = Plot("thresholds-by-layer", caption + note, len(panels))
    for axes, (title, curves) in zip(plot.axes, panels.items(), strict=True):
        for entry, style in curves:
            draw_by_layer(axes, entry.curve("theta"), style)
        label_layers(axes, title, "threshold θ", [entry for entry, _ in curves])
        logarithmic(axes, "y")
    return plot


def _by_step(study: Study, networks: list[Entry]) -> Plot:
    titled = {f"{e.name}, {problem}": e for problem, alike in by_problem(networks).items() for e in alike}
    shown, note = at_most(titled, MOST_NETWORKS)
    caption = "Thresholds during training, for one seed of each method's best settings."
    plot = Plot("thresholds-by-step", caption + note, len(shown))
    histories = [study.history(entry.done[0]["id"]) for entry in shown.values()]
    depth = max(history["theta"].shape[1] for history in histories)
    layers = np.unique(np.linspace(0, depth - 1, MOST_LAYERS).round().astype(int))
    for axes, title, history in zip(plot.axes, shown, histories, strict=True):
        for k in layers[layers < history["theta"].shape[1]]:
            shade = colormaps["viridis"](0.9 * k / depth)
            axes.plot(history["step"], history["theta"][:, k], color=shade, label=f"layer {k + 1}")
        label(axes, title, "step", "threshold θ")
        logarithmic(axes, "y")
    return plot
