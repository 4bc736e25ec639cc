"""Job files and the command line."""

import os
from pathlib import Path

import pytest
from program import ROOT, TINY, rows, run_job, unfold


def plan(text, *arguments):
    """The planned trials, each as its words."""
    Path("job.yaml").write_bytes(text.encode())
    table = unfold("plan", "job.yaml", *arguments).stdout.split("\n\n")[0]
    return [line.split() for line in table.splitlines()[1:]]


def ids(text, *arguments):
    return {trial[0] for trial in plan(text, *arguments)}


def test_an_axis_that_a_method_ignores_collapses():
    job = """
snr_db: [30, inf]
grid:
  - method: [lista, lista-cp, lista-ss, lista-cpss]
    lambda: [0.2, 0.4]
    p_step: [1, 1.2]
    p_max: [5, 13]
  - method: [ista, fista]
    lambda: [0.05, 0.2]
  - {method: ista, lambda: 0.2, batch: [1, 2, 3]}
"""
    assert len(plan(job)) == 48


def test_a_block_beats_the_top_and_set_beats_both():
    job = "method: ista\nlambda: 1\ngrid:\n- lambda: 2\n- layers: 3\n"
    assert ids(job) == ids("method: ista\nlambda: 2") | ids("method: ista\nlambda: 1\nlayers: 3")
    assert ids(job, "--set", "lambda=[5, 6]") == ids("method: ista\nlambda: [5, 6]\nlayers: [3, 16]")


def test_the_more_specific_kind_of_schedule_wins():
    assert ids("p_schedule: [1, 2]", "--set", "p_max=5") == ids("p_max: 5")
    assert ids("p_max: [5, 6]", "--set", "p_schedule=[1, 2]") == ids("p_schedule: [1, 2]")
    assert len(plan("p_schedule: [[1, 2], [3]]")) == 2


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffmethod: lista-cp\r\nsnr_db: inf\r\n",
        "---\n# a comment\n\nMethod: LISTA_CP\nSNR-dB: .inf\n---\n",
        '{"method": ["lista-cp"], "snr_db": "Infinity"}',
        "method: lista-cp\nsnr_db: inf\nm: 2.5e2\ntied: no\nlambda: .40\ncondition: ~\nkeep_weights: none",
        "method: &same [lista-cp]\nsnr_db: inf\ngrid:\n  method: *same",
    ],
)
def test_an_id_depends_on_the_effective_settings_alone(text):
    assert ids(text) == ids("method: lista-cp\nsnr_db: inf")


def test_ids_stay_what_stored_studies_have():
    assert ids("method: ista\nlambda: 0.2") == {"a7b189beed80"}


def test_plan_names_the_trials_that_run_makes_and_sizes_the_file():
    job = TINY + "method: [lista, ista]\nseed: [1, 2]"
    path = run_job(job)
    assert ids(job) == {row["id"] for row in rows(path)}
    kilobytes = float(unfold("plan", "study.yaml").stdout.split("file size: about ")[1].removesuffix(" kB\n"))
    assert 0.5 < 1000 * kilobytes / path.stat().st_size < 2


