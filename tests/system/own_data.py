"""Small data sets, as a user might bring them."""

import numpy as np

M, N = 20, 40
QUICK = "layers: 4\nsteps: 60\n"


def gaussian_matrix(m=M, n=N, seed=0):
    a = np.random.default_rng(seed).standard_normal((m, n))
    return a / np.linalg.norm(a, axis=0)


def sparse_signals(count, n=N, density=0.1, seed=1):
    """`density` may be one for each entry."""
    rng = np.random.default_rng(seed)
    return rng.standard_normal((count, n)) * (rng.random((count, n)) < density)


def save(**arrays):
    """Writes KEY.npy for each, and returns the lines of a job that name them."""
    for key, array in arrays.items():
        np.save(f"{key}.npy", array)
    return "".join(f"{key}: {key}.npy\n" for key in arrays)
