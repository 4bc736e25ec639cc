"""The trials that have no result, and why."""

from ..grid import Grid
from ..page import Blocks, Table


def section(grid: Grid) -> Blocks:
    rows = [
        {"problem": entry.problem, "method": entry.name}
        | {column: str(trial.get(column, "")) for column in ("seed", "id", "status", "message")}
        for entry in grid.entries
        for trial in entry.trials
        if trial["status"] != "done"
    ]
    if rows:
        yield Table(rows)
