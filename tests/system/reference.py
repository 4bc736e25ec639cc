"""The equations of docs/methods.md in float64 NumPy, run on a study's stored arrays. One sample a row."""

import numpy as np


def nmse_db(x, truth):
    return 10 * np.log10(np.sum((x - truth) ** 2) / np.sum(truth**2))


def shrink(v, theta, spared=0):
    size = np.abs(v)
    descending = np.pad(-np.sort(-size, axis=1), ((0, 0), (0, 1)))
    cut = np.take_along_axis(descending, np.broadcast_to(spared, (len(v), 1)), axis=1)
    return np.where(size > np.maximum(cut, theta), v, v - np.clip(v, -theta, theta))


def norms(rows):
    return np.linalg.norm(rows, axis=1, keepdims=True)


def counts(x):
    return np.count_nonzero(x, axis=1, keepdims=True)


def coupled(layers, a, y, x, row):
    for p in layers:
        yield (x := shrink(x + p["gamma"] * (y - x @ a.T) @ p["W"].T, p["theta"], p["support"]))


def free(layers, a, y, x, row):
    for p in layers:
        yield (x := shrink(y @ p["W1"].T + x @ p["W2"].T, p["theta"], p["support"]))


def fista(layers, a, y, x, row):
    z, t = x, 1
    for p in layers:
        new, new_t = shrink(z + (y - z @ a.T) @ p["W"].T, p["theta"]), (1 + np.sqrt(1 + 4 * t * t)) / 2
        x, z, t = new, new + (t - 1) / new_t * (new - x), new_t
        yield x


def lamp(layers, a, y, x, row):
    v, m = 0, len(a)
    for p in layers:
        v = y - x @ a.T + counts(x) / m * v
        yield (x := shrink(x + p["gamma"] * v @ p["W"].T, p["alpha"] * norms(v) / np.sqrt(m)))


def hyperlista(layers, a, y, x, row):
    previous, first = x, None
    for p in layers:
        step = (y - x @ a.T) @ p["W"].T
        size = np.abs(step * p["row_scale"]).sum(axis=1, keepdims=True)
        first = size if first is None else first
        fall = np.divide(first, size, out=np.ones_like(size), where=size > 0)
        spared = np.rint(x.shape[1] * np.clip(row["c3"] * np.log(fall), 0, 1)).astype(int)
        v = x + step + row["c2"] * counts(x) * (x - previous)
        previous, x = x, shrink(v, row["c1"] * size, spared)
        yield x


def nlista(layers, a, y, x, row):
    for p in layers:
        u, b = x @ a.T, row["link_b"]
        g = y - u
        if not np.isnan(b):
            g = (row["link_a"] - b * np.sin(b * u)) * (y - row["link_a"] * u - np.cos(b * u))
        yield (x := shrink(x + p["beta"] * (g / np.maximum(norms(g), 1)) @ p["W"].T, p["theta"]))


def lvamp(layers, a, y, x, row):
    u, n = x, x.shape[1]
    tau = np.full((len(y), 1), layers[0]["variance"] * layers[0]["odds"] / (1 + layers[0]["odds"]))
    for p in layers:
        s, variance = p["S"], p["variance"]
        d = s / (s**2 + p["noise"] / tau)
        share = (d * s).sum(axis=1, keepdims=True) / n
        z = u + (d * (y @ p["U"] - s * (u @ p["V"]))) @ p["V"].T / share
        t = np.maximum(tau * (1 / share - 1), 1e-13)
        gain = variance / (variance + t)
        pi = 1 / (1 + np.exp(-(z**2) * gain / (2 * t)) / (p["odds"] * np.sqrt(1 - gain)))
        x = pi * gain * z
        spread = pi * gain * t + pi * (1 - pi) * (gain * z) ** 2
        b = np.clip(spread.mean(axis=1, keepdims=True) / t, 1e-6, 0.95)
        u, tau = (x - b * z) / (1 - b), np.maximum(t * b / (1 - b), 1e-13)
        yield x


IN_USERS_UNITS = {
    **dict.fromkeys(["lista-cp", "lista-cpss", "alista", "tilista", "ista"], coupled),
    **dict.fromkeys(["lista", "lista-ss"], free),
    "fista": fista,
    "lamp": lamp,
}
IN_NORMALISED_UNITS = {"hyperlista": hyperlista, "nlista": nlista, "lvamp": lvamp}
REPLAYS = IN_USERS_UNITS | IN_NORMALISED_UNITS


def replay(study, row):
    """The test NMSE after each layer of one trial."""
    trial, problem = study["trials"][row["id"]], study["problems"][row["problem"]]
    arrays = {name: item[()] for name, item in trial.items() if name != "history"}
    arrays = {name: array if name == "support" else array.astype(float) for name, array in arrays.items()}
    layers = [
        {name: array[k % len(array)] for name, array in arrays.items()} for k in range(len(arrays["support"]))
    ]
    a, truth, y = (problem[name][()].astype(float) for name in ("A", "x_test", "y_test"))
    x_unit, y_unit = 1, 1
    if row["method"] in IN_NORMALISED_UNITS:
        x_unit, y_unit = problem["x_unit"][()], problem.attrs["y_unit"]
    estimates = REPLAYS[row["method"]](layers, a * x_unit / y_unit, y / y_unit, np.zeros_like(truth), row)
    return np.array([nmse_db(x * x_unit, truth) for x in estimates])
