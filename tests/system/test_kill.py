"""KILL at any moment leaves a whole file and loses no finished trial."""

import os
import random
import signal
import time

import numpy as np
from program import assert_same_study, contents, run_job, unfold
from running import (
    END_TO_END,
    STUDY,
    assert_one_file,
    finished,
    parts,
    pieces,
    ranks_of,
    run,
    running,
    wait_until,
    write_job,
)

JOB = END_TO_END + (
    "steps: 40\nmethod: [lista, lista-cpss, fista]\nlambda: [0.1, 0.4]\nseed: [1, 2, 3]\n"
    "ranks_per_trial: 1\ncheckpoint_every: 0.002s\n"
)


def kill_once(chance, seeds):
    """Kills a run soon after it starts to write one kind of file. Returns whether it was still alive."""
    pattern = chance.choice(["lock", "checkpoint-*.tmp", "trial-*.tmp", "study*.tmp"])
    stale = parts(pattern)
    with running(f"--set=seed={seeds}", ranks=chance.choice([None, None, 2, 3])) as process:
        if pattern == "lock" and stale:
            time.sleep(chance.uniform(0, 0.2))
        else:
            wait_until(lambda: parts(pattern) - stale or process.poll() is not None, pause=2e-4)
        time.sleep(chance.uniform(0, 0.03) * chance.random())
        alive = process.poll() is None
    assert alive or process.returncode == 0
    return process.returncode != 0


def test_sixty_kills_at_random_points():
    chance = random.Random(1)
    whole = run_job(JOB, name="whole")
    truth = contents(whole)
    write_job(JOB)
    kills = 0
    while kills < 60:
        STUDY.unlink(missing_ok=True)
        before = {}
        for seeds in [[1]] * 4 + [[1, 2]] * 4 + [[1, 2, 3]] * 4:
            kills += kill_once(chance, seeds)
            if pieces("trial") and chance.random() < 0.2:
                unfold("collect", STUDY)
            assert before.items() <= (before := finished()).items()
            if STUDY.exists():
                found = contents(STUDY)
                np.testing.assert_equal(found, {name: truth[name] for name in found})
        assert "damaged" not in run()
        assert before.items() <= finished().items()
        assert_same_study(STUDY, whole)
        assert_one_file()


def test_one_dead_rank_ends_the_run_and_the_next_carries_on():
    job = END_TO_END + "steps: 3000\nranks_per_trial: 2\ncheckpoint_every: 0.005s\n"
    write_job(job)
    with running(ranks=2) as process:
        wait_until(lambda: pieces("checkpoint"))
        os.kill(max(ranks_of(process)), signal.SIGKILL)
        assert process.wait(60) != 0
    assert "continues from step" in run(ranks=2)
    assert_same_study(STUDY, run_job(job, name="whole", ranks=2))
    assert_one_file()
