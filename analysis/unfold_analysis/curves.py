"""The pictures that several sections draw: errors against layer, and learning curves."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes

from .grid import Entry, best_of_each, by_problem, group
from .plot import DASHES, MOST_PANELS, Plot, Style, at_most, label, logarithmic, look
from .study import Array, Study

MOST_CURVES, MOST_ROWS = 12, 4
FAR_BELOW_DB = 25  # a level so far under the curves would squash them, so it is written and not drawn

TRAINING: Style = {"linestyle": (0, (3, 2)), "linewidth": 1}
Panels = dict[str, list[tuple[Entry, Style]]]


def choose_curves(groups: Mapping[str, list[Entry]], most: int = MOST_PANELS) -> tuple[Panels, str]:
    """Every entry if the legend can tell them apart, else each method's best; and a note for the caption."""
    groups, note = at_most(groups, most)
    names = dict.fromkeys((entry.method, entry.name) for entries in groups.values() for entry in entries)
    siblings = group(names, lambda pair: pair[0])
    if len(names) <= MOST_CURVES and all(len(alike) <= len(DASHES) for alike in siblings.values()):
        styles = {
            name: look(method) | {"label": name, "linestyle": dash}
            for alike in siblings.values()
            for (method, name), dash in zip(alike, DASHES, strict=False)
        }
        return {title: [(e, styles[e.name]) for e in entries] for title, entries in groups.items()}, note
    panels = {
        title: [(e, look(e.method)) for e in best_of_each(entries, lambda e: e.method)]
        for title, entries in groups.items()
    }
    return panels, " Each method is shown with its best settings on validation." + note


def plot_layers(
    name: str, caption: str, entries: Sequence[Entry], fits: Mapping[Entry, Array] | None = None
) -> Plot:
    panels, note = choose_curves(by_problem(entries))
    plot = Plot(name, caption + note, len(panels))
    for axes, (title, curves) in zip(plot.axes, panels.items(), strict=True):
        _draw_errors(axes, title, curves)
        for entry, style in curves:
            if fits and entry in fits:
                fit = {
                    "label": "fitted line and floor",
                    "linewidth": 6,
                    "alpha": 0.2,
                    "color": style["color"],
                }
                draw_by_layer(axes, fits[entry], fit)
    return plot


def draw_by_layer(axes: Axes, values: Array, style: Style) -> None:
    axes.plot(np.arange(1, len(values) + 1), values, **style, marker="o" if len(values) == 1 else "")


def label_layers(axes: Axes, title: str, quantity: str, entries: Sequence[Entry]) -> None:
    """The layers are on a logarithmic axis if a deep solver would squeeze the others into a corner."""
    label(axes, title, "layer", quantity)
    depths = [entry.settings["layers"] for entry in entries if entry.settings.get("layers", 1) > 1]
    if depths and max(depths) > 8 * min(depths):
        logarithmic(axes, "x")


def _draw_errors(axes: Axes, title: str, curves: Sequence[tuple[Entry, Style]]) -> None:
    lowest = min(
        (entry.mean("nmse_db") for entry, _ in curves if entry.method != "oracle"), default=-math.inf
    )
    for entry, style in curves:
        errors, level = entry.curve("nmse_by_layer"), entry.mean("nmse_db")
        if len(errors) > 1:
            draw_by_layer(axes, errors, style)
        elif level < lowest - FAR_BELOW_DB:
            title += f" (oracle: {level:.0f} dB)"
        else:
            axes.axhline(level, **style | {"linewidth": 1})
    label_layers(axes, title, "test NMSE (dB)", [entry for entry, _ in curves])


def plot_learning(name: str, caption: str, study: Study, entries: Sequence[Entry]) -> Plot:
    """A row for each problem and recipe, since recipes differ widely in their numbers of steps."""
    rows, note = at_most(group(entries, lambda e: f"{e.problem}, {e.settings['recipe']}"), MOST_ROWS)
    caption += (
        " One seed of each method's best settings. Held out is the validation set; training is that step's "
        "batch."
    )
    plot = Plot(name, caption + note, 3 * len(rows), columns=3)
    quantities = [
        ("loss", "loss", "val_loss"),
        ("NMSE (dB)", "train_nmse_db", "val_nmse_db"),
        ("PSNR (dB)", "train_psnr_db", "val_psnr_db"),
    ]
    for row, (title, alike) in enumerate(rows.items()):
        histories = [
            (study.history(e.done[0]["id"]), look(e.method)) for e in best_of_each(alike, lambda e: e.method)
        ]
        for axes, (quantity, training, held_out) in zip(plot.axes[3 * row :], quantities, strict=False):
            for history, style in histories:
                axes.plot(history["step"], history[training], color=style["color"], **TRAINING)
                axes.plot(history["step"], history[held_out], **style)
            label(axes, title, "step", quantity)
        logarithmic(plot.axes[3 * row], "y")
    plot.axes[-1].plot([], color="black", label="held out")
    plot.axes[-1].plot([], color="black", label="training", **TRAINING)
    return plot


def trained(study: Study, entries: Sequence[Entry]) -> list[Entry]:
    """Those that have a history."""
    return [e for e in entries if "recipe" in e.settings and f"trials/{e.done[0]['id']}/history" in study]
