"""The commands of docs/own-data.md, as they stand but with few steps."""

import os
import re
import subprocess
import sys
from pathlib import Path

import h5py
import numpy as np
import pytest
import scipy.io
from program import BUILD, ROOT, rows

PAGE = (ROOT / "docs/own-data.md").read_text()


def blocks(language):
    return "".join(re.findall(f"```{language}\n(.*?)```", PAGE, re.DOTALL))


def test_the_page_runs():
    Path("make_data.py").write_text(blocks("python").replace("20000", "500"))
    Path("mine.yaml").write_text(blocks("yaml") + "steps: 20\n")
    script = blocks("sh").replace("python3", sys.executable).replace("mpirun", "mpirun --oversubscribe")
    environment = os.environ | {"PATH": f"{BUILD}:{os.environ['PATH']}"}
    result = subprocess.run(["sh", "-ec", script], env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr

    x, truth = np.load("x.npy"), np.load("truth.npy")
    nmse = 10 * np.log10(np.sum((x - truth) ** 2) / np.sum(truth**2))
    assert float(re.search(r"NMSE: (\S+) dB", result.stdout)[1]) == pytest.approx(nmse, abs=0.01)
    assert nmse < -5
    with h5py.File("x.h5") as file:
        assert np.array_equal(file["x"], x) and np.array_equal(scipy.io.loadmat("x.mat")["x"], x)
    assert [row["train_samples"] for row in rows("few.h5")] == [85] * 6
    assert len(rows("all.h5")) == 6
