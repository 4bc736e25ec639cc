"""Do coupling and support selection beat plain LISTA, from the same start and on the same budget?"""

import numpy as np

from ..grid import SCHEDULE_KEYS, Entry, Grid, best, best_of_each, by_problem, group
from ..page import Blocks, Text, Verdict
from ..plot import Plot, at_most, label

NETWORKS = ("lista", "lista-cp", "lista-ss", "lista-cpss")
MARGIN_DB = 0.1
RECIPE_COLOURS = {"end-to-end": "#0072b2", "layerwise": "#56b4e9", "fast": "#e69f00"}


def section(grid: Grid) -> Blocks:
    networks = [entry for entry in grid.scored if entry.method in NETWORKS]
    from_ista = [entry for entry in networks if entry.settings["recipe"] != "fast"]
    families = group(from_ista, lambda entry: entry.apart_from("method", *SCHEDULE_KEYS)).values()
    contests = [{e.method: e for e in best_of_each(family, lambda e: e.method)} for family in families]
    contests = [contest for contest in contests if "lista" in contest and len(contest) > 1]
    if not contests:
        return
    yield Text(
        "Under the fast recipe LISTA starts coupled, so it is shown but not counted. The verdicts compare "
        "networks trained from the ISTA start with the same problem, recipe, steps and batch."
    )
    for method in NETWORKS[1:]:
        if gains := [c["lista"].mean("nmse_db") - c[method].mean("nmse_db") for c in contests if method in c]:
            yield Verdict(
                f"Does {method} beat lista?",
                [gain > MARGIN_DB for gain in gains],
                f"Its test NMSE must be lower by {MARGIN_DB:g} dB; the mean gain is {np.mean(gains):.1f} dB.",
            )
    # One contest for each problem and recipe, so that bars of one kind had the same budget.
    kinds = group(contests, lambda contest: (contest["lista"].problem, contest["lista"].settings["recipe"]))
    shown = [e for alike in kinds.values() for e in min(alike, key=lambda c: best(c.values()).score).values()]
    problems = by_problem(shown)
    fast = [entry for entry in networks if entry.settings["recipe"] == "fast" and entry.problem in problems]
    yield _plot(shown + best_of_each(fast, lambda entry: (entry.problem, entry.method)))


def _plot(entries: list[Entry]) -> Plot:
    panels, note = at_most(by_problem(entries))
    plot = Plot("variants", "Test NMSE at the last layer; a longer bar is better." + note, len(panels))
    recipes = list(group(entries, lambda entry: entry.settings["recipe"]))
    width = 0.84 / len(recipes)
    for axes, (title, bars) in zip(plot.axes, panels.items(), strict=True):
        for entry in bars:
            recipe = entry.settings["recipe"]
            place = NETWORKS.index(entry.method) + width * (recipes.index(recipe) - (len(recipes) - 1) / 2)
            bar = axes.bar(place, entry.mean("nmse_db"), width, color=RECIPE_COLOURS[recipe], label=recipe)
            axes.bar_label(bar, fmt="%.1f", fontsize=7.5, padding=2)
        axes.set_xticks(range(len(NETWORKS)), NETWORKS)
        axes.xaxis.grid(False)
        axes.margins(y=0.1)
        label(axes, title, "", "test NMSE (dB)")
    return plot
