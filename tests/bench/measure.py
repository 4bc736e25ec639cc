"""What the benchmarks share."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
import timeit
from contextlib import contextmanager
from pathlib import Path

HERE = Path(__file__).resolve().parent


@contextmanager
def scratch_folder(description):
    """Reads the command line, moves to an empty folder, and yields the path of the program."""
    parser = argparse.ArgumentParser(description=description)
    place = parser.add_mutually_exclusive_group()
    place.add_argument("--build", type=Path, default=HERE.parents[1] / "build")
    place.add_argument("--unfold", type=Path, help="the program, in its build folder")
    options = parser.parse_args()
    unfold = (options.unfold or options.build / "unfold").resolve()
    os.environ |= {"OPENBLAS_NUM_THREADS": "1", "PYTHONPATH": str(HERE)}
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        yield unfold


def run(*command):
    """Its seconds, peak MB and output. GNU time measures, as a child of ours would inherit our own peak."""
    start = time.perf_counter()
    result = subprocess.run(["time", "-f", "%M", *map(str, command)], capture_output=True, text=True)
    seconds = time.perf_counter() - start
    if result.returncode:
        sys.exit(result.stderr)
    return seconds, int(result.stderr.split()[-1]) / 1024, result.stdout


def print_best_seconds(call, repeats):
    print(min(timeit.repeat(call, number=1, repeat=repeats)))


def run_peer(module, call, repeats):
    """The best seconds of a call in a new Python, without its start and imports, and its peak MB."""
    code = f"import measure, {module}; measure.print_best_seconds(lambda: {module}.{call}, {repeats})"
    _, megabytes, output = run(sys.executable, "-c", code)
    return float(output), megabytes


def print_row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_heading(*cells):
    print()
    print_row(*cells)
    print_row(*["---"] * len(cells))


COMPARISON = ("unfold, ms", "peer, ms", "times as fast", "MB: ours / peer")


def comparison(ours, peer):
    """The cells under COMPARISON, from each side's seconds and MB."""
    times = (f"{1e3 * ours[0]:,.2f}", f"{1e3 * peer[0]:,.2f}")
    return *times, f"{peer[0] / ours[0]:.2f}", f"{ours[1]:.0f} / {peer[1]:.0f}"
