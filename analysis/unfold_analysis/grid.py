"""The table as its reader thinks of it: problems, each with entries, each repeated over seeds."""

import math
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import dropwhile, takewhile
from typing import Any, TypeVar

import numpy as np

from .study import Array, InputError, Study

Item = TypeVar("Item")
Key = TypeVar("Key", bound=Hashable)
Trial = dict[str, Any]  # a row of the table without its missing values

SCHEDULE_KEYS = ("schedule", "p_schedule", "p_step", "p_max")  # the first stands for the others


@dataclass(eq=False)
class Entry:
    """A trial with its repeats under other seeds."""

    trials: list[Trial]
    settings: dict[str, Any]  # those that are set
    place: dict[str, Any]  # on the grid's axes: also "null" for a key that its method has in other entries
    problem: str = ""  # the settings that tell its problem from the study's others
    name: str = ""  # the method, and the settings that tell it from that method's other entries

    @property
    def method(self) -> str:
        return str(self.settings["method"])

    @property
    def classifies(self) -> bool:
        return "folds" in self.settings

    @property
    def criterion(self) -> str:
        """The column that chooses: lower is better."""
        return "cv_loss" if self.classifies else "val_nmse_db"

    @cached_property
    def done(self) -> list[Trial]:
        return [trial for trial in self.trials if trial["status"] == "done"]

    @cached_property
    def score(self) -> float:
        """What entries are chosen by. Infinite for the oracle, and if any repeat diverged or failed."""
        eligible = self.method != "oracle" and len(self.done) == len(self.trials)
        score = self.mean(self.criterion)
        return score if eligible and not math.isnan(score) else math.inf

    @property
    def best_trial(self) -> Trial:
        return min(self.done or self.trials, key=lambda trial: trial.get(self.criterion, math.inf))

    @property
    def every_layer_counts(self) -> bool:
        """Otherwise training leaves the middle layers free to wander, and their errors show no rate."""
        return self.settings.get("loss") == "all-layers" or self.settings.get("recipe") == "layerwise"

    @property
    def has_fixed_set(self) -> bool:
        return "train_samples" in self.settings or "signals" in self.settings

    def mean(self, column: str) -> float:
        values = [trial.get(column, math.nan) for trial in self.done]
        return sum(values) / len(values) if values else math.nan

    def spread(self, column: str) -> float:
        """The sample standard deviation over seeds."""
        mean = self.mean(column)
        squares = sum((trial.get(column, math.nan) - mean) ** 2 for trial in self.done)
        return math.sqrt(squares / (len(self.done) - 1)) if len(self.done) > 1 else math.nan

    def curve(self, column: str) -> Array:
        """The mean over seeds of a value by layer, up to the entry's own depth."""
        curves = [trial[column] for trial in self.done if column in trial]
        mean: Array = np.mean(curves, axis=0) if curves else np.empty(0)
        return mean[: np.flatnonzero(~np.isnan(mean)).max(initial=-1) + 1]

    def apart_from(self, *keys: str) -> Hashable:
        """Equal for entries that differ in these keys alone."""
        return tuple(item for item in self.settings.items() if item[0] not in keys)

    def describe(self, keys: Iterable[str]) -> str:
        return " ".join(f"{key}={text(self.place[key])}" for key in keys if key in self.place)


class Grid:
    """What the report's sections draw from. `axes` are those that the user chose for the heat map."""

    def __init__(self, study: Study, where: Sequence[tuple[str, str]] = (), axes: Sequence[str] = ()) -> None:
        self.study, self.axes = study, axes
        keys = _setting_keys(study.table)
        for key in [*axes, *(key for key, _ in where)]:
            if key not in keys:
                raise InputError(f"'{key}' is no axis of {study.path}; its keys are {', '.join(keys)}")
        self.entries = _entries(_trials(study.table), keys)
        for key, value in where:
            self.entries = _select(self.entries, key, value)
        self.keys = [key for key in keys if key not in SCHEDULE_KEYS[1:]]
        self.varying = [key for key in self.keys if varies(self.entries, key)]
        self.problem_keys = _name_problems(self.entries, self.varying)
        _name_entries(self.entries, [key for key in self.varying if key not in self.problem_keys])
        # The entries that have an NMSE under every seed, the oracle among them.
        self.scored = [e for e in self.entries if e.done == e.trials and not math.isnan(e.mean("nmse_db"))]
        self.classifiers = [entry for entry in self.entries if entry.classifies and entry.score < math.inf]


