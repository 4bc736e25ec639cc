"""Times whole commands at a usual size and at ten times that, then the matrix set-up beside NumPy and the
writing of a large study beside h5py. unfold's times include its start; the peers' leave out Python's.
"""

import os
import shutil
import sys
from pathlib import Path

import h5py
import numpy as np
from measure import COMPARISON, HERE, comparison, print_heading, print_row, run, run_peer, scratch_folder

FEW_SAMPLES = "test_samples: 8\nvalidation_samples: 8\n"
TINY = "m: 20\nn: 40\nlayers: 4\nsteps: 1\n" + FEW_SAMPLES
UNTRAINED = "recipe: end-to-end\nsteps: 0\n" + FEW_SAMPLES  # 8 MB of weights a trial


def run_job(unfold, text, trials=1, command="run"):
    Path("study.yaml").write_text(f"{text}lambda: {[(i + 1) / 1e4 for i in range(trials)]}\n")
    return run(unfold, command, "study.yaml")


def run_afresh(unfold, text, trials=1):
    Path("study.h5").unlink(missing_ok=True)
    return run_job(unfold, text, trials)


def time_commands(unfold, trials):
    report = ["env", f"PYTHONPATH={HERE.parents[1] / 'analysis'}", sys.executable, "-m", "unfold_analysis"]
    return {
        "`plan`": run_job(unfold, TINY, trials, "plan"),
        "`run`": run_afresh(unfold, TINY, trials),
        "`run`, one trial more": run_job(unfold, TINY, trials + 1),
        "`show`": run(unfold, "show", "study.h5"),
        "`show --csv`": run(unfold, "show", "study.h5", "--csv"),
        "`unfold-report`": run(*report, "study.h5"),
    }


def numpy_set_up(m, n):
    """What a problem keeps: the SVD, the analytic weights and their coherence."""
    a = np.random.default_rng(1).normal(size=(m, n))
    a /= np.linalg.norm(a, axis=0)
    squares, u = np.linalg.eigh(a @ a.T)
    v = a.T @ u / np.sqrt(squares)
    w = (v * (np.sqrt(squares) / (squares + 1e-3))) @ u.T
    w /= np.einsum("ji,ij->j", w, a)[:, None]
    products = w.astype("f4") @ a.astype("f4")
    np.fill_diagonal(products, 0)
    return np.abs(products).max()


def h5py_publish(first, end):
    """The weights alone, with the same checksums, into a new file that is synced and renamed."""
    if first:
        shutil.copyfile("peer.h5", "next.h5")
    weights = np.ones((16, 500, 250), "f4")
    with h5py.File("next.h5", "a") as study:
        for trial in range(first, end):
            study.create_dataset(f"{trial}/W", data=weights, chunks=(1, 500, 250), fletcher32=True)
    with open("next.h5") as file:
        os.fsync(file)
    os.replace("next.h5", "peer.h5")


def compare(task, ours, peer_call):
    print_row(task, *comparison(ours, run_peer("commands", peer_call, 1)))


def main():
    with scratch_folder(__doc__) as unfold:
        usual, large = (time_commands(unfold, trials) for trials in (500, 5000))
        print_heading("command", "500 tiny trials: s, MB", "5,000: s, MB")
        for name in usual:
            print_row(name, *(f"{costs[name][0]:.2f}, {costs[name][1]:.0f}" for costs in (usual, large)))
        print_heading("task", *COMPARISON)
        for m, n in ((250, 500), (1000, 4000)):
            ours = run_afresh(unfold, f"method: oracle\nm: {m}\nn: {n}\n" + FEW_SAMPLES)
            compare(f"set up {m:,} x {n:,}", ours, f"numpy_set_up({m}, {n})")
        for trials in (10, 100):
            ours = run_afresh(unfold, UNTRAINED, trials)
            compare(f"write {trials} trials of 8 MB", ours, f"h5py_publish(0, {trials})")
            ours = run_job(unfold, UNTRAINED, trials + 1)
            compare(f"add one to those {trials}", ours, f"h5py_publish({trials}, {trials + 1})")


if __name__ == "__main__":
    main()
