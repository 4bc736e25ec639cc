"""What the docs say about the project, and their examples."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from program import ROOT, TINY, rows, unfold

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
SHRUNK = [f"--set={line.replace(': ', '=')}" for line in TINY.splitlines()]


def blocks(page, language):
    return re.findall(f"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_lead_somewhere():
    for page in PAGES:
        for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), f"{page.name}: {path}"
            assert not anchor or anchor in anchors(target), f"{page.name}: {path}#{anchor}"


def test_the_files_that_are_named_exist():
    for page in PAGES:
        for path in re.findall(r"(?<![\w/.])((?:jobs|tests|slurm|include)/[\w./-]*\w)", page.read_text()):
            assert (ROOT / path).exists(), f"{page.name}: {path}"


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in ROOT.glob("docs/*.md") if f"(docs/{page.name})" not in readme] == []


def test_includes_point_one_way():
    order = re.findall(r"^\| `(\w+)` \|", (ROOT / "docs/architecture.md").read_text(), re.MULTILINE)
    assert sorted(order) == sorted(folder.name for folder in (ROOT / "src").iterdir())
    for position, folder in enumerate(order):
        for source in (ROOT / "src" / folder).rglob("*.[ch]"):
            text = source.read_text()
            assert set(re.findall(r'#include "(\w+)/', text)) <= {*order[: position + 1], "unfold"}, source
            assert position >= order.index("group") or "<mpi.h>" not in text, source
            assert position >= order.index("io") or "<hdf5" not in text, source


def test_the_example_job_has_the_trials_it_is_said_to():
    Path("example.yaml").write_text(blocks("docs/jobs.md", "yaml")[0])
    assert "\n48 trials of 2 problems" in unfold("plan", "example.yaml").stdout


def test_the_python_examples_read_the_quickstart(monkeypatch):
    unfold("run", ROOT / "jobs/quickstart.yaml", *SHRUNK)
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "analysis"))
    (example,) = blocks("README.md", "python")
    printed = subprocess.check_output([sys.executable, "-c", example], text=True)
    expected = [
        [row["id"], pytest.approx(row["nmse_db"]), pytest.approx(row["theta"][-1])]
        for row in rows("quickstart.h5")
        if row["method"] == "lista-cpss"
    ]
    found = [[trial, *map(float, numbers)] for trial, *numbers in map(str.split, printed.splitlines())]
    assert found == expected != []
    (example,) = blocks("docs/analysis.md", "python")
    subprocess.run([sys.executable, "-c", example + "assert weights['W2'].shape == (4, 40, 40)"], check=True)
