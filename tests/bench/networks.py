"""Times a training step and inference of every network beside PyTorch, on one core, and prints the ratios."""

import argparse
import json
import math
import os
import statistics
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
LISTAS = ["lista", "lista-cp", "lista-ss", "lista-cpss"]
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


def run(*command):
    """Its output, and its peak memory in MB."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command} failed")
    return output, usage.ru_maxrss / 1000


def time_unfold(build, case, weights, **keys):
    job = (
        {key: case[key] for key in ("method", *STANDARD)}
        | {"test_samples": 64, "validation_samples": 64}
        | keys
    )
    job |= {"link_a": 10} if case["method"] == "nlista" else {}
    output, memory = run(
        build / "tests/bench_step", weights, ",".join(map(str, case["batches"])), json.dumps(job)
    )
    return [[float(word) for word in line.split()] for line in output.splitlines()], memory


def time_peer(case, mode):
    output, memory = run(sys.executable, HERE / "torch_networks.py", json.dumps(case), mode)
    return json.loads(output), memory


def compare(options, shape, case):
    """Prints a row for each batch, and yields its ratio for a step from the start."""
    peers = [time_peer(case, mode) for mode in options.peers]
    start, memory = time_unfold(options.build, case, "start", snr_db="inf")
    trained, _ = time_unfold(options.build, case, "trained", steps=options.training_steps)
    for i, batch in enumerate(case["batches"]):
        step, inference = (min(times[i][kind] for times, _ in peers) for kind in (0, 1))
        ratios = (step / start[i][0], step / trained[i][0], inference / trained[i][1])
        cells = [
            shape,
            case["method"],
            batch,
            f"{1e3 * start[i][0]:.3g}",
            *(f"{ratio:.1f}" for ratio in ratios),
        ]
        cells.append(
            f"{memory:.0f} / {min(used for _, used in peers):.0f}" if batch == max(case["batches"]) else ""
        )
        print("|", " | ".join(map(str, cells)).replace("nan", ""), "|", flush=True)
        yield batch, ratios[0]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=HERE.parents[1] / "build")
    parser.add_argument("--methods", nargs="+", default=LISTAS + LATER)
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

    ratios = "step from the start | step, trained | inference"
    print(f"| problem | method | batch | step, ms | {ratios} | MB: ours / peer |")
    print("|" + " --- |" * 8)
    headline = {}
    for shape in options.shapes:
        for method in options.methods:
            batches = options.batches or ([1, 64, 1024] if shape == "standard" else [64])
            for batch, ratio in compare(
                options, shape, STANDARD | SHAPES[shape] | {"method": method, "batches": batches}
            ):
                if shape == "standard" and method in LISTAS and math.isfinite(ratio):
                    headline.setdefault(batch, []).append(ratio)
    for batch, ratios in headline.items():
        print(f"\nThe LISTA networks' step at batch {batch}: {statistics.geometric_mean(ratios):.2f} times")


if __name__ == "__main__":
    main()
