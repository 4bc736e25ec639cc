"""The unfold-report command."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

import h5py

from .grid import Grid
from .report import report
from .study import InputError, load


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    try:
        print(_write_report(options))
    except (InputError, OSError) as error:
        print(f"unfold-report: {error}", file=sys.stderr)
        return 2 if isinstance(error, InputError) else 1
    return 0


def _write_report(options: argparse.Namespace) -> Path:
    with load(options.study) as study:
        output: Path = options.output or study.path.with_suffix(".html")
        if h5py.is_hdf5(output):
            raise InputError(
                f"{output} is an HDF5 file, which the report would destroy; name another with -o"
            )
        if not output.parent.is_dir():
            raise InputError(f"cannot write {output}: there is no folder {output.parent}")
        grid = Grid(study, options.where, options.axes)
        if options.figures:
            options.figures.mkdir(parents=True, exist_ok=True)
        output.write_text(report(grid, options.figures), encoding="utf-8", errors="replace")
    return output


def _condition(argument: str) -> tuple[str, str]:
    key, equals, value = argument.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"'{argument}' is not KEY=VALUE")
    return key, value


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("unfold-report", description="Writes a study's report as one HTML page.")
    add = parser.add_argument
    add("study", type=Path, metavar="STUDY.h5")
    add("-o", "--output", type=Path, metavar="REPORT.html", help="default: the study's path, ending in .html")
    add("--figures", type=Path, metavar="FOLDER", help="also save each figure there, as PDF and PNG")
    add("--axes", nargs=2, default=[], metavar=("X", "Y"), help="the heat map's keys; p^k is 'schedule'")
    add(
        "--where",
        type=_condition,
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="leave out the trials with another value of this key; may be repeated",
    )
    return parser
