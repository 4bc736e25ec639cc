"""From a study to its page."""

from pathlib import Path

import matplotlib.style
import numpy as np

from .grid import Grid, by_problem
from .page import counted, page
from .plot import STYLE, Plot
from .sections import SECTIONS


def report(grid: Grid, figures: Path | None = None) -> str:
    """The page. Each figure is also saved as PDF and PNG in the folder `figures`, if there is one."""
    sections: dict[str, list[str]] = {}
    # An exact recovery is -inf dB, and what is computed from it is NaN, which plots and tables leave blank.
    with matplotlib.style.context(["default", STYLE]), np.errstate(invalid="ignore", divide="ignore"):
        for heading, section in SECTIONS.items():
            for block in section(grid):
                sections.setdefault(heading, []).append(block.html())
                if figures and isinstance(block, Plot):
                    block.save(figures)
    return page(grid.study.path.name, _summary(grid), sections)


def _summary(grid: Grid) -> str:
    trials = counted(sum(len(entry.trials) for entry in grid.entries), "trial")
    shared = grid.entries and grid.entries[0].describe(key for key in grid.keys if key not in grid.varying)
    return f"{trials} on {counted(len(by_problem(grid.entries)), 'problem')}" + (
        f", with {shared}." if shared else "."
    )
