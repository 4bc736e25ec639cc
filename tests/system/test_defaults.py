"""Default training on problems that nobody tuned it for."""

import numpy as np
import pytest
from program import rows, run_job

TRAINED = "[lista, lista-cp, lista-ss, lista-cpss, alista, tilista, lamp, lvamp, nlista]"


@pytest.mark.parametrize(
    "problem",
    [
        "m: 30\nn: 50\nsnr_db: [20, inf]",
        "m: 50\nn: 30\nsnr_db: [20, inf]",
        "m: 30\nn: 50\ncondition: 1000\nsnr_db: [20, inf]",
        "m: 20\nn: 40\ndensity: [0.02, 0.4]\nlayers: 4",
        "m: 20\nn: 40\nlayers: 32",
    ],
)
def test_a_trained_network_beats_ista_at_its_depth(problem):
    grid = f"\nsteps: 300\ngrid:\n- method: {TRAINED}\n- {{method: ista, lambda: [0.025, 0.1, 0.4]}}"
    results = rows(run_job(problem + grid))
    for row in results:
        ista = [
            other["nmse_db"]
            for other in results
            if other["method"] == "ista" and other["problem"] == row["problem"]
        ]
        assert row["method"] == "ista" or row["nmse_db"] < np.min(ista), row["method"]
