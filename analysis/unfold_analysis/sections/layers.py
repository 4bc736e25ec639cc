"""NMSE against layer, with the baselines and the oracle."""

from ..curves import plot_layers
from ..grid import Grid
from ..page import Blocks


def section(grid: Grid) -> Blocks:
    if not grid.scored:
        return
    caption = "Test NMSE after each layer, as the mean over seeds. A solver without layers is a level line."
    if any("recipe" in entry.settings and not entry.every_layer_counts for entry in grid.scored):
        caption += " A network trained with loss=last is free to wander before its last layer."
    yield plot_layers("nmse-by-layer", caption, grid.scored)
