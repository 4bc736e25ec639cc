"""The array reader and writers, against files that NumPy, SciPy and h5py write and read."""

import json
import os
import resource
import signal
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest
import scipy.io
import scipy.sparse

ROOT = Path(__file__).resolve().parents[2]
TOOL = Path(os.environ.get("UNFOLD_BUILD", ROOT / "build")).resolve() / "tests/tools/array_tool"
DATA = ROOT.parent / "shared/data"
A = np.random.default_rng(1).normal(size=(7, 5))
SPARSE = scipy.sparse.csc_matrix(A * (A > 0.3))


def tool(*arguments, **options):
    return subprocess.run([TOOL, *map(str, arguments)], capture_output=True, text=True, **options)


def ask(*arguments):
    result = tool(*arguments)
    assert (result.returncode, result.stderr) == (0, "")
    return json.loads(result.stdout or "null")


def values(*arguments):
    return np.array(ask("dump", *arguments)["values"], dtype=float)


def refusal(*arguments):
    result = tool(*arguments)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1), result.stderr
    return result.stderr


def save_v73(path, array):
    with h5py.File(path, "w", userblock_size=512) as file:
        if scipy.sparse.issparse(array):
            node = file.create_group("x")
            node.attrs["MATLAB_sparse"] = np.uint64(array.shape[0])
            node.update(data=array.data, ir=array.indices.astype("u8"), jc=array.indptr.astype("u8"))
        else:
            node = file.create_dataset("x", data=array.T, compression="gzip")
        node.attrs["MATLAB_class"] = np.array("double", "S7")  # matio needs room for a NUL
    with open(path, "r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")


def save_hdf5(path, array):
    with h5py.File(path, "w") as file:
        file["problems/a1/x"] = array


SAVERS = {
    "c.npy": np.save,
    "fortran.npy": lambda path, a: np.save(path, np.asfortranarray(a)),
    "stored.npz": lambda path, a: np.savez(path, x=a),
    "deflated.npz": lambda path, a: np.savez_compressed(path, x=a),
    "v4.mat": lambda path, a: scipy.io.savemat(path, {"x": a}, format="4"),
    "v5.mat": lambda path, a: scipy.io.savemat(path, {"x": a}),
    "v7.mat": lambda path, a: scipy.io.savemat(path, {"x": a}, do_compression=True),
    "v73.mat": save_v73,
    "nested.h5": save_hdf5,
}
LOADERS = {
    "out.npy": np.load,
    "out.h5": lambda path: h5py.File(path)["x"][()],
    "out.mat": lambda path: scipy.io.loadmat(path)["x"],
    "out.csv": lambda path: np.loadtxt(path, delimiter=",", dtype="f4"),
}


def saved(folder, name, array):
    SAVERS[name](folder / name, array)
    return folder / name


def written(folder, text):
    path = folder / "table"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


@pytest.mark.parametrize("name", SAVERS)
def test_extreme_values_survive(tmp_path, name):
    array = A * [1e100, 1e-200, 1, 1e300, 1e-310]
    assert np.array_equal(values(saved(tmp_path, name, array)), array)


@pytest.mark.parametrize("name", ["c.npy", "nested.h5", "v5.mat"])
@pytest.mark.parametrize(
    "dtype",
    [
        "<f2",
        ">f2",
        "<f4",
        ">f4",
        ">f8",
        "i1",
        "u1",
        "<i2",
        ">i2",
        ">u2",
        "<i4",
        ">u4",
        "<i8",
        ">i8",
        "<u8",
        "?",
    ],
)
def test_types(tmp_path, name, dtype):
    array = (abs(A * 40) if "u" in dtype else np.fix(A * 2) if dtype == "?" else A * 40).astype(dtype)
    assert np.array_equal(values(saved(tmp_path, name, array)), array.astype(float))


@pytest.mark.parametrize("name", ["c.npy", "stored.npz", "nested.h5"])
def test_one_dimension_is_a_column(tmp_path, name):
    assert np.array_equal(values(saved(tmp_path, name, A[0])), A[:1].T)


