"""Learning curves on fresh samples. Those on a fixed set are under overfitting."""

from ..curves import plot_learning, trained
from ..grid import Grid
from ..page import Blocks


def section(grid: Grid) -> Blocks:
    if networks := trained(grid.study, [e for e in grid.scored if not e.has_fixed_set]):
        caption = (
            "Training on fresh samples. The fast recipe keeps its best point, so a last rise is a try at the "
            "matrices that it gave up."
        )
        yield plot_learning("learning-curves", caption, grid.study, networks)
