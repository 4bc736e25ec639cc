"""A study that is stopped, continued and changed loses nothing."""

import re
import signal
from pathlib import Path

import h5py
import numpy as np
import pytest
from program import TINY, assert_same_study, contents, rows, run_job, unfold
from running import (
    END_TO_END,
    ENDLESS,
    PARTS,
    SMALL,
    STUDY,
    assert_one_file,
    file_size_limit,
    finished,
    pieces,
    run,
    running,
    wait_until,
    write_job,
)


def run_in_instalments(rank_counts):
    """One step a run. Returns the steps from which the trial continued."""
    steps = []
    for turn in range(100):
        with running("--time-limit=0", ranks=rank_counts[turn % len(rank_counts)]) as process:
            messages = process.communicate(timeout=60)[1]
        assert process.returncode in (0, 75), messages
        steps += map(int, re.findall(r"continues from step (\d+)", messages))
        if process.returncode == 0:
            return steps
    pytest.fail("the study makes no progress")


@pytest.mark.parametrize(
    ("settings", "steps", "group"),
    [
        ("recipe: end-to-end\nmethod: lista\ntrain_samples: 100", 4, 1),
        ("recipe: end-to-end\nmethod: lista-cpss\ntied: true", 4, 3),
        ("recipe: layerwise\nmethod: lista-ss", 12, 1),
        ("recipe: layerwise\nmethod: lista-cp\nthresholds: per-coordinate", 8, 2),
        ("recipe: fast\nmethod: lista-cpss", 20, 1),
        ("recipe: fast\nmethod: lista", 10, 2),
    ],
)
def test_a_stop_after_every_step_changes_no_bit(settings, steps, group):
    job = SMALL.replace("layers: 4", "layers: 2") + f"{settings}\nsteps: {steps}\nranks_per_trial: {group}\n"
    write_job(job)
    stops = run_in_instalments([None] if group == 1 else [group, group + 1])
    assert stops == list(range(1, steps))
    assert_same_study(STUDY, run_job(job, name="whole", ranks=group))
    assert_one_file()


@pytest.mark.parametrize("group", [1, 2])
def test_a_stop_in_the_last_stage_of_fast_changes_no_bit(group):
    """That stage starts at step 690. A quota that only the problem's piece exceeds ends the run in it."""
    job = "m: 20\nn: 40\nlayers: 2\ntest_samples: 4000\nvalidation_samples: 100\nmethod: lista\n"
    job += f"condition: 100\nlearning_rate: 0.3\nsteps: 700\nbatch: 32\nranks_per_trial: {group}\n"
    write_job(job)
    no_files = {"OMPI_MCA_btl": "self,tcp", "OMPI_MCA_btl_tcp_if_include": "lo", "PMIX_MCA_gds": "hash"}
    run("--set=checkpoint_every=0", ranks=group, status=1, env=no_files, preexec_fn=file_size_limit(500))
    assert "continues from step 699" in run(ranks=group)
    assert_same_study(STUDY, run_job(job, name="whole", ranks=group))


def test_a_grid_continues_on_any_number_of_ranks():
    job = END_TO_END + "steps: 3\nmethod: [lista, lista-cpss]\nseed: [1, 2]\nranks_per_trial: 1\n"
    write_job(job)
    assert run_in_instalments([None, 3, 2])
    assert_same_study(STUDY, run_job(job, name="whole"))
    assert_one_file()


def test_a_checkpoint_fits_a_group_of_another_size():
    write_job(END_TO_END + "steps: 50\n")
    run("--time-limit=0", "--set=ranks_per_trial=2", ranks=2, status=75)
    assert "continues from step 1" in run()
    whole = run_job(END_TO_END + "steps: 50\n", name="whole")
    assert rows(STUDY)[0]["nmse_db"] == pytest.approx(rows(whole)[0]["nmse_db"], abs=0.01)


def test_adding_values_trains_only_the_new_trials_and_removing_deletes_nothing():
    run_job(TINY + "lambda: [0.2, 0.4]\n")
    before = finished()
    grown = TINY + "grid:\n- lambda: [0.1, 0.2, 0.4]\n- {method: ista, seed: 2}\n"
    write_job(grown)
    assert "2 of 4 trials to run" in run()
    assert before.items() < finished().items()
    assert_same_study(STUDY, run_job(grown, name="whole"))

    before = contents(STUDY)
    run_job(TINY + "lambda: [0.4, 0.8]\n")
    after = contents(STUDY)
    np.testing.assert_equal({name: after[name] for name in before}, before)
    assert len(rows(STUDY)) == 5

    published = STUDY.read_bytes()
    assert "all 2 trials are finished" in run()
    assert STUDY.read_bytes() == published
    assert_one_file()