@pytest.mark.parametrize("name", ["v5.mat", "v7.mat", "v73.mat"])
def test_sparse_matlab(tmp_path, name):
    found = ask("dump", saved(tmp_path, name, SPARSE))
    assert found["sparse"] and np.array_equal(found["values"], SPARSE.toarray())
    assert "save it with -v7" in refusal("dump", saved(tmp_path, "v4.mat", SPARSE))


@pytest.mark.parametrize("name", SAVERS)
def test_faults_are_named(tmp_path, name):
    for value, cause in [(np.nan, "is NaN"), (-np.inf, "is infinite")]:
        array = A.copy()
        array[3, 1] = value
        assert f"row 4, column 2 (counting from 1) {cause}" in refusal("dump", saved(tmp_path, name, array))
    assert "complex" in refusal("dump", saved(tmp_path, name, A * 1j))
    if name != "v4.mat":
        assert "3 dimensions" in refusal("dump", saved(tmp_path, name, np.ones((2, 3, 4))))
    path = saved(tmp_path, name, A)
    whole = path.read_bytes()
    for size in (5, 100, len(whole) // 2, len(whole) - 9):
        path.write_bytes(whole[:size])
        assert "truncated" in refusal("dump", path)


def test_headers_that_claim_too_much(tmp_path):
    for shape in [(10**6, 10**6), (2**62, 4)]:
        with open(tmp_path / "a.npy", "wb") as file:
            np.lib.format.write_array_header_1_0(
                file, {"descr": "<f8", "fortran_order": False, "shape": shape}
            )
        assert "claims" in refusal("dump", tmp_path / "a.npy")
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file.create_dataset("unwritten", (10**7, 10**7), "f4", chunks=(8, 8))
        file.create_dataset("vast", (10**7, 10**7), "f4", chunks=(8, 8))[0, 0] = 1
    assert "claims" in refusal("dump", f"{tmp_path}/a.h5:unwritten")
    assert "memory" in refusal("dump", f"{tmp_path}/a.h5:vast")
    path = saved(tmp_path, "v5.mat", A)
    path.write_bytes(path.read_bytes().replace(np.int32([7, 5]).tobytes(), np.int32([7, 10**6]).tobytes()))
    assert "claims" in refusal("dump", path)


@pytest.mark.parametrize("name", ["a.npz", "a.mat", "a.h5"])
def test_choosing_a_variable(tmp_path, name):
    path, arrays = tmp_path / name, {"X": A, "y": np.sign(A[:, 0]), "count": 7, "note": "text"}
    if name == "a.npz":
        np.savez(path, **arrays)
    elif name == "a.mat":
        scipy.io.savemat(path, arrays)
    else:
        with h5py.File(path, "w") as file:
            file.update(arrays)
    assert "X (7 x 5), y (" in refusal("dump", path)
    assert "no array 'Z'; it holds X" in refusal("dump", f"{path}:Z")
    assert "note" in refusal("dump", f"{path}:note")
    assert np.array_equal(values(path, "matrix"), A) and np.array_equal(values(f"{path}:X"), A)
    assert ask("labels", path)["values"] == [f"{y:.0f}" for y in arrays["y"]]


@pytest.mark.parametrize("name", ["problems/a1/x", "/problems/a1/x"])
def test_nested_dataset(tmp_path, name):
    assert np.array_equal(values(f"{saved(tmp_path, 'nested.h5', A)}:{name}"), A)


XYZ, AB = ["x", "y", "z"], ["a", "b"]
TABLES = [
    ("1.5,2,3\n4,5.5,-6\n", None, None),
    ("\ufeff1.5\t2\t3\r\n\r\n4\t5.5\t-6", None, None),
    ("# made today\n  1.5   2 3 \r4\t5.5 -6e0\r", None, None),
    ("1,5;2;3;\n;;;\n4;5,5;-6;\n", None, None),
    ("1,5 2 3\n4 5,5 -6\n", None, None),
    ('"1,5","2","3"\n"4","5,5","-6"\n', None, None),
    ("My results\n\nx, y, z\n1.5, 2, 3\n4, 5.5, -6\n", None, XYZ),
    ("Results of run 3 on Monday\nx y z\n1.5 2 3\n4 5.5 -6\n", None, XYZ),
    ("sep=;\nx;y;z\n1,5;2;3\n4;5,5;-6\n", None, XYZ),
    ("x,y,z\n1.5,2,3,\n4,5.5,-6,\n", None, XYZ),
    ("0,1,2\n1.5,2,3\n4,5.5,-6\n", None, ["0", "1", "2"]),
    (",0,1,2\n0,1.5,2,3\n1,4,5.5,-6\n", ["0", "1"], ["0", "1", "2"]),
    ('"x" "y" "z"\n"1" 1.5 2 3\n"2" 4 5.5 -6\n', ["1", "2"], XYZ),
    ("7\t8\t9\na\t1.5\t2\t3\nb\t4\t5.5\t-6\n", AB, ["7", "8", "9"]),
    ("gene,7,8,9\na,1.5,2,3\nb,4,5.5,-6\n", AB, ["7", "8", "9"]),
    ("id,x,y,z\n17,1.5,2,3\n12,4,5.5,-6\n", ["17", "12"], XYZ),
    ("a,1.5,2,3\nb,4,5.5,-6\n", AB, None),
    ('kind,name,x,y,z\nup,"a, ""1""\nb",1.5,2,3\nup,é,4,5.5,-6\n', ['a, "1"\nb', "é"], XYZ),
    ("Gene Description,Number,7,call,8,call,9\nd,a,1.5,A,2,P,3\nd,b,4,A,5.5,A,-6\n", AB, ["7", "8", "9"]),
]


@pytest.mark.parametrize(("text", "rows", "columns"), TABLES)
def test_tables_as_people_save_them(tmp_path, text, rows, columns):
    found = ask("dump", written(tmp_path, text))
    assert found["values"] == [[1.5, 2, 3], [4, 5.5, -6]]
    assert (found["row_names"], found["column_names"]) == (rows, columns)


@pytest.mark.parametrize("delimiter", [",", " ", ";", "\t"])
@pytest.mark.parametrize("style", ["%.18e", "%g", "%d"])
def test_plain_tables_of_any_shape_lose_nothing(tmp_path, delimiter, style):
    random, path = np.random.default_rng(2), tmp_path / "table"
    for shape in [(1, 1), (1, 2), (2, 1), (2, 2), (1, 9), (90, 1), (3, 300), (90, 4)]:
        np.savetxt(path, random.normal(size=shape) * 50 * (random.random(shape) < 0.7), style, delimiter)
        assert np.array_equal(values(path), np.loadtxt(path, delimiter=delimiter, ndmin=2))


BAD_TABLES = [
    ("x,y\n1,2\n3,oops\n5,6\n", "line 3, column 2 (y): 'oops' is not a number"),
    ("x,y\n1,oops\n3,4\n", "line 2, column 2 (y): 'oops'"),
    ("1,oops,3\n4,5,6\n", "line 1, column 2: 'oops'"),
    (",2,3\n4.5,5,6\n7,8,9\n", "line 1, column 1: '' is an empty cell"),
    ("1,,3\n", "line 1, column 2: '' is an empty cell"),
    ("x,y\n1,\n2,\n", "line 2, column 2 (y): '' is an empty cell"),
    ("x,y\nNA,NA\n1,2\n", "line 2, column 1 (x): 'NA' is a missing"),
    ("nan,nan\n1,2\n3,4\n", "line 1, column 1: 'nan'"),
    ("1,2\n#N/A,4\n5,6\n", "line 2, column 1: '#N/A'"),
    ("1 2\n3 1e999\n", "line 2, column 2: '1e999'"),
    ("x,y\n1,5%\n2,6%\n", "'5%' is not a plain number"),
    ("x,y\n" + "1,low\n" * 70 + "1,2\n" * 70, "line 2, column 2 (y): 'low'"),
    ("1,2,3\n4,5,6\n7,8\n", "line 3 has 2 cells"),
    ("1,2\n3,4,5\n6,7,8\n", "line 1 has 2 cells"),
    ("1,2\n3,4\n5,6,7\n8,9\n", "line 3 has 3 cells"),
    ("x\ty\n1,234\t5\n6\t7\n", "thousands"),
    ("1,5;2\n1.234;5\n", "mixes decimal points and commas"),
    ("0,1,2\n3,4,5\n", "may be a header or data"),
    ("name,x\na,1\nb,2\nTotal,3\n", "row of totals"),
    ("x,y\n", "no rows of numbers"),
    ("", "is empty"),
    ("1,2\n".encode("utf-16"), "UTF-16"),
    ("x,µm\n1,2\n".encode("latin-1"), "not UTF-8"),
    ("1 1:2 1:3\n", "line 1 has the index 1 twice"),
    ("1 1:2\n0 2:nan\n", "line 2: '2:nan'"),
    ("1 1:2\n0 99999999999:1\n", "line 2: '99999999999:1'"),
]


@pytest.mark.parametrize(("text", "cause"), BAD_TABLES, ids=[cause for _, cause in BAD_TABLES])
def test_bad_tables(tmp_path, text, cause):
    message = refusal("dump", written(tmp_path, text))
    assert message.startswith(str(tmp_path)) and cause in message


def test_named_columns(tmp_path):
    path = written(tmp_path, "x,sick,y\n1.5,1.0,2\n3,+0,4\n")
    for name in ("sick", "2"):
        found = ask("dump", path, "any", name)
        assert (found["values"], found["labels"]) == ([[1.5, 2], [3, 4]], ["1", "0"])
    assert values(f"{path}:y").tolist() == [[2], [4]]
    assert "x, sick, y" in refusal("dump", path, "any", "ill")


@pytest.mark.parametrize(
    ("text", "labels", "samples"),
    [
        ("ALL\nAML\nALL\nALL\n", "ALL AML ALL ALL", None),
        ("AML\nALL\nALL\nALL\n", "AML ALL ALL ALL", None),
        ("cancer\nALL\nALL\nAML\n", "ALL ALL AML", None),
        ("y\n+1\n-1.0\n1\n", "1 -1 1", None),
        ("0,1,1\n", "0 1 1", None),
        ("patient,cancer\n01,ALL\n02,AML\n\n", "ALL AML", ["01", "02"]),
        ("p 1,0\np 2,1\np 3,1\n", "0 1 1", ["p 1", "p 2", "p 3"]),
        ("who;age;state\na;50;ill\nb;61;well\nc;70;ill\n", "ill well ill", ["a", "b", "c"]),
        ('"x"\n"1" "a"\n"2" "b"\n"3" "a"\n', "a b a", ["1", "2", "3"]),
    ],
)
def test_label_files(tmp_path, text, labels, samples):
    found = ask("labels", written(tmp_path, text))
    assert (found["values"], found["samples"]) == (labels.split(), samples)


def test_bad_label_files(tmp_path):
    assert "named b is missing" in refusal("labels", written(tmp_path, "id,y\na,1\nb,\nc,0\n"))
    path = written(tmp_path, "id,sex,ill\na,f,1\nb,m,1\nc,f,0\n")
    assert "from sex, ill" in refusal("labels", path)
    assert ask("labels", f"{path}:ill")["values"] == ["1", "1", "0"]


@pytest.mark.parametrize("base", [0, 1])
def test_libsvm(tmp_path, base):
    text = f"# comment\n-1\n+1 qid:4 {base + 2}:-2.5 {base}:1e-200 # note\r\n1.0\t{base + 1}:3 \n"
    found = ask("dump", written(tmp_path, text))
    assert found["values"] == [[0, 0, 0], [1e-200, 0, -2.5], [0, 3, 0]]
    assert (found["labels"], found["first_index"], found["sparse"]) == (["-1", "1", "1"], base, 1)


@pytest.mark.parametrize("axis", ["rows", "columns"])
@pytest.mark.parametrize("name", SAVERS)
def test_streaming(tmp_path, name, axis):
    array = np.random.default_rng(3).normal(size=(19, 4500))
    ask("copy", saved(tmp_path, name, array), tmp_path / "out.npy", axis, 7 if axis == "rows" else 4200)
    assert np.array_equal(np.load(tmp_path / "out.npy"), array.astype("f4"))


@pytest.mark.parametrize("name", ["stored.npz", "deflated.npz"])
def test_streaming_more_than_is_kept_in_memory(tmp_path, name):
    array = np.zeros((9000, 1000))
    array[:, 7] = np.arange(9000)
    ask("copy", saved(tmp_path, name, array), tmp_path / "out.npy", "rows", 500)
    assert np.array_equal(np.load(tmp_path / "out.npy"), array)


@pytest.mark.parametrize("axis", ["rows", "columns"])
@pytest.mark.parametrize("name", LOADERS)
def test_writers(tmp_path, name, axis):
    ask("copy", saved(tmp_path, "v5.mat", SPARSE), tmp_path / name, axis, 3)
    expected = SPARSE.toarray().astype("f4")
    found = LOADERS[name](tmp_path / name)
    assert found.dtype == "f4" and np.array_equal(found, expected)
    assert np.array_equal(values(tmp_path / name).astype("f4"), expected)


def fill_the_disk_at_8_kb():
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (8192, 8192))


