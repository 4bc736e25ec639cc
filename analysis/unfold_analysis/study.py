"""A study file: its table, and the arrays of its trials and problems."""

import os
from pathlib import Path
from typing import Any

import h5py
from numpy.typing import NDArray

FORMAT, FORMAT_VERSION = "unfold-study", 1

Array = NDArray[Any]


class InputError(Exception):
    """A file or a request that cannot be served. The message is for the user."""


class Study:
    """Holds the file open, so a run that publishes a newer one meanwhile changes nothing here."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        self._file = _open(self.path)
        self.table: dict[str, Array] = self.arrays("results")

    def __enter__(self) -> "Study":
        return self

    def __exit__(self, *exception: object) -> None:
        self._file.close()

    def __contains__(self, name: str) -> bool:
        return name in self._file

    def weights(self, trial: str) -> dict[str, Array]:
        """The arrays stored for the trial with this id, without its history."""
        return self.arrays(f"trials/{trial}")

    def history(self, trial: str) -> dict[str, Array]:
        """The curves that were recorded while the trial with this id trained."""
        return self.arrays(f"trials/{trial}/history")

    def arrays(self, group: str) -> dict[str, Array]:
        members = self._find(group).items()
        return {
            name: self.array(f"{group}/{name}") for name, item in members if not isinstance(item, h5py.Group)
        }

    def array(self, name: str, part: slice | tuple[()] = ()) -> Array:
        dataset = self._find(name)
        try:
            values: Array = (dataset.asstr(errors="replace") if dataset.dtype == object else dataset)[part]
        except OSError as error:
            raise InputError(f"{self.path}: /{name} is damaged") from error
        return values

    def attributes(self, group: str) -> dict[str, Any]:
        return dict(self._find(group).attrs)

    def runs(self) -> dict[int, dict[str, Any]]:
        """The provenance of each run that added trials, oldest first."""
        return {run: self.attributes(f"runs/{run}") for run in sorted(map(int, self._find("runs")))}

    def _find(self, name: str) -> Any:
        try:
            return self._file[name]
        except KeyError as error:
            raise InputError(f"{self.path}: cannot read /{name}: it is missing or damaged") from error


def load(path: str | os.PathLike[str]) -> Study:
    """Opens a study for reading. It takes no HDF5 lock, so it works on NFS and never blocks a run."""
    return Study(path)


def _open(path: Path) -> Any:
    not_a_study = InputError(f"{path} is not an unfold study, or is damaged")
    try:
        file = h5py.File(path, "r", locking=False)
    except OSError as error:
        raise (
            InputError(f"cannot read {path}: {os.strerror(error.errno)}") if error.errno else not_a_study
        ) from error
    if str(file.attrs.get("format")) != FORMAT or "format_version" not in file.attrs:
        raise not_a_study
    if (version := file.attrs["format_version"]) > FORMAT_VERSION:
        raise InputError(f"{path} has format version {version}, newer than this package's {FORMAT_VERSION}")
    return file