def test_the_checkpoint_of_a_removed_trial_does_not_outlive_the_study():
    write_job(ENDLESS)
    run("--time-limit=0", status=75)
    assert "dropped 1 unfinished trial" in run("--set=steps=10")
    assert_one_file()


@pytest.mark.parametrize(
    ("name", "ranks"),
    [("SIGUSR1", None), ("SIGTERM", None), ("SIGINT", None), ("SIGUSR1", 3), ("SIGTERM", 3)],
)
def test_a_signal_saves_every_running_trial(name, ranks):
    write_job(ENDLESS + "seed: [1, 2, 3]\nranks_per_trial: 1\n")
    usual_grace = {"OMPI_MCA_odls_base_sigkill_timeout": "1"}
    with running("--set=checkpoint_every=1h", ranks=ranks, env=usual_grace) as process:
        wait_until(lambda: len(pieces("problem")) == (ranks or 1))
        process.send_signal(signal.Signals[name])
        messages = process.communicate(timeout=60)[1]
    assert len(pieces("checkpoint")) == (ranks or 1)
    if name == "SIGUSR1" or not ranks:  # after TERM, mpirun has a status of its own
        assert process.returncode == 75
        assert messages.count("the same command continues") == 1


def test_show_and_collect_give_what_is_finished():
    write_job(ENDLESS + "method: [lista, ista, fista]\nranks_per_trial: 1\n")
    with running(ranks=2) as process:
        wait_until(lambda: len(pieces("trial")) == 2)
        assert "2 of 3 trials finished so far" in unfold("show", STUDY).stdout
        process.send_signal(signal.SIGUSR1)
        assert process.wait(60) == 75
    before = finished()
    unfold("collect", STUDY)
    assert {row["method"] for row in rows(STUDY)} == {"ista", "fista"}
    assert finished() == before
    assert "continues from step" in run("--time-limit=0", status=75)


def test_collect_says_when_there_is_nothing():
    assert "no study" in unfold("collect", STUDY, status=2).stderr
    write_job(ENDLESS)
    run("--time-limit=0", status=75)
    assert "no finished trial" in unfold("collect", STUDY, status=1).stderr
    assert len(pieces("checkpoint")) == 1


@pytest.mark.parametrize(("keep", "count"), [("all", 6), ("best", 2), ("none", 0)])
def test_keep_weights(keep, count):
    run_job(TINY + f"lambda: [0.1, 0.4, 2]\nseed: [1, 2]\nkeep_weights: {keep}\n", ranks=2)
    table = rows(STUDY)
    with h5py.File(STUDY) as study:
        kept = {name for name, trial in study["trials"].items() if "W" in trial}
        assert all("theta" in trial and "history" in trial for trial in study["trials"].values())
    best = [
        min((row["val_nmse_db"], row["id"]) for row in table if row["seed"] == seed)[1] for seed in (1, 2)
    ]
    assert len(kept) == count and (keep == "none" or kept >= set(best))
    assert "keep_weights" not in unfold("show", STUDY, "--csv").stdout + str(list(table[0]))


def test_a_failed_trial_is_tried_again():
    job = TINY + "grid:\n- method: ista\n- {method: lista, seed: 2, density: 0.000001}\n"
    write_job(job)
    for attempt in (1, 2):
        assert "1 of the trials failed" in run(status=1)
        assert [(row["status"], row["run"]) for row in rows(STUDY)] == [("done", 1), ("failed", attempt)]
        assert_one_file()


def test_a_retry_replaces_a_failure():
    whole = run_job(TINY + "lambda: [0.2, 0.4]\n", name="whole")
    run_job(TINY + "lambda: [0.2, 0.4]\n")
    with h5py.File(STUDY, "r+") as study:
        study["results/status"][0] = "failed"
        del study["trials"][study["results/id"][0]]
    assert "1 of 2 trials to run" in run()
    assert_same_study(STUDY, whole)


def test_a_users_folder_of_the_same_name_comes_to_no_harm():
    names = ["lock", "notes.tmp", "trial-1", "run-1", "problem-a", "checkpoint-b"]
    PARTS.mkdir()
    for name in names:
        (PARTS / name).write_text(name)
    run_job(TINY)
    assert {path.name: path.read_text() for path in PARTS.iterdir()} == {name: name for name in names}


@pytest.mark.parametrize("make", [Path.touch, lambda path: path.symlink_to("nowhere")])
def test_a_users_file_in_the_folders_place_comes_to_no_harm(make):
    run_job(TINY)
    make(PARTS)
    before = PARTS.lstat()
    assert "are finished" in run()
    assert "study.h5.parts/: a file is in the way" in run("--set=seed=2", status=2)
    assert PARTS.lstat() == before
