"""The Python package as a library, and its installation."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import h5py
import numpy as np
import pytest
from program import ROOT, TINY, run_job, unfold

sys.path.insert(0, str(ROOT / "analysis"))

from unfold_analysis import InputError, load  # noqa: E402

JOB = TINY + "method: [lista-cp, ista]\n"


def test_the_table_is_what_the_program_shows():
    path = run_job(JOB)
    shown = np.genfromtxt(
        unfold("show", path, "--csv").stdout.splitlines(),
        delimiter=",",
        names=True,
        dtype=None,
        encoding="utf-8",
    )
    table = load(path).table
    assert list(table["method"]) == list(shown["method"]) == ["lista-cp", "ista"]
    np.testing.assert_allclose(table["nmse_db"], shown["nmse_db"])
    np.testing.assert_array_equal(table["nmse_by_layer"][:, -1], table["nmse_db"])


def test_the_weights_replay_the_trial():
    with load(run_job(JOB)) as study:
        trial = {column: values[0] for column, values in study.table.items()}
        weights, problem = study.weights(trial["id"]), study.arrays(f"problems/{trial['problem']}")
        assert study.history(trial["id"])["step"][-1] == trial["steps_taken"]
    x = np.zeros_like(problem["x_test"])
    for w, gamma, theta in zip(weights["W"], weights["gamma"], weights["theta"], strict=True):
        v = x + gamma * (problem["y_test"] - x @ problem["A"].T) @ w.T
        x = np.sign(v) * np.maximum(abs(v) - theta, 0)
    nmse = np.sum((x - problem["x_test"]) ** 2) / np.sum(problem["x_test"] ** 2)
    assert 10 * np.log10(nmse) == pytest.approx(trial["nmse_db"], abs=0.01)


def test_an_unknown_trial_is_named():
    with pytest.raises(InputError, match="/trials/abc"):
        load(run_job(JOB)).weights("abc")


def test_an_open_study_blocks_no_writer():
    with load(run_job(JOB)):
        writer = "import h5py; h5py.File('study.h5', 'r+', locking=True).close()"
        subprocess.run([sys.executable, "-c", writer], check=True)


def test_a_damaged_column_is_named():
    path = run_job(JOB)
    with h5py.File(path) as study:
        offset = study["results/nmse_db"].id.get_chunk_info(0).byte_offset
    content = bytearray(path.read_bytes())
    content[offset] ^= 0x10
    path.write_bytes(content)
    with pytest.raises(InputError, match="/results/nmse_db is damaged"):
        load(path)


def test_it_installs_offline_and_the_command_works():
    shutil.copytree(ROOT / "analysis", "source")
    install = [
        "install",
        "-q",
        "--no-index",
        "--no-build-isolation",
        "--no-deps",
        "--target",
        "site",
        "./source",
    ]
    subprocess.run([sys.executable, "-m", "pip", *install], check=True)
    shutil.rmtree("source")
    path = run_job(TINY + "method: oracle\n")
    environment = {**os.environ, "PYTHONPATH": "site"}
    printed = subprocess.check_output(["site/bin/unfold-report", path], env=environment, text=True)
    assert printed == "study.html\n"
    assert "<h2>Ranking</h2>" in Path("study.html").read_text(encoding="utf-8")
    assert Path("site/unfold_analysis/py.typed").exists()
