"""Watching and disturbing a run of study.yaml while it is under way."""

import csv
import glob
import os
import resource
import signal
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
from program import TINY, command, unfold

STUDY, PARTS = Path("study.h5"), Path("study.h5.parts")
LOCK = PARTS / "unfold-lock"

SMALL = TINY.replace("steps: 60\n", "")
END_TO_END = SMALL + "recipe: end-to-end\n"
ENDLESS = END_TO_END + "steps: 2000000000\ncheckpoint_every: 0.05s\n"

# Or mpirun lingers for 2 s whenever the status is not 0.
ENVIRONMENT = os.environ | {"OMPI_MCA_odls_base_sigkill_timeout": "0"}
ENVIRONMENT["OMPI_MCA_mpi_yield_when_idle"] = "1"  # other tests share the cores


def parts(pattern):
    """Not by Path.glob, which raises if a run that is ending removes the folder under it."""
    return set(map(Path, glob.glob(f"{PARTS}/unfold-{pattern}")))


def pieces(kind):
    return sorted(path for path in parts(f"{kind}-*") if path.suffix != ".tmp")


def wait_until(condition, seconds=60, pause=0.002):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(pause)
    return found


def ranks_of(process):
    """The process itself, or the children of its mpirun."""
    if process.args[0] != "mpirun":
        return [process.pid]
    with suppress(OSError):
        return [
            int(pid) for pid in Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
        ]
    return []


def kill(process):
    if process.poll() is None:
        for pid in ranks_of(process):
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)


@contextmanager
def running(*arguments, ranks=None, env=None):
    """A run in the background. It is killed at the end of the block, unless it has ended."""
    process = subprocess.Popen(
        command("run", "study.yaml", *arguments, ranks=ranks),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        env=ENVIRONMENT | (env or {}),
    )
    with process:
        try:
            yield process
        finally:
            kill(process)
            process.terminate()


def file_size_limit(kilobytes):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000 * kilobytes,) * 2)


def write_job(text):
    Path("study.yaml").write_text(text)


def run(*arguments, env=None, **options):
    """Returns the messages."""
    return unfold("run", "study.yaml", *arguments, env=ENVIRONMENT | (env or {}), **options).stderr


def finished():
    """The seconds that each finished trial took, which would change if it were trained again."""
    if not (STUDY.exists() or PARTS.exists()):
        return {}
    table = csv.DictReader(unfold("show", STUDY, "--csv").stdout.splitlines())
    return {row["id"]: row["seconds"] for row in table}


def assert_one_file():
    assert list(Path().glob("study.h5*")) == [STUDY]


@contextmanager
def namespace(option):
    """Makes one of unshare's namespaces, and gives the words that run a command in it."""
    if subprocess.run(["unshare", option, "true"], capture_output=True).returncode != 0:
        pytest.skip(f"unshare {option} is not allowed here")
    holder = ["unshare", option, "sh", "-c", "echo; exec cat"]
    with subprocess.Popen(holder, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        yield ["nsenter", f"--target={process.pid}", option]
