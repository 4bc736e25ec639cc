"""Figures of equal panels over one legend. They are laid out by arithmetic: Matplotlib's layout is slow."""

import math
from base64 import b64encode
from collections.abc import Mapping
from html import escape
from io import BytesIO
from pathlib import Path
from textwrap import fill, shorten
from typing import Any, TypeVar

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

Item = TypeVar("Item")
Style = dict[str, Any]  # arguments of Axes.plot

MOST_PANELS = 16
PANEL_WIDTH, PANEL_HEIGHT = 3.7, 2.9  # inches, with the margins for labels
LEGEND_CHARACTER, LEGEND_HANDLE, LEGEND_LINE = 0.068, 0.65, 0.19

STYLE: dict[Any, Any] = {
    "font.size": 9,
    "axes.titlesize": 9,
    "axes.titley": 1.0,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e8eaed",
    "legend.fontsize": 8.5,
    "legend.frameon": False,
    "legend.handlelength": 2.8,
    "lines.linewidth": 1.4,
    "lines.markersize": 5,
    "lines.scale_dashes": False,
    "pdf.fonttype": 42,  # publishers refuse Type 3
    "svg.hashsalt": "unfold",  # the same study gives the same page
    "text.parse_math": False,  # a $ in a user's text is a dollar
}

COLOURS = {
    "lista": "#0072b2",
    "lista-cp": "#009e73",
    "lista-ss": "#e69f00",
    "lista-cpss": "#d52b1e",
    "ista": "#8c8c8c",
    "fista": "#8c564b",
    "lasso": "#b5b51f",
    "oracle": "#000000",
    "alista": "#e377c2",
    "tilista": "#56b4e9",
    "hyperlista": "#5a7d1a",
    "lamp": "#17becf",
    "lvamp": "#7b3fbf",
    "nlista": "#1b2a80",
    "grasp": "#a1125e",
    "l1-logistic": "#2a8fbd",
}
DASHES = ("-", (0, (6, 2.5)), (0, (1.5, 2)), (0, (8, 2, 1.5, 2)), (0, (6, 2, 1.5, 2, 1.5, 2)))


def look(method: str) -> Style:
    """The same in every figure. A free network is wider, since its coupled twin often lies right on it."""
    width = {"linewidth": 2.8, "zorder": 1.9} if method in ("lista", "lista-ss") else {}
    return {"label": method, "color": COLOURS.get(method, "#3d5a6c"), **width}


class Plot:
    """A block of the page. Its name is that of its files."""

    def __init__(self, name: str, caption: str, panels: int, columns: int = 0) -> None:
        self.name, self.caption = name, caption
        self.columns = columns or {1: 1, 2: 2, 3: 3, 4: 2, 5: 3, 6: 3, 9: 3}.get(panels, 4)
        self.rows = math.ceil(panels / self.columns)
        self.figure = Figure()
        self.axes = [self.figure.add_subplot(self.rows, self.columns, i + 1) for i in range(panels)]
        self.left, self.right, self.bottom = 0.75, 0.15, 0.55  # each panel's margins, in inches

    def html(self) -> str:
        self._lay_out()
        self.figure.savefig(svg := BytesIO(), format="svg", metadata={"Date": None})
        source = f"data:image/svg+xml;base64,{b64encode(svg.getvalue()).decode()}"
        return (
            f'<figure id="{self.name}"><img alt="{self.name}" src="{source}">'
            f"<figcaption>{escape(self.caption)}</figcaption></figure>"
        )

    def save(self, folder: Path) -> None:
        self._lay_out()
        self.figure.savefig(folder / f"{self.name}.pdf", metadata={"CreationDate": None})
        self.figure.savefig(folder / f"{self.name}.png", dpi=200)

    def _lay_out(self) -> None:
        scale = {1: 1.4, 2: 1.3}.get(self.columns, 1)
        inner_width, inner_height = PANEL_WIDTH * scale - 0.9, PANEL_HEIGHT * min(scale, 1.2) - 0.95
        top = 0.25 + 0.15 * max(axes.get_title().count("\n") for axes in self.axes)
        width = self.columns * (self.left + inner_width + self.right)
        legend = self._add_legend(width)
        height = self.rows * (top + inner_height + self.bottom) + legend
        self.figure.set_size_inches(width, height)
        self.figure.subplots_adjust(
            left=self.left / width,
            right=1 - self.right / width,
            bottom=(self.bottom + legend) / height,
            top=1 - top / height,
            wspace=(self.left + self.right) / inner_width,
            hspace=(top + self.bottom) / inner_height,
        )

    def _add_legend(self, width: float) -> float:
        """Returns its height."""
        handles = {
            label: handle
            for axes in self.axes
            for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
        }
        if not handles:
            return 0
        labels = [
            shorten(label, int((width - LEGEND_HANDLE) / LEGEND_CHARACTER), placeholder="…")
            for label in handles
        ]
        columns = max(1, int(width / (LEGEND_HANDLE + LEGEND_CHARACTER * max(map(len, labels)))))
        rows = math.ceil(len(labels) / columns)
        self.figure.legends.clear()
        self.figure.legend(
            list(handles.values()), labels, loc="lower center", ncols=math.ceil(len(labels) / rows)
        )
        return 0.15 + LEGEND_LINE * rows


def label(axes: Axes, title: str, x: str, y: str) -> None:
    axes.set(title=fill(title, 44, max_lines=3, placeholder="…"), xlabel=x, ylabel=y)
    if x in ("layer", "step"):
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 4, 5, 10]))


def logarithmic(axes: Axes, which: str) -> None:
    """Call it after drawing. Leaves the axis linear if it has nothing positive to show."""
    axis = axes.xaxis if which == "x" else axes.yaxis
    if axis.get_data_interval()[1] > 0:
        axes.set(**{f"{which}scale": "log"})
        low, high = axis.get_view_interval()
        axis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 200 * low else (1,), numticks=8))
        axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
        axis.set_minor_locator(NullLocator())


def at_most(groups: Mapping[str, Item], most: int = MOST_PANELS) -> tuple[dict[str, Item], str]:
    """An even sample from first to last, and a sentence for the caption if that leaves any out."""
    if len(groups) <= most:
        return dict(groups), ""
    keys = list(groups)
    kept = [keys[round(i * (len(keys) - 1) / (most - 1))] for i in range(most)]
    return {key: groups[key] for key in kept}, f" Shown: {most} of {len(keys):,}; --where chooses others."
