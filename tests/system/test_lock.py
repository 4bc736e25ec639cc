"""One run at a time, and readers who disturb nothing."""

import signal
import subprocess
from contextlib import ExitStack

import h5py
import pytest
from program import TINY, assert_same_study, rows, run_job, unfold
from running import (
    ENDLESS,
    LOCK,
    PARTS,
    STUDY,
    assert_one_file,
    finished,
    pieces,
    run,
    running,
    wait_until,
    write_job,
)


@pytest.fixture(params=["ENOSYS", "0"], ids=["flock is missing", "flock is local"])
def elsewhere(request, tmp_path):
    """The environment of a process on another host, whose kernel's locks do not reach this one."""
    source = f"""
        #include <errno.h>
        #include <string.h>
        int flock(int file, int operation) {{ return (errno = {request.param}) ? -1 : 0; }}
        int gethostname(char *name, size_t size) {{ strncpy(name, "node7", size); return 0; }}
    """
    subprocess.run(
        ["cc", "-shared", "-fPIC", "-xc", "-", "-o", "elsewhere.so"], input=source, text=True, check=True
    )
    return {"LD_PRELOAD": str(tmp_path / "elsewhere.so")}


def test_a_second_run_is_refused_until_the_first_is_dead():
    write_job(ENDLESS)
    with running() as first:
        wait_until(lambda: pieces("checkpoint"))
        assert f"in use by another run (host and process: {LOCK.read_text().split()[0]} {first.pid})" in run(
            status=2
        )
        assert "in use by another run" in unfold("collect", STUDY, status=2).stderr
        assert first.poll() is None
    assert "heartbeat" not in run("--time-limit=0", status=75)


def test_of_runs_that_start_together_one_goes_on():
    write_job(ENDLESS)
    with ExitStack() as stack:
        runs = [stack.enter_context(running()) for _ in range(4)]
        wait_until(lambda: [process.poll() for process in runs].count(2) == 3 and pieces("checkpoint"))
        assert [process.poll() for process in runs].count(None) == 1


def test_a_live_run_on_another_host_is_known_by_its_heartbeat(elsewhere):
    write_job(ENDLESS)
    with running(env=elsewhere) as first:
        wait_until(lambda: pieces("checkpoint"))
        assert f"host and process: node7 {first.pid}" in run(status=2)
        assert first.poll() is None


@pytest.mark.parametrize("elsewhere", ["ENOSYS"], indirect=True)
def test_a_silent_run_on_another_host_is_taken_over_and_gives_up_if_it_wakes(elsewhere):
    write_job(ENDLESS)
    with running("--set=checkpoint_every=1h", env=elsewhere) as first:
        wait_until(lambda: pieces("problem"))
        first.send_signal(signal.SIGSTOP)
        with running() as second:
            wait_until(lambda: pieces("checkpoint"), pause=0.1)
            first.send_signal(signal.SIGCONT)
            assert "another run has taken over" in first.communicate(timeout=60)[1]
            assert first.returncode == 1 and LOCK.exists()
            second.send_signal(signal.SIGUSR1)
            assert second.wait(60) == 75


@pytest.mark.parametrize("mode", ["r", "r+"])
def test_a_notebook_that_holds_the_file_disturbs_nothing(mode):
    run_job(TINY)
    with h5py.File(STUDY, mode) as notebook:
        unfold("show", STUDY)
        run("--set=seed=[1,2]")
        assert len(notebook["results/id"][()]) == 1
    assert_same_study(STUDY, run_job(TINY + "seed: [1, 2]\n", name="whole"))
    assert_one_file()


def test_a_users_notes_in_the_file_survive_an_extension():
    with h5py.File(run_job(TINY), "r+") as study:
        study["notes"] = [1, 2]
    run("--set=seed=2")
    with h5py.File(STUDY) as study:
        assert list(study["notes"]) == [1, 2]


def test_show_never_sees_a_running_study_shrink():
    write_job(TINY + f"method: ista\nlambda: {[i / 1000 for i in range(1, 400)]}\n")
    seen = {}
    with running() as process:
        wait_until(lambda: PARTS.exists() or STUDY.exists())
        while process.poll() is None:
            assert seen.items() <= (seen := finished()).items()
    assert process.returncode == 0 and len(rows(STUDY)) == 399