def test_auto_uses_groups_only_for_spare_ranks_and_where_they_pay():
    def sizes(text, ranks):
        return [int(trial[2]) for trial in plan(text, "--ranks", ranks)]

    assert sizes("batch: 1024\nseed: [1, 2, 3, 4]", 4) == [1, 1, 1, 1]
    assert sizes("batch: 1024\nseed: [1, 2]", 6) == [3, 3]
    assert sizes("batch: 1024\nmethod: [ista, lista]", 5) == [4, 1]
    assert sizes("batch: 64", 16) == [2]
    assert sizes(TINY, 4) == [1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("m: 9\nlamda: 1", "job.yaml:2: unknown key 'lamda'; did you mean 'lambda'?"),
        ("snr: 30", "job.yaml:1: unknown key 'snr'; did you mean 'snr_db'?"),
        ("grid:\n- method:\n  - ista\n  - lista-cps", "job.yaml:4: unknown method 'lista-cps'; did you mean"),
        ("recipe: quick", "job.yaml:1: unknown recipe 'quick'"),
        ("m: 9\nn: 9\nM: 8", "job.yaml:3: m is given twice, first at job.yaml:1"),
        ("density: 1.5", "job.yaml:1: density must be a number from 1e-06 to 1, not '1.5'"),
        ("density: 0,1", "write decimals with a point"),
        ("grid:\n\t- m: 3", "indent with spaces, not tabs"),
        ("m: 3\nn:\u00a04\nlayers: 2", "replace the no-break spaces"),
        ("snr_db: nan", "job.yaml:1: snr_db must be a number"),
        ("layers: 2.5", "job.yaml:1: layers must be a whole number"),
        ("method: ista\np_max: 101", "job.yaml:2: p_max must be"),
        ("loss: first", "loss must be last or all-layers"),
        ("p_schedule: [1, [2]]", "job.yaml:1: p_schedule takes a value or a list"),
        ("p_schedule: [1]\np_max: 5", "job.yaml:2: give either p_max or p_schedule"),
        ("keep_weights: [all, none]", "cannot be an axis"),
        ("m:\nn: 9", "job.yaml:1: m has no value"),
        ("m: []", "job.yaml:1: m has an empty list"),
        ("grid: []", "job.yaml:1: grid has no blocks"),
        ("grid:\n- grid: {}", "job.yaml:2: a block cannot have a grid"),
        ("grid: &loop [*loop]", "job.yaml:1: expected lines"),
        ("m: [1, 2\nn: 3", "job.yaml:2: broken YAML"),
        ("grid:\n\t- m: 3", "job.yaml:2: broken YAML"),
        ("m: 9\n---\nm: 8", "job.yaml:3: a second YAML document"),
        ("m = 9", "job.yaml:1: expected lines of the form `key: value`"),
        ("# nothing", "job.yaml:1: the job is empty"),
        ("m\0:\0", "job.yaml:1: not a job"),
        ("m: 900000\nn: 1000000", "job.yaml:1: too large for memory"),
        pytest.param("m: " + "[" * 500_000, "job.yaml:1: nested more than 5 deep", id="deep"),
        pytest.param("#" * 2_000_000, "at most 1048576 bytes", id="long"),
        pytest.param(
            "".join(f"{key}: {list(range(1, 101))}\n" for key in ("m", "n", "seed", "layers", "batch")),
            "more than 100000 trials",
            id="many",
        ),
    ],
)
def test_a_bad_job_gets_one_message_and_leaves_nothing(text, message):
    Path("job.yaml").write_text(text)
    result = unfold("run", "job.yaml", status=2)
    assert message in result.stderr
    assert (result.stdout, result.stderr.count("\n"), os.listdir()) == ("", 1, ["job.yaml"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "a command is needed"),
        (["rnu"], "did you mean 'run'?"),
        (["run"], "usage: unfold run JOB"),
        (["run", "job.yaml", "extra"], "unexpected argument 'extra'"),
        (["run", "job.yaml", "--fast"], "--fast is not an option"),
        (["run", "job.yaml", "-o"], "-o needs a value"),
        (["run", "absent.yaml"], "cannot read the job absent.yaml: No such file"),
        (["run", "job.yaml", "--set", "m"], "--set m: expected KEY=VALUE"),
        (["run", "job.yaml", "--set", "m=0"], "--set m=0: m must be"),
        (["run", "job.yaml", "--set", "ranks_per_trial=2"], "ranks_per_trial is 2, but there is only 1"),
        (["run", "job.yaml", "--time-limit", "soon"], "--time-limit must be"),
        (["run", "job.yaml", "-o", "job.yaml"], "job.yaml is not an unfold study"),
        (["plan", "job.yaml", "--ranks", "0"], "--ranks must be"),
        (["show", "absent.h5"], "there is no study at absent.h5"),
    ],
)
def test_bad_usage(arguments, message):
    Path("job.yaml").write_text(TINY)
    assert message in unfold(*arguments, status=2).stderr
    assert (os.listdir(), Path("job.yaml").read_text()) == (["job.yaml"], TINY)


def test_selection_trains_gently_in_long_runs_under_heavy_noise():
    path = run_job(TINY + "snr_db: [20, 30]\nmethod: [lista-cp, lista-cpss]", "--set", "steps=[60, 1000]")
    gentle = [(r["method"], r["snr_db"], r["steps"]) for r in rows(path) if r["learning_rate"] == 0.02]
    assert gentle == [("lista-cpss", 20, 1000)]


def test_help_and_version():
    assert unfold("--version").stdout.startswith("unfold 0.")
    assert "plan" in unfold("--help").stdout
    assert "--time-limit" in unfold("run", "--help").stdout


def test_the_key_reference_is_current():
    assert (ROOT / "docs/keys.md").read_text() == unfold("keys").stdout


@pytest.mark.parametrize("job", sorted((ROOT / "jobs").glob("*.yaml")), ids=lambda job: job.name)
def test_the_shipped_jobs_are_valid(job):
    assert "trials of" in unfold("plan", job).stdout