def group(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    groups: dict[Key, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def by_problem(entries: Iterable[Entry]) -> dict[str, list[Entry]]:
    return group(entries, lambda entry: entry.problem)


def best(entries: Iterable[Entry]) -> Entry:
    return min(entries, key=lambda entry: entry.score)


def best_of_each(entries: Iterable[Entry], key: Callable[[Entry], Hashable]) -> list[Entry]:
    return [best(rivals) for rivals in group(entries, key).values()]


def varies(entries: Iterable[Entry], key: str) -> bool:
    return len({entry.settings.get(key) for entry in entries}) > 1


def text(value: Any) -> str:
    """A setting as a job would give it."""
    return f"{value:.10g}" if isinstance(value, float) else str(value)


def _entries(trials: list[Trial], keys: list[str]) -> list[Entry]:
    methods = group(trials, lambda trial: trial["method"])
    used = {method: set().union(*alike) for method, alike in methods.items()}
    entries = []
    for repeats in group(trials, lambda trial: trial["config"]).values():
        first = repeats[0]
        place = {key: first.get(key, "null") for key in keys if key in used[first["method"]]}
        entries.append(Entry(repeats, {key: first[key] for key in keys if key in first}, place))
    return entries


def _select(entries: list[Entry], key: str, value: str) -> list[Entry]:
    """A method that the key does not concern stays, as the baselines should."""
    values = dict.fromkeys(text(entry.place[key]) for entry in entries if key in entry.place)
    if value not in values:
        raise InputError(f"no trial has {key}={value}; the values are: {', '.join(values) or 'none'}")
    return [entry for entry in entries if text(entry.place.get(key, value)) == value]


def _title(entry: Entry, keys: list[str]) -> str:
    """Absent keys are named only if nothing else is."""
    return entry.describe(key for key in keys if key in entry.settings) or entry.describe(keys)


def _name_problems(entries: list[Entry], varying: list[str]) -> list[str]:
    """Returns the keys in which the problems differ."""
    problems = group(entries, lambda entry: entry.trials[0]["problem_config"])
    keys = [key for key in varying if not any(varies(alike, key) for alike in problems.values())]
    keys = [key for key in keys if key not in ("method", "recipe")]
    titles = {
        config: _title(alike[0], keys or ["snr_db", "data", "samples"]) for config, alike in problems.items()
    }
    uses = Counter(titles.values())
    for config, title in titles.items():
        for entry in problems[config]:
            entry.problem = title if title and uses[title] == 1 else f"{title} problem {config}".strip()
    return keys


def _name_entries(entries: list[Entry], varying: list[str]) -> None:
    """What a recipe brings with it, such as its steps, goes without saying."""
    for method, siblings in group(entries, lambda entry: entry.method).items():
        recipes = group(siblings, lambda entry: entry.settings.get("recipe")).values()
        keys = ["recipe"] if len(recipes) > 1 else []
        keys += [key for key in varying if any(varies(alike, key) for alike in recipes)]
        revised = any(len({entry.trials[0]["revision"] for entry in alike}) > 1 for alike in recipes)
        for entry in siblings:
            revision = f" revision={entry.trials[0]['revision']}" if revised else ""
            entry.name = f"{method} {entry.describe(keys)}".strip() + revision


def _setting_keys(table: dict[str, Array]) -> list[str]:
    """A row's settings start with its method and end where its results begin."""
    columns = dropwhile(lambda column: column != "method", table)
    settings = takewhile(lambda column: not column.startswith(("nmse_db", "cv_", "status")), columns)
    keys = [key for key in settings if key != "seed"]
    if "p_schedule" in keys:
        keys.insert(keys.index("p_schedule"), "schedule")
    return keys


def _trials(table: dict[str, Array]) -> list[Trial]:
    trials: list[Trial] = [{} for _ in table.get("id", ())]
    for column, values in table.items():
        present = values != "" if values.dtype == object else ~np.isnan(values)
        for row in np.flatnonzero(present if values.ndim == 1 else present.any(axis=1)):
            trials[row][column] = values.item(row) if values.ndim == 1 else values[row]
    for trial in trials:
        if "p_schedule" in trial:
            trial["schedule"] = trial["p_schedule"]
        elif "p_step" in trial:
            trial["schedule"] = f"min({text(trial['p_step'])}k,{text(trial['p_max'])})"
        if "tied" in trial:
            trial["tied"] = "true" if trial["tied"] else "false"
    return trials
