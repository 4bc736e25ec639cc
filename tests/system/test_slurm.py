"""slurm/study.sbatch under a real Slurm, which listens on the loopback of a network namespace of its own."""

import os
import re
import shutil
import signal
import socket
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest
from program import BUILD, ROOT, assert_same_study, run_job
from running import (
    END_TO_END,
    ENDLESS,
    ENVIRONMENT,
    LOCK,
    STUDY,
    assert_one_file,
    namespace,
    pieces,
    wait_until,
    write_job,
)

HOST = socket.gethostname().split(".")[0]
SEARCH_PATH = f"{BUILD}:{os.environ['PATH']}:/usr/sbin"
CONFIGURATION = """
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthType=auth/munge
AuthInfo=socket={folder}/munge.socket
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
StateSaveLocation={folder}
SlurmdSpoolDir={folder}/%n
TmpFS={folder}/%n
SlurmctldPidFile={folder}/controller.pid
SlurmdPidFile={folder}/%n.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
MailProg=/usr/bin/true
KillWait=5
NodeName={host} NodeAddr=127.0.0.1 Port=17001 CPUs=16
NodeName=second NodeHostname=localhost NodeAddr=127.0.0.1 Port=17002 CPUs=16
PartitionName=all Nodes=ALL Default=YES State=UP
"""
SETTINGS = {
    "PATH": SEARCH_PATH,
    "OMPI_MCA_btl": "self,tcp",
    "OMPI_MCA_btl_tcp_if_include": "127.0.0.1/32",
    "OMPI_MCA_hwloc_base_binding_policy": "none",
}
LAUNCHERS = ["mpirun", "srun --mpi=pmix"]
GRID = END_TO_END + "steps: 30\nmethod: [lista, lista-cpss, ista]\nranks_per_trial: 2\n"
LONG = END_TO_END + "steps: 10000\nseed: [1, 2]\nranks_per_trial: 1\ncheckpoint_every: 0.02s\n"


class Cluster:
    def __init__(self, enter, folder):
        self.enter, self.folder = enter, folder
        self.environment = ENVIRONMENT | SETTINGS | {"SLURM_CONF": str(folder / "slurm.conf")}

    def call(self, *words, **variables):
        return subprocess.check_output(
            [*self.enter, *words], text=True, env=self.environment | variables, timeout=60
        )

    def start(self, stack, *words):
        with open(self.folder / "daemons.log", "a") as log:
            daemon = subprocess.Popen([*self.enter, *words], stdout=log, stderr=log, env=self.environment)
        stack.enter_context(daemon)
        stack.callback(daemon.terminate)

    def submit(self, *options, launcher="", arguments=()):
        script = [ROOT / "slurm/study.sbatch", "study.yaml", *arguments]
        return self.call("sbatch", "--parsable", *options, *script, UNFOLD_LAUNCHER=launcher).strip()

    def describe(self, job):
        return dict(re.findall(r"(\w+)=(\S*)", self.call("scontrol", "show", "job", job)))

    def wait_for(self, job, state):
        def settled():
            found = self.describe(job)
            is_new = found["JobState"] == "PENDING" and (found["Restarts"] == "0" or state != "PENDING")
            return not is_new and found["JobState"] not in ("RUNNING", "COMPLETING") and found

        found = wait_until(settled, pause=0.1)
        assert found["JobState"] == state, log_of(job)
        return found

    def finish_requeued(self, job):
        self.wait_for(job, "PENDING")
        self.call("scontrol", "update", f"JobId={job}", "TimeLimit=60", "StartTime=now+3")  # not 120 s
        assert self.wait_for(job, "COMPLETED")["Restarts"] == "1"
        assert "the same command continues" in log_of(job)
        assert_one_file()

    def cancel_all(self):
        self.call("scancel", "--partition=all")
        wait_until(lambda: not self.call("squeue", "--noheader"), pause=0.1)


def log_of(job):
    return Path(f"slurm-{job}.out").read_text()


