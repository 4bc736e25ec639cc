"""Times loading text tables against numpy.loadtxt. Usage: readers.py [BUILD_FOLDER]"""

import json
import subprocess
import sys
import tempfile
import timeit
from pathlib import Path

import numpy as np

REPEATS = 5
CASES = [
    ((2000, 500), "%.18e", " "),
    ((2000, 500), "%.17g", ","),
    ((2000, 500), "%.6f", ","),
    ((2000, 500), "%d", "\t"),
    ((100, 10000), "%.6g", ","),
    ((250000, 4), "%.6g", ","),
]


def unfold_seconds(tool: Path, path: Path) -> float:
    return float(json.loads(subprocess.check_output([tool, "load", path]))[2])


def numpy_seconds(path: Path, delimiter: str) -> float:
    return timeit.timeit(lambda: np.loadtxt(path, delimiter=delimiter), number=1)


def main() -> None:
    tool = Path(sys.argv[1] if len(sys.argv) > 1 else "build") / "tests/tools/array_tool"
    print(f"{'shape':>14} {'format':>7} {'unfold ms':>10} {'NumPy ms':>10} {'ratio':>6}")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.txt"
        for shape, style, delimiter in CASES:
            np.savetxt(path, 100 * np.random.default_rng(1).normal(size=shape), style, delimiter)
            ours = min(unfold_seconds(tool, path) for _ in range(REPEATS))
            peer = min(numpy_seconds(path, delimiter) for _ in range(REPEATS))
            print(f"{shape!s:>14} {style:>7} {1e3 * ours:10.1f} {1e3 * peer:10.1f} {peer / ours:6.1f}")


if __name__ == "__main__":
    main()