@pytest.mark.parametrize("name", LOADERS)
def test_a_failed_write_changes_nothing(tmp_path, name):
    target = tmp_path / name
    target.write_text("old")
    assert "single precision" in refusal("copy", saved(tmp_path, "c.npy", A * 1e100), target, "rows", 2)
    source = saved(tmp_path, "c.npy", np.ones((100, 100)))
    result = tool("copy", source, target, "rows", 9, preexec_fn=fill_the_disk_at_8_kb)
    assert result.returncode == 1 and result.stderr == f"cannot write {target}: File too large\n"
    assert target.read_text() == "old" and set(tmp_path.iterdir()) == {source, target}


@pytest.mark.skipif(not DATA.is_dir(), reason="the public data sets are absent")
def test_public_data():
    assert np.array_equal(values(DATA / "D.mat"), scipy.io.loadmat(DATA / "D.mat")["D"])
    assert np.array_equal(values(DATA / "W.npy"), np.load(DATA / "W.npy"))
    assert np.array_equal(values(DATA / "colon-cancer.txt"), np.loadtxt(DATA / "colon-cancer.txt"))
    assert ask("load", DATA / "arcene.mat", "matrix")[:2] == [200, 10000]
    assert ask("labels", DATA / "arcene.mat")["count"] == 200
    assert ask("labels", DATA / "dexter_train.libsvm")["count"] == 300
    labels, patients = ask("labels", DATA / "actual.csv"), []
    assert labels["values"].count("AML") == 25
    for part in ("train", "independent"):
        table = ask("dump", DATA / f"data_set_ALL_AML_{part}.csv")
        assert len(table["values"]) == 7129 and table["row_names"][0] == "AFFX-BioB-5_at"
        patients += table["column_names"]
    assert sorted(patients) == sorted(labels["samples"])


def test_a_typeset_minus_is_a_minus(tmp_path):
    (tmp_path / "t.csv").write_text("\u22121,5;2\n3;\u22124\n", encoding="utf-8")
    assert np.array_equal(values(tmp_path / "t.csv"), [[-1.5, 2], [3, -4]])


def test_a_point_among_hundreds_may_group_thousands(tmp_path):
    message = refusal("dump", written(tmp_path, "7\t950\n3.202\t12\n"))
    assert "line 2, column 1: '3.202' may have a decimal mark or a thousands separator" in message
    for text in ["7,950\n3.202,12\n", "7\t950\n3.2020\t12\n", "1\t150.000\n3.202\t0\n", "7 9500\n3.202 12\n"]:
        assert values(written(tmp_path, text))[1][0] == 3.202
