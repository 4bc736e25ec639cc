"""Measures how studies scale, through the program. Usage: scale.py [MEASUREMENT]...; the default is all."""

import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "system"))
from program import TINY, assert_same_study, command, rows

REPEATS = int(os.environ.get("REPEATS", 3))  # the fastest counts: other work only ever adds time


class Run(NamedTuple):
    wall: float
    processor: float
    assembly: float  # from the last line of progress to the exit
    study: Path

    @property
    def in_trials(self) -> float:
        return float(sum(row["seconds"] for row in rows(self.study)))


def processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run(job: str, ranks: int, name: str = "study") -> Run:
    study = Path(f"{name}.h5")
    study.unlink(missing_ok=True)
    Path(f"{name}.yaml").write_text(job)
    used, start = processor_seconds(), time.perf_counter()
    words = command("run", f"{name}.yaml", ranks=ranks)
    with subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        lines = [(time.perf_counter(), line) for line in process.stderr or ()]
    end = time.perf_counter()
    if process.returncode != 0:
        sys.exit(lines[-1][1])
    return Run(end - start, processor_seconds() - used, end - lines[-1][0], study)


def speed_up(title: str, job: str, target: float) -> None:
    walls = [[run(job, ranks).wall for ranks in (1, 2)] for _ in range(REPEATS)]
    one, two = map(min, zip(*walls, strict=True))
    print(f"{title}: {one:.2f} s on 1 rank, {two:.2f} s on 2: {one / two:.2f} times (target {target})")


def axis(count: int) -> list[float]:
    return [(i + 1) / count for i in range(count)]


def grid() -> None:
    speed_up("a grid of 4 trials", f"lambda: {axis(4)}\nsteps: 600\nranks_per_trial: 1\n", 1.85)


def model() -> None:
    speed_up("one model at batch 1,024", "recipe: end-to-end\nbatch: 1024\nsteps: 60\n", 1.7)


def oversubscribed() -> None:
    job = TINY + f"method: [lista, lista-cpss]\nlambda: {axis(16)}\nseed: [1, 2]\nranks_per_trial: 1\n"
    assert_same_study(run(job, 32).study, run(job, 1, "alone").study)
    print("32 ranks give the same study as 1, bit for bit")


def peak_megabytes() -> float:
    """Of a lone rank on the last job. GNU time starts it, so that Python's size is not counted."""
    Path("study.h5").unlink()
    words = ["/usr/bin/time", "--format=%M", *command("run", "study.yaml")]
    return int(subprocess.run(words, capture_output=True, text=True, check=True).stderr.split()[-1]) / 1000


def tiny() -> None:
    for count in (1000, 10000):
        result = run(TINY.replace("steps: 60", "steps: 1") + f"lambda: {axis(count)}\n", 1)
        overhead, size = result.wall - result.in_trials, result.study.stat().st_size
        print(
            f"{count} tiny trials: {result.wall:.1f} s; a trial: {1e3 * overhead / count:.2f} ms overhead, "
            f"of which assembly {1e3 * result.assembly / count:.2f} ms, and {size / count / 1e3:.1f} kB; "
            f"peak memory {peak_megabytes():.0f} MB"
        )


def assembly() -> None:
    for keep in ("all", "best"):
        result = run(
            f"lambda: {axis(40)}\nsteps: 0\nvalidation_samples: 8\ntest_samples: 8\nkeep_weights: {keep}\n", 1
        )
        megabytes = result.study.stat().st_size / 1e6
        print(f"assembling 40 trials, keep_weights {keep}: {result.assembly:.2f} s, {megabytes:.0f} MB")


def waiting() -> None:
    result = run("steps: 1000\nranks_per_trial: 1\n", 4)
    share = (result.processor - result.in_trials) / 3 / result.wall
    print(f"a waiting rank uses {100 * share:.1f}% of a core, start-up included")


MEASUREMENTS: dict[str, Callable[[], None]] = {
    measure.__name__: measure for measure in (grid, model, oversubscribed, tiny, assembly, waiting)
}

if __name__ == "__main__":
    if not set(sys.argv[1:]) <= set(MEASUREMENTS):
        sys.exit(f"The measurements are: {', '.join(MEASUREMENTS)}.")
    os.environ.update(OMPI_ALLOW_RUN_AS_ROOT="1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1", OMPI_MCA_pml="ob1")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for chosen in sys.argv[1:] or MEASUREMENTS:
            MEASUREMENTS[chosen]()
