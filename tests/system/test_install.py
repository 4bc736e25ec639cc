"""Installing outside the checkout, then running a study and building the documented example there."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from program import BUILD, ROOT, TINY

PAGE = (ROOT / "docs/library.md").read_text()


def run(*words, **options):
    result = subprocess.run(list(map(str, words)), capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def block(language, start=""):
    return re.search(f"```{language}\n({start}.*?)```", PAGE, re.DOTALL)[1]


def check_library(library, headers):
    declared = {
        name for header in headers for name in re.findall(r"UF_API [^(]*\b(uf_\w+)\(", header.read_text())
    }
    assert {"uf_model_load", "uf_grasp_solve"} < declared
    assert {line.split()[-1] for line in run("nm", "-D", "--defined-only", library).splitlines()} == declared
    assert "libmpi" not in run("ldd", library)


def check_installation(prefix):
    (library,) = prefix.rglob("libunfold.so")
    check_library(library, prefix.glob("include/unfold/*.h"))
    Path("study.yaml").write_text(TINY)
    np.save("y.npy", np.eye(20)[0])
    run(prefix / "bin/unfold", "run", "study.yaml")
    run(prefix / "bin/unfold", "apply", "study.h5", "y.npy", "-o", "x.npy")
    assert np.load("x.npy").any()

    Path("example.c").write_text(block("c"))
    Path("CMakeLists.txt").write_text(block("cmake"))
    run(
        "sh",
        "-c",
        block("sh", "cc "),
        env=os.environ | {"PKG_CONFIG_PATH": str(library.parent / "pkgconfig")},
    )
    run("cmake", "-S", ".", "-B", "built", f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", "built")
    for example in ("./example", "built/example"):
        assert np.array_equal(np.array(run(example).split(), np.float32), np.load("x.npy"))


@pytest.mark.skipif(
    not shutil.which("dpkg-shlibdeps") or "conda" in BUILD.name,
    reason="this is not a build on Debian's libraries",
)
def test_the_debian_package():
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", Path.cwd())
    (package,) = Path().glob("unfold_*.deb")
    depends = run("dpkg-deb", "--field", package, "Depends")
    for name in ("openmpi-bin", "libhdf5", "libscalapack", "libopenblas", "libmatio", "libyaml", "libzip"):
        assert name in depends
    run("dpkg-deb", "--extract", package, "unpacked")
    check_installation(Path("unpacked/usr").resolve())


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="this is not a git checkout")
def test_a_clone():
    run("git", "-c", "safe.directory=*", "clone", "--depth=1", ROOT.as_uri(), "clone")
    run("cmake", "-S", "clone", "-B", "clone/build", "-DCMAKE_C_FLAGS_RELEASE=-O0")  # compiles sooner
    run("cmake", "--build", "clone/build", "-j", 2)
    run("cmake", "--install", "clone/build", "--prefix", Path("prefix").resolve())
    shutil.rmtree("clone")
    check_installation(Path("prefix").resolve())
