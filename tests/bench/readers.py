"""Times loading each format beside NumPy, SciPy or h5py, on one core, and prints the ratios.

Each side takes the best of three loads inside one process, and keeps the file's order. unfold also checks
every value and widens it to float64, while a peer returns what is stored. Memory is the whole process's.
"""

import json
from functools import partial

import h5py
import numpy as np
import scipy.io
import scipy.sparse
from measure import COMPARISON, comparison, print_heading, print_row, run, run_peer, scratch_folder

REPEATS = 3
SMALL, TEXT, LARGE = (100, 50), (2000, 500), (10000, 500)


def save_hdf5(path, array, **options):
    with h5py.File(path, "w") as file:
        file.create_dataset("x", data=array, **options)


def save_v73(path, array):
    with h5py.File(path, "w", userblock_size=512) as file:
        file.create_dataset("x", data=array.T).attrs["MATLAB_class"] = np.array("double", "S7")
    with open(path, "r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")


def save_mat(path, array, **options):
    scipy.io.savemat(path, {"x": array}, **options)


def thinned(array):
    return array * (np.abs(array) > 165)  # a tenth is left


def save_libsvm(path, array):
    with open(path, "w") as file:
        for row in thinned(array):
            print(1, *(f"{j + 1}:{row[j]:.6g}" for j in np.flatnonzero(row)), file=file)


def load_libsvm(path):
    """None of the three has a reader, so NumPy parses all the numbers in one call."""
    with open(path) as file:
        text = file.read()
    counts = np.array([line.count(":") for line in text.splitlines()])
    starts = np.append(0, np.cumsum(counts))
    labels = 2 * starts[:-1] + np.arange(len(counts))
    pairs = np.delete(np.fromstring(text.replace(":", " "), sep=" "), labels)
    return scipy.sparse.csr_matrix((pairs[1::2], pairs[::2].astype(int) - 1, starts))


def load_hdf5(path):
    with h5py.File(path) as file:
        return file["x"][()]


def load_npz(path):
    return np.load(path)["arr_0"]


def table(style, delimiter, *shapes):
    save = partial(np.savetxt, fmt=style, delimiter=delimiter)
    return "x.txt", save, partial(np.loadtxt, delimiter=delimiter), shapes


def binary(path, save, load):
    return path, save, load, (SMALL, LARGE)


FORMATS = {
    "text, %.18e": table("%.18e", " ", SMALL, TEXT),
    "text, %.6g": table("%.6g", ",", SMALL, TEXT, (100, 10000), (250000, 4)),
    "text, %d": table("%d", "\t", SMALL, TEXT),
    "libsvm": binary("x.libsvm", save_libsvm, load_libsvm),
    ".npy": binary("x.npy", np.save, np.load),
    ".npy, float32": binary("x.npy", lambda path, a: np.save(path, a.astype("f4")), np.load),
    ".npy, Fortran order": binary("x.npy", lambda path, a: np.save(path, np.asfortranarray(a)), np.load),
    ".npz": binary("x.npz", np.savez, load_npz),
    ".npz, deflated": binary("x.npz", np.savez_compressed, load_npz),
    ".mat v5": binary("x.mat", save_mat, scipy.io.loadmat),
    ".mat v7, deflated": binary("x.mat", partial(save_mat, do_compression=True), scipy.io.loadmat),
    ".mat v5, sparse": binary(
        "x.mat", lambda path, a: save_mat(path, scipy.sparse.csc_matrix(thinned(a))), scipy.io.loadmat
    ),
    ".mat v7.3": binary("x.mat", save_v73, load_hdf5),
    "HDF5": binary("x.h5", save_hdf5, load_hdf5),
    "HDF5, deflated": binary("x.h5", partial(save_hdf5, compression="gzip"), load_hdf5),
}


def peer_load(name):
    path, _, load, _ = FORMATS[name]
    return load(path)


def unfold_load(tool, path, shape):
    _, megabytes, output = run(tool, "load", path)
    rows, columns, seconds = json.loads(output)
    assert (rows, columns) == shape
    return seconds, megabytes


def main():
    with scratch_folder(__doc__) as unfold:
        print_heading("format", "shape", *COMPARISON)
        for name, (path, save, _, shapes) in FORMATS.items():
            for shape in shapes:
                save(path, 100 * np.random.default_rng(1).normal(size=shape))
                tool = unfold.parent / "tests/tools/array_tool"
                ours = unfold_load(tool, path, shape)
                peer = run_peer("readers", f"peer_load({name!r})", REPEATS)
                print_row(name, f"{shape[0]:,} x {shape[1]:,}", *comparison(ours, peer))


if __name__ == "__main__":
    main()
