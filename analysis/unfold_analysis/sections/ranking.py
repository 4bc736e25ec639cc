"""Each problem's entries in the order of their validation error."""

import math

from ..grid import Entry, Grid, best, best_of_each, by_problem
from ..page import Blocks, Details, Table, Text, number
from ..plot import at_most

TOP_ENTRIES, OPEN_PROBLEMS = 10, 2


def section(grid: Grid) -> Blocks:
    scored = by_problem(grid.scored)
    problems = {title: entries for title, entries in by_problem(grid.entries).items() if title in scored}
    if not problems:
        return
    shown, note = at_most(problems)
    yield Text(
        "NMSE in dB, ranked on validation samples; the test samples only report. With several seeds, each "
        "figure is their mean, and ± their standard deviation. The oracle, which is told the support, never "
        "ranks, nor does an entry with a seed that diverged or failed."
    )
    if len(problems) > OPEN_PROBLEMS:
        winners = {title: best(entries) for title, entries in problems.items()}
        yield Table([{"problem": title, **_row(e)} for title, e in winners.items() if e.score < math.inf])
    yield Text(f"Of each problem, the first {TOP_ENTRIES} and every method's best.{note}")
    for title, entries in shown.items():
        yield Details(title, [_ranking(entries)], is_open=len(problems) <= OPEN_PROBLEMS)


def _ranking(entries: list[Entry]) -> Table:
    ranked = sorted(entries, key=lambda entry: (entry.score, len(entry.trials) - len(entry.done)))
    shown = {*ranked[:TOP_ENTRIES], *best_of_each(ranked, lambda entry: entry.method)}
    return Table(
        [
            {"rank": str(rank) if entry.score < math.inf else "-", **_row(entry)}
            for rank, entry in enumerate(ranked, 1)
            if entry in shown
        ]
    )


def _row(entry: Entry) -> dict[str, str]:
    seeds, done, spread = len(entry.trials), len(entry.done), number(entry.spread("nmse_db"), ".2f")
    return {
        "method": entry.name,
        "validation": number(entry.mean("val_nmse_db"), ".2f"),
        "test": number(entry.mean("nmse_db"), ".2f") + (spread and f"\N{NBSP}±\N{NBSP}{spread}"),
        "test median": number(entry.mean("median_nmse_db")),
        "seeds": f"{done} of {seeds} done" if done < seeds else str(seeds) if seeds > 1 else "",
        "parameters": number(entry.mean("parameters"), ",.0f"),
        "seconds": number(entry.mean("seconds")),
        "µs a signal": number(1e6 * entry.mean("signal_seconds")),
        "trial": entry.best_trial["id"],
    }
