"""A section is a function from the grid to blocks. One that has no data yields none, and is left out."""

from collections.abc import Callable

from ..grid import Grid
from ..page import Blocks
from . import (
    classifiers,
    features,
    heat_map,
    layers,
    learning,
    overfitting,
    provenance,
    ranking,
    sparsity,
    speed,
    synthetic,
    theorem1,
    theorem2,
    theorem3,
    thresholds,
    unfinished,
    variants,
)

SECTIONS: dict[str, Callable[[Grid], Blocks]] = {
    "Ranking": ranking.section,
    "Classifiers": classifiers.section,
    "Diverged and failed trials": unfinished.section,
    "Theorem 1: coupling": theorem1.section,
    "Theorem 2: linear convergence": theorem2.section,
    "Theorem 3: support selection": theorem3.section,
    "Variants against LISTA": variants.section,
    "Overfitting": overfitting.section,
    "Error by layer": layers.section,
    "Thresholds": thresholds.section,
    "Learning curves": learning.section,
    "Heat map": heat_map.section,
    "Accuracy against time": speed.section,
    "Recovery of the true classifier": synthetic.section,
    "Accuracy against sparsity": sparsity.section,
    "Coefficient path and selection frequency": features.section,
    "Provenance": provenance.section,
}
