"""What does and does not depend on the number of ranks."""

from pathlib import Path

import numpy as np
import pytest
from program import TINY, assert_same_study, rows, run_job, unfold

GRID = (
    TINY + "batch: 50\ncondition: 5\nmethod: [lista, lista-cpss, lvamp, ista]\nrecipe: [fast, end-to-end]\n"
)


@pytest.mark.parametrize(("group", "few", "many"), [(1, None, 3), (2, 2, 5), (3, 3, 4)])
def test_with_fixed_groups_any_rank_count_gives_the_same_bits(group, few, many):
    job = GRID + f"ranks_per_trial: {group}"
    first, second = run_job(job, name="few", ranks=few), run_job(job, name="many", ranks=many)
    assert_same_study(first, second)
    assert {row["ranks"] for row in rows(second) if row["method"] != "ista"} == {group}


def test_group_sizes_agree_closely():
    job = TINY + "method: [lista, lista-cp]\nrecipe: end-to-end\nbatch: 50\n"
    alone, together = (
        run_job(job, name="alone"),
        run_job(job + "ranks_per_trial: 3", name="together", ranks=3),
    )
    for one, other in zip(rows(alone), rows(together), strict=True):
        assert one["id"] == other["id"]
        np.testing.assert_allclose(one["nmse_by_layer"], other["nmse_by_layer"], atol=0.01)


def test_spare_ranks_join_one_trial():
    path = run_job("m: 100\nn: 200\nbatch: 128\nsteps: 10\ntest_samples: 9", ranks=2)
    assert rows(path)[0]["ranks"] == 2


def test_everything_is_said_once():
    Path("job.yaml").write_text(TINY + "method: [ista, lista]")
    result = unfold("run", "job.yaml", ranks=3)
    assert (result.stdout.count("problem:"), result.stderr.count("[2/2]")) == (1, 1)
    assert unfold("show", "job.h5", ranks=2).stdout == result.stdout
    assert unfold("run", "job.yaml", "--set", "m=x", ranks=3, status=2).stderr.count("m must be") == 1


def test_a_failing_group_hangs_nobody():
    path = run_job(TINY + "density: [0.000001, 0.1]\nranks_per_trial: 2", ranks=3, status=1)
    assert [row["status"] for row in rows(path)] == ["failed", "done"]
