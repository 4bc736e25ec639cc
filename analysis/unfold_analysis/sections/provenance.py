"""What made the study: each run's command, job, program and libraries."""

from ..grid import Grid
from ..page import Blocks, Details, Listing, Table, Text

MOST_RUNS = 20


def section(grid: Grid) -> Blocks:
    runs = list(grid.study.runs().items())
    if runs[MOST_RUNS:]:
        yield Text(f"The last {MOST_RUNS} of {len(runs):,} runs.")
    for run, facts in runs[-MOST_RUNS:]:
        texts = [Listing(str(facts.pop(name))) for name in ("command", "job") if name in facts]
        table = Table([{"fact": name, "value": str(value)} for name, value in facts.items()])
        yield Details(f"Run {run}, {facts.get('started', '')}", [*texts, table], is_open=run == runs[-1][0])
