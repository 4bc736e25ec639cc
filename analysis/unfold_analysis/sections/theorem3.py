"""Theorem 3: support selection gives a better rate and a lower floor."""

import math

from ..curves import plot_layers
from ..grid import SCHEDULE_KEYS, Entry, Grid, best, by_problem, group
from ..page import Blocks, Details, Table, Text, Verdict, number
from ..rates import plot_rates

PLAIN = {"lista-cpss": "lista-cp", "lista-ss": "lista"}
RATE_MARGIN, FLOOR_MARGIN_DB = 0.02, 0.1


def section(grid: Grid) -> Blocks:
    evidence = [entry for entry in grid.scored if entry.every_layer_counts]
    contests = {method: _contests(evidence, method) for method in PLAIN}
    compared = {e for found in contests.values() for plain, schedules in found for e in (plain, *schedules)}
    if not compared:
        return
    yield Text(
        "With support selection the bound is at least as good, and strictly better if the signals are not "
        "too small beside the noise. Each network meets its twin without selection, with the same problem "
        "and training, on the schedule that is best on validation. Only networks trained on every layer's "
        "error are counted."
    )
    for method, found in contests.items():
        if found:
            yield from _verdicts(method, [(plain, best(schedules)) for plain, schedules in found])
    entries = [entry for entry in evidence if entry in compared]
    problems = by_problem(entries)
    entries += [entry for entry in grid.scored if entry.method == "oracle" and entry.problem in problems]
    yield plot_rates("theorem3-rate-floor", grid, entries)
    yield plot_layers("theorem3", "With and without support selection.", entries)
    rows = [
        _row(plain, entry, best(schedules))
        for found in contests.values()
        for plain, schedules in found
        for entry in schedules
    ]
    yield Details("Every schedule against its twin", [Table(rows)])


def _contests(entries: list[Entry], method: str) -> list[tuple[Entry, list[Entry]]]:
    """Each network without selection, and its twins with it."""
    families = group(entries, lambda entry: entry.apart_from("method", *SCHEDULE_KEYS)).values()
    by_method = [group(family, lambda entry: entry.method) for family in families]
    return [
        (found[PLAIN[method]][0], found[method])
        for found in by_method
        if {method, PLAIN[method]} <= set(found)
    ]


def _verdicts(method: str, pairs: list[tuple[Entry, Entry]]) -> Blocks:
    gains = [entry.mean("rate_db") - plain.mean("rate_db") for plain, entry in pairs]
    yield Verdict(
        f"Does {method} fall faster than {PLAIN[method]}?",
        [gain > RATE_MARGIN for gain in gains if not math.isnan(gain)],
        f"The fitted rate must be higher by {RATE_MARGIN:g} dB a layer.",
    )
    yield Verdict(
        f"Does {method} get lower than {PLAIN[method]}?",
        [_drop(plain, entry) > FLOOR_MARGIN_DB for plain, entry in pairs],
        f"The floor must be lower by {FLOOR_MARGIN_DB:g} dB; unless both show one, the last layer's error "
        "must.",
    )


def _drop(plain: Entry, entry: Entry) -> float:
    drop = plain.mean("floor_db") - entry.mean("floor_db")
    return plain.mean("nmse_db") - entry.mean("nmse_db") if math.isnan(drop) else drop


def _row(plain: Entry, entry: Entry, chosen: Entry) -> dict[str, str]:
    def against(column: str, form: str) -> str:
        return " against ".join(number(e.mean(column), form) or "none" for e in (entry, plain))

    return {
        "problem": entry.problem,
        "method": entry.name,
        "rate (dB a layer)": against("rate_db", ".2f"),
        "floor (dB)": against("floor_db", ".1f"),
        "last layer (dB)": against("nmse_db", ".1f"),
        "chosen": "yes" if entry is chosen else "",
    }
