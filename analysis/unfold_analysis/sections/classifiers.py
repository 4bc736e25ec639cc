"""How well each classification problem is solved, and by which features."""

from ..grid import Grid, best, by_problem
from ..page import Blocks, Details, Table, Text, number
from ..selection import Selection, selections, verdict


def section(grid: Grid) -> Blocks:
    if not grid.classifiers:
        return
    yield Text(
        "Settings are chosen by cross-validated loss, which flatters the winner's own scores. The accuracy "
        "and AUC here include the choosing: each fold is predicted by whichever of the study's trials the "
        "other folds choose. With several seeds, they are means."
    )
    yield Table(
        [
            {
                "problem": title,
                "accuracy": number(verdict(grid, entries, "accuracy"), ".3f"),
                "AUC": number(verdict(grid, entries, "auc"), ".3f"),
                "lowest loss": best(entries).name,
                "trial": best(entries).best_trial["id"],
            }
            for title, entries in by_problem(grid.classifiers).items()
        ]
    )
    chosen, note = selections(grid)
    if note:
        yield Text(note)
    for selection in chosen:
        negative, positive = grid.study.array(f"problems/{selection.rivals[0][1]['problem']}/classes")
        meaning = Text(
            f"{selection.entry.name}. The log-odds of {positive} against {negative} are "
            f"{selection.intercept:.6g} plus each feature's value times its coefficient."
        )
        yield Details(selection.title, [meaning, _features(selection)], is_open=len(chosen) == 1)


def _features(selection: Selection) -> Table:
    arrays = selection.arrays
    return Table(
        [
            {
                "feature": name,
                "coefficient": f"{arrays['coefficients'][k]:.6g}",
                "standardised": f"{arrays['standardised'][k]:.3f}",
                "chosen in folds": f"{arrays['frequency'][k]:.0%}",
            }
            for k, name in enumerate(selection.names)
        ]
    )