@pytest.fixture(scope="module")
def slurm(tmp_path_factory):
    if not all(shutil.which(name, path=SEARCH_PATH) for name in ("slurmctld", "slurmd", "munged", "ip")):
        pytest.skip("Slurm is not installed")
    folder = tmp_path_factory.mktemp("slurm")
    (folder / "slurm.conf").write_text(CONFIGURATION.format(folder=folder, host=HOST))
    with ExitStack() as stack:
        cluster = Cluster(stack.enter_context(namespace("--net")), folder)
        cluster.call("ip", "link", "set", "lo", "up")
        cluster.call("ip", "address", "add", "127.0.0.2/8", "dev", "lo")  # or Slurm resolves no name
        cluster.call("mungekey", f"--keyfile={folder}/munge.key-file")
        files = [
            f"--{name}={folder}/munge.{name}" for name in ("socket", "key-file", "pid-file", "seed-file")
        ]
        cluster.start(stack, "munged", "--foreground", "--force", *files)  # the scratch folder is private
        wait_until((folder / "munge.socket").exists)
        cluster.start(stack, "slurmctld", "-D", "-c")
        for node in (HOST, "second"):
            (folder / node).mkdir()
            cluster.start(stack, "slurmd", "-D", "-N", node)
        wait_until(lambda: cluster.call("sinfo", "--noheader", "--format=%t %D") == "idle 2\n", pause=0.1)
        stack.callback(cluster.cancel_all)
        yield cluster


@pytest.fixture(scope="module")
def long_study(tmp_path_factory):
    name = tmp_path_factory.mktemp("long") / "whole"
    return run_job(LONG, "-o", f"{name}.h5", name=name)


def test_the_script_works_as_it_stands(slurm):
    write_job(GRID)
    job = slurm.submit()
    slurm.wait_for(job, "COMPLETED")
    assert "on 8 ranks" in log_of(job)
    assert_same_study(STUDY, run_job(GRID, name="whole", ranks=2))
    assert_one_file()


@pytest.mark.parametrize("launcher", LAUNCHERS)
def test_a_group_over_two_nodes(slurm, launcher):
    write_job(GRID)
    job = slurm.submit("--nodes=2", "--ntasks=2", launcher=launcher)
    assert slurm.wait_for(job, "COMPLETED")["NumNodes"] == "2"
    assert_same_study(STUDY, run_job(GRID, name="whole", ranks=2))


@pytest.mark.parametrize("launcher", LAUNCHERS)
def test_signal_requeue_and_finish(slurm, launcher, long_study):
    write_job(LONG)
    job = slurm.submit("--ntasks=2", f"--nodelist={HOST}", launcher=launcher)
    wait_until(lambda: len(pieces("checkpoint")) == 2)
    slurm.call("scancel", "--batch", "--signal=USR1", job)
    slurm.finish_requeued(job)
    assert log_of(job).count("continues from step") == 2
    assert_same_study(STUDY, long_study)


def test_the_time_limit_of_unfold_requeues_under_srun(slurm):
    write_job(END_TO_END + "steps: 1\nranks_per_trial: 2\n")
    slurm.finish_requeued(slurm.submit("--ntasks=2", launcher=LAUNCHERS[1], arguments=["--time-limit=0"]))


def test_neither_a_bad_job_nor_a_cancelled_one_is_requeued(slurm):
    write_job("lamda: 1\n")
    assert slurm.wait_for(slurm.submit("--ntasks=1"), "FAILED")["ExitCode"] == "2:0"
    write_job(ENDLESS)
    job = slurm.submit("--ntasks=1", launcher=LAUNCHERS[1])
    wait_until(lambda: pieces("checkpoint"))
    slurm.call("scancel", job)
    assert slurm.wait_for(job, "CANCELLED")["Restarts"] == "0"


def test_slurm_warns_before_the_time_limit(slurm, long_study):
    """With two minutes left the warning is due. The rank is frozen for the 30 s that Slurm may take."""
    write_job(LONG)
    job = slurm.submit("--ntasks=1", f"--nodelist={HOST}", "--time=60")
    wait_until(lambda: pieces("checkpoint"))
    rank = int(LOCK.read_text().split()[1])
    os.kill(rank, signal.SIGSTOP)
    try:
        slurm.call("scontrol", "update", f"JobId={job}", "TimeLimit=2")
        wait_until(lambda: "Time is nearly up" in log_of(job), pause=0.1)
    finally:
        os.kill(rank, signal.SIGCONT)
    slurm.finish_requeued(job)
    assert_same_study(STUDY, long_study)
