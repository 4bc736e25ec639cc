"""Times a training step and inference of every network beside PyTorch, on one core, and prints the ratios."""

import argparse
import json
import os
import statistics
import sys
import tempfile
from pathlib import Path

from measure import HERE, print_heading, print_row, run

LISTAS = ["lista", "lista-cp", "lista-ss", "lista-cpss"]
CLOSEST = ["lista", "lista-cp"]  # support selection slows the peer, and not us
LATER = ["alista", "tilista", "hyperlista", "lamp", "lvamp", "nlista"]
STANDARD = {"m": 250, "n": 500, "density": 0.1, "layers": 16}
SHAPES = {
    "standard": {},
    "30x50": {"m": 30, "n": 50},
    "333x1001": {"m": 333, "n": 1001},
    "1000x4000": {"m": 1000, "n": 4000, "layers": 4, "density": 0.05},
    "density-0.02": {"density": 0.02},
    "density-0.3": {"density": 0.3},
    "4-layers": {"layers": 4},
    "32-layers": {"layers": 32},
}
HELD_TO_AVX2 = {
    "UNFOLD_KERNELS": "avx2",
    "ATEN_CPU_CAPABILITY": "avx2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
    "ONEDNN_MAX_CPU_ISA": "AVX2",
    "OPENBLAS_CORETYPE": "Haswell",
}


def time_unfold(build, case, weights, **keys):
    job = (
        {key: case[key] for key in ("method", *STANDARD)}
        | {"test_samples": 64, "validation_samples": 64}
        | keys
    )
    job |= {"link_a": 10} if case["method"] == "nlista" else {}
    _, memory, output = run(
        build / "tests/bench_step", weights, ",".join(map(str, case["batches"])), json.dumps(job)
    )
    return [[float(word) for word in line.split()] for line in output.splitlines()], memory


def time_peer(case, mode):
    _, memory, output = run(sys.executable, HERE / "torch_networks.py", json.dumps(case), mode)
    return json.loads(output), memory


def compare(options, shape, case):
    """Prints a row for each batch, and yields the seconds of a step from the start: ours, the peer's."""
    peers = [time_peer(case, mode) for mode in options.peers]
    start, memory = time_unfold(options.build, case, "start", snr_db="inf")
    trained, _ = time_unfold(options.build, case, "trained", steps=options.training_steps)
    for i, batch in enumerate(case["batches"]):
        step, inference = (min(times[i][kind] for times, _ in peers) for kind in (0, 1))
        ratios = (step / start[i][0], step / trained[i][0], inference / trained[i][1])
        memories = (
            f"{memory:.0f} / {min(used for _, used in peers):.0f}" if batch == max(case["batches"]) else ""
        )
        figures = [f"{1e3 * start[i][0]:.3g}", *(f"{ratio:.1f}" for ratio in ratios)]
        print_row(
            shape, f"`{case['method']}`", batch, *(cell.replace("nan", "") for cell in figures), memories
        )
        yield batch, (start[i][0], step)


def summarise(build, steps):
    """The LISTA networks on the standard problem: the mean ratio of a step, and a whole default trial."""
    for batch in sorted({batch for _, _, batch in steps}):
        pairs = [steps.get(("standard", method, batch)) for method in LISTAS]
        if all(pairs):
            mean = statistics.geometric_mean(peer / ours for ours, peer in pairs)
            print(f"\nThe LISTA networks' step at batch {batch}: {mean:.2f} times, in the geometric mean")
    print_heading("a default trial, as a process", "seconds", "steps of the peer", "MB")
    for method in LISTAS:
        if pair := steps.get(("standard", method, 64)):
            with tempfile.TemporaryDirectory() as folder:
                (job := Path(folder, "job.yaml")).write_text(f"method: {method}\n")
                seconds, megabytes, _ = run(build / "unfold", "run", job, "-o", job.with_suffix(".h5"))
            print_row(f"`{method}`", f"{seconds:.1f}", f"{seconds / pair[1]:.0f}", f"{megabytes:.0f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=HERE.parents[1] / "build")
    parser.add_argument(
        "--methods", nargs="+", help="default: all on the standard problem, and two on the others"
    )
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=list(SHAPES))
    parser.add_argument(
        "--batches", nargs="+", type=int, help="default: 64, and also 1 and 1024 on the standard problem"
    )
    parser.add_argument("--peers", nargs="+", choices=["eager", "compiled"], default=["eager", "compiled"])
    parser.add_argument("--training-steps", type=int, default=200, help="of `fast`, for the trained weights")
    parser.add_argument("--avx2", action="store_true", help="hold both sides to AVX2")
    options = parser.parse_args()
    os.environ |= {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"} | (
        HELD_TO_AVX2 if options.avx2 else {}
    )
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})

    ratios = "step from the start", "step, trained", "inference"
    print_heading("problem", "method", "batch", "step, ms", *ratios, "MB: ours / peer")
    steps = {}
    for shape in options.shapes:
        for method in options.methods or (LISTAS + LATER if shape == "standard" else CLOSEST):
            batches = options.batches or ([1, 64, 1024] if shape == "standard" else [64])
            case = STANDARD | SHAPES[shape] | {"method": method, "batches": batches}
            steps |= {(shape, method, batch): seconds for batch, seconds in compare(options, shape, case)}
    summarise(options.build, steps)


if __name__ == "__main__":
    main()
