"""Full, read-only and damaged storage, and files that are not ours to write."""

import shutil
import subprocess
from pathlib import Path

import h5py
import pytest
from program import TINY, assert_same_study, command, run_job, unfold
from running import (
    END_TO_END,
    ENVIRONMENT,
    PARTS,
    STUDY,
    assert_one_file,
    file_size_limit,
    finished,
    namespace,
    pieces,
    run,
    write_job,
)

JOB = END_TO_END + "steps: 20\nmethod: lista\nlambda: [0.1, 0.2, 0.3, 0.4]\nranks_per_trial: 1\n"


@pytest.fixture
def whole():
    write_job(JOB)
    return run_job(JOB, name="whole")


@pytest.mark.parametrize(
    ("kilobytes", "options", "victim"),
    [
        (1, [], "unfold-run-"),
        (10, [], "unfold-problem-"),
        (35, [], "unfold-trial-"),
        (80, ["--set=checkpoint_every=0"], "unfold-checkpoint-"),
        (120, [], "study.h5: "),
    ],
)
def test_a_quota_at_each_kind_of_write(whole, kilobytes, options, victim):
    last_line = run(*options, status=1, preexec_fn=file_size_limit(kilobytes)).splitlines()[-1]
    assert victim in last_line and "File too large" in last_line
    assert not STUDY.exists() and not list(PARTS.glob("*.tmp"))
    before = finished()
    run()
    assert before.items() <= finished().items()
    assert_same_study(STUDY, whole)
    assert_one_file()


@pytest.fixture
def disk():
    """Mounts a tmpfs on disk/ that only the commands of the function returned can see."""
    Path("disk").mkdir()
    with namespace("--mount") as enter:

        def call(*words):
            inside = [*enter, "env", "-C", Path.cwd(), *words]
            return subprocess.run(
                inside, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=60, env=ENVIRONMENT
            )

        call("mount", "-t", "tmpfs", "tmpfs", "disk").check_returncode()
        yield call


@pytest.mark.parametrize("ranks", [None, 2])
def test_a_disk_that_fills_at_every_point_of_an_extension(whole, disk, ranks):
    extend = command("run", "study.yaml", "-o", "disk/study.h5", ranks=ranks)
    disk(*extend, "--set=lambda=0.1").check_returncode()
    disk("cp", "disk/study.h5", "first.h5")
    full = -(-Path("first.h5").stat().st_size // 4096)
    for pages in range(full, 1000, 16 if ranks else 4):
        disk("mount", "-o", f"remount,nr_blocks={pages}", "disk").check_returncode()
        if (result := disk(*extend)).returncode == 0:
            break
        assert result.returncode == 1 and "No space left on device" in result.stderr, result.stderr
        disk("cmp", "disk/study.h5", "first.h5").check_returncode()
    assert pages > full + 50 and disk("ls", "-A", "disk").stdout == "study.h5\n"
    disk("cp", "disk/study.h5", ".")
    assert_same_study(STUDY, whole)


def test_a_read_only_disk_is_found_before_training_and_can_be_read(disk):
    write_job(TINY)
    start = command("run", "study.yaml", "-o", "disk/study.h5")
    disk(*start).check_returncode()
    disk("mount", "-o", "remount,ro", "disk").check_returncode()
    disk(*start).check_returncode()
    disk(*command("show", "disk/study.h5")).check_returncode()
    result = disk(*start, "--set=seed=2")
    assert (result.returncode, result.stderr) == (
        2,
        "unfold: cannot write disk/study.h5: Read-only file system\n",
    )


def test_a_missing_folder_is_found_before_training():
    write_job(TINY)
    assert (
        run("-o", "no/study.h5", status=2) == "unfold: cannot write no/study.h5: No such file or directory\n"
    )


def flip(position):
    def damage(data):
        data[position] ^= 1
        return data

    return damage


DAMAGES = {
    "empty": lambda data: b"",
    "cut": lambda data: data[:-8],
    "zeros": lambda data: data[:16] + bytes(len(data) - 16),
    "early bit": flip(100),
    "late bit": flip(-20),
}


@pytest.mark.parametrize("kind", ["trial", "problem", "checkpoint", "run"])
def test_a_damaged_piece_is_noticed_and_redone(whole, kind):
    run("--set=lambda=[0.1,0.2,0.3]", status=1, preexec_fn=file_size_limit(120))  # leaves the pieces
    run("--time-limit=0", status=75)
    shutil.move(PARTS, "sound")
    for name, damage in DAMAGES.items():
        STUDY.unlink(missing_ok=True)
        shutil.copytree("sound", PARTS)
        victim = pieces(kind)[0]
        victim.write_bytes(damage(bytearray(victim.read_bytes())))
        unfold("show", STUDY)
        assert run().count(f"{victim} is damaged") == 1, name
        assert_same_study(STUDY, whole)
        assert_one_file()
        with h5py.File(STUDY) as study:
            assert all(str(number) in study["runs"] for number in study["results/run"])


def other_hdf5():
    with h5py.File(STUDY, "w") as file:
        file["data"] = [1, 2, 3]


def newer_study():
    with h5py.File(run_job(TINY), "r+") as study:
        study.attrs["format_version"] = 2


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: STUDY.write_text("notes"), "is not an unfold study"),
        (other_hdf5, "is not an unfold study"),
        (lambda: STUDY.write_bytes(run_job(TINY).read_bytes()[:5000]), "or is damaged"),
        (newer_study, "format version 2, newer than"),
    ],
)
def test_a_foreign_file_is_refused_and_left_alone(make, message):
    make()
    write_job(JOB)
    before = STUDY.read_bytes()
    assert message in run(status=2)
    assert message in unfold("collect", STUDY, status=2).stderr
    assert STUDY.read_bytes() == before
    assert_one_file()
