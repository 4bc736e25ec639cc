"""Prints the tables of docs/accuracy.md and docs/leaderboard.md from the studies of their jobs."""

import argparse
import math
import statistics
import sys
from collections.abc import Callable, Iterable
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "analysis"))
from unfold_analysis import load
from unfold_analysis.grid import Entry, Grid, by_problem, group
from unfold_analysis.page import number

Column = tuple[str, Callable[[list[Entry]], str]]  # a heading, and the cell for one method's entries


def print_table(entries: list[Entry], columns: list[Column]) -> None:
    def print_row(cells: Iterable[str]) -> None:
        print("|", " | ".join(cells), "|")

    print_row(["method", *(heading for heading, _ in columns)])
    print_row(["---"] * (len(columns) + 1))
    for method, alike in group(entries, lambda entry: entry.method).items():
        print_row([f"`{method}`", *(cell(alike) for _, cell in columns)])
    print()


def problem_columns(entries: list[Entry], cell: Callable[[list[float]], str]) -> list[Column]:
    """A cell gets a test NMSE for each seed: that of the method's trial which is best on validation."""

    def errors(alike: list[Entry], problem: str) -> list[float]:
        trials = [trial for entry in alike if entry.problem == problem for trial in entry.trials]
        seeds = group(trials, lambda trial: trial["seed"]).values()
        return [min(rivals, key=lambda trial: trial["val_nmse_db"])["nmse_db"] for rivals in seeds]

    def column(problem: str) -> Column:
        return problem, lambda alike: cell(errors(alike, problem))

    return [column(problem) for problem in by_problem(entries)]


def median_and_range(errors: list[float]) -> str:
    return f"{statistics.median(errors):.1f} ({min(errors):.1f} to {max(errors):.1f})"


def mean_and_spread(errors: list[float]) -> str:
    return f"{statistics.mean(errors):.1f} ± {statistics.stdev(errors):.1f}"


def cost_column(heading: str, column: str, factor: float, form: str) -> Column:
    def cell(alike: list[Entry]) -> str:
        values = [trial.get(column, math.nan) for entry in alike for trial in entry.trials]
        return number(factor * statistics.median(values), form)

    return heading, cell


def accuracy(grid: Grid) -> None:
    print_table(grid.scored, problem_columns(grid.scored, median_and_range))


def leaderboard(grid: Grid) -> None:
    costs = [
        cost_column("parameters", "parameters", 1, ",.0f"),
        cost_column("trial, s", "seconds", 1, ".1f"),
        cost_column("signal, µs", "signal_seconds", 1e6, ",.0f"),
    ]
    kinds = group(grid.scored, lambda entry: ("condition" in entry.settings, "link_a" in entry.settings))
    for (conditioned, _), entries in kinds.items():
        print_table(entries, problem_columns(entries, mean_and_spread) + ([] if conditioned else costs))


if __name__ == "__main__":
    tables = {"accuracy": accuracy, "leaderboard": leaderboard}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=tables)
    parser.add_argument("study", type=Path)
    options = parser.parse_args()
    tables[options.table](Grid(load(options.study)))
