"""Theorem 2: LISTA-CP's error falls linearly in k, to a floor proportional to the noise."""

import math

import numpy as np

from ..curves import plot_layers
from ..grid import Entry, Grid, best, by_problem, group
from ..page import Blocks, Table, Text, Verdict, number
from ..rates import plot_rates
from ..study import Array, Study

STRAIGHT = 0.95  # the share of the fall's variance that a line must explain
CLEAR_OF_FLOOR_DB, LEAST_LAYERS = 3, 4
FOLLOWS = 0.7  # dB of floor for each dB of SNR; proportion is 1
BASELINES = ("ista", "fista", "lasso", "oracle")
COUNTED_SIGNALS = 1000


def section(grid: Grid) -> Blocks:
    networks = [entry for entry in grid.scored if entry.method == "lista-cp" and entry.every_layer_counts]
    if not networks:
        return
    problems = by_problem(networks)
    baselines = [
        e for method in BASELINES for e in grid.scored if e.method == method and e.problem in problems
    ]
    rivals = by_problem(baselines)
    falls = {entry: _fall(entry) for entry in networks}
    fits = {entry: _straightness(fall) for entry, fall in falls.items()}
    yield Text(
        "For sparse enough signals LISTA-CP has parameters whose error is at most s B exp(-c k) + C σ "
        "after k layers: in dB, a straight fall to a floor that follows the noise. Only networks trained "
        "on every layer's error are counted."
    )
    yield Verdict(
        "Does the error fall linearly?",
        [fit >= STRAIGHT and e.mean("rate_db") > 0 for e, fit in fits.items() if not math.isnan(fit)],
        f"A falling line must fit with R² ≥ {STRAIGHT:g} over the layers that are {CLEAR_OF_FLOOR_DB} dB or "
        f"more above the floor. Fewer than {LEAST_LAYERS} such layers test nothing.",
    )
    yield _floor_verdict(networks)
    yield Verdict(
        "Does it end below ISTA with a fixed lambda?",
        [
            e.mean("nmse_db") < ista.mean("nmse_db")
            for e in networks
            if (ista := _ista(e, rivals, fixed=True))
        ],
        "The rival is the best on validation of the study's ISTA trials of the same depth.",
    )
    yield Text(_guarantee(grid.study, networks))
    lines = {entry: _idealised(entry, fall) for entry, fall in falls.items() if len(fall) > 1}
    depth = max(entry.settings["layers"] for entry in networks)
    deeper = [entry for entry in baselines if entry.settings.get("layers", 0) > depth]
    beside = [entry for entry in baselines if entry not in deeper]
    yield plot_layers("theorem2", "LISTA-CP beside the classical solvers.", networks + beside, lines)
    if deeper:
        levels = [entry for entry in beside if "layers" not in entry.settings]
        caption = "The classical solvers, run for longer: a fixed lambda trades rate against accuracy."
        yield plot_layers("theorem2-solvers", caption, deeper + levels)
    yield plot_rates("theorem2-rate-floor", grid, networks + [e for e in baselines if e.method == "oracle"])
    yield Table([_row(entry, fit, rivals) for entry, fit in fits.items()])


def _fall(entry: Entry) -> Array:
    """The errors of the layers before the floor."""
    errors = entry.curve("nmse_by_layer")
    near_floor = np.flatnonzero(errors < entry.mean("floor_db") + CLEAR_OF_FLOOR_DB)
    return errors[: near_floor.min(initial=len(errors))]


def _straightness(fall: Array) -> float:
    """R² of a line; NaN if the layers are too few to tell."""
    if len(fall) < LEAST_LAYERS:
        return math.nan
    return float(np.nan_to_num(np.corrcoef(np.arange(len(fall)), fall)[0, 1] ** 2))


def _idealised(entry: Entry, fall: Array) -> Array:
    """The recorded rate, through the middle of the fall and down to the recorded floor."""
    layers = np.arange(entry.settings["layers"]) - (len(fall) - 1) / 2
    return np.asarray(np.fmax(fall.mean() - entry.mean("rate_db") * layers, entry.mean("floor_db")))


def _floor_verdict(networks: list[Entry]) -> Verdict:
    floored = [e for e in networks if math.isfinite(e.settings.get("snr_db", math.inf) + e.mean("floor_db"))]
    slopes = [
        -np.polyfit([e.settings["snr_db"] for e in alike], [e.mean("floor_db") for e in alike], 1)[0]
        for alike in group(floored, lambda entry: entry.apart_from("snr_db")).values()
        if len(alike) > 1
    ]
    criterion = f"Over two or more noise levels with a floor, it must drop {FOLLOWS:g} dB for each dB of SNR"
    found = f"; it drops by {_span(slopes, '.2f')}." if slopes else "."
    return Verdict(
        "Does the floor follow the noise?", [slope >= FOLLOWS for slope in slopes], criterion + found
    )


def _ista(network: Entry, rivals: dict[str, list[Entry]], fixed: bool) -> Entry | None:
    alike = [
        entry
        for entry in rivals.get(network.problem, [])
        if entry.method == "ista"
        and entry.settings["layers"] == network.settings["layers"]
        and (entry.settings["lambda_decay"] == 1) == fixed
    ]
    return best(alike) if alike else None


def _guarantee(study: Study, networks: list[Entry]) -> str:
    problems = dict.fromkeys(f"problems/{trial['problem']}" for entry in networks for trial in entry.done)
    mus, sparsities, means, covered = [], [], [], []
    for problem in problems:
        facts = study.attributes(problem)
        non_zeros = np.count_nonzero(study.array(f"{problem}/x_test", slice(COUNTED_SIGNALS)), axis=1)
        mus.append(facts["mu"])
        sparsities.append(facts["guaranteed_sparsity"])
        means.append(non_zeros.mean())
        covered.append(100 * np.mean(non_zeros <= facts["guaranteed_sparsity"]))
    return (
        f"The proof needs (2 s - 1) μ < 1. Here μ is {_span(mus, '.2f')}, so the guarantee covers signals "
        f"with at most s = {_span(sparsities, 'd')} non-zeros. The test signals have {_span(means, '.0f')} "
        f"on average, and {_span(covered, '.0f')}% of them are covered."
        + (
            " For the others, the rates here are measurements that the theorem does not promise."
            if min(covered) < 100
            else ""
        )
    )


def _span(values: list[float], form: str) -> str:
    return " to ".join(dict.fromkeys(format(value, form) for value in (min(values), max(values))))


def _row(entry: Entry, fit: float, rivals: dict[str, list[Entry]]) -> dict[str, str]:
    others = group(rivals.get(entry.problem, []), lambda rival: rival.method)
    beside = {"ista, fixed lambda": _ista(entry, rivals, True), "ista, falling": _ista(entry, rivals, False)}
    beside |= {method: best(others[method]) for method in BASELINES[1:] if method in others}
    return {
        "problem": entry.problem,
        "method": entry.name,
        "rate (dB a layer)": number(entry.mean("rate_db"), ".2f"),
        "R²": number(fit, ".3f"),
        "floor (dB)": number(entry.mean("floor_db")) or "none yet",
        "last layer (dB)": number(entry.mean("nmse_db")),
    } | {name: number(rival.mean("nmse_db")) for name, rival in beside.items() if rival}
