"""The peer: each network in tuned PyTorch on one thread, with fused Adam and denormals flushed.

Usage: torch_networks.py CASE_AS_JSON eager|compiled
Prints JSON: for each batch, the median seconds of a training step and of inference.
Drawing samples is not timed.
"""

import json
import math
import statistics
import sys
import time

import torch
from torch import nn

UNTIMED, FEWEST_REPEATS, MOST_REPEATS, ENOUGH_SECONDS = 2, 3, 21, 1


def soft(v, theta):
    return v - v.clamp(-theta, theta)


def select(v, theta, spared):
    if not spared:
        return soft(v, theta)
    magnitude = v.detach().abs()
    cut = magnitude.topk(spared + 1, sorted=False).values.amin(-1, keepdim=True)
    return torch.where((magnitude > cut) & (magnitude > theta), v, soft(v, theta))


def copies(matrix, count):
    return nn.ParameterList(matrix.clone() for _ in range(count))


class Unrolled(nn.Module):
    """Matrices are held so that a batch multiplies them from the left."""

    def __init__(self, method, a, layers):
        super().__init__()
        self.a, self.layers, (self.m, self.n) = a, layers, a.shape
        self.lipschitz = torch.linalg.eigvalsh(a @ a.T)[-1].item()
        self.theta = nn.Parameter(torch.full((layers,), 0.4 / self.lipschitz))
        selects = method.endswith("ss") or method in ("alista", "tilista")
        self.spared = [round(self.n * min(1.2 * k, 13) / 100) * selects for k in range(1, layers + 1)]
        self.build(method)

    def residual(self, y, x):
        return torch.addmm(y, x, self.a.T, alpha=-1)

    def scalars(self, value):
        return nn.Parameter(torch.full((self.layers,), value))


class Free(Unrolled):
    def build(self, method):
        self.w1 = copies(self.a / self.lipschitz, self.layers)
        self.w2 = copies(torch.eye(self.n) - self.a.T @ self.a / self.lipschitz, self.layers - 1)

    def forward(self, y):
        x = select(y @ self.w1[0], self.theta[0], self.spared[0])
        for k in range(1, self.layers):
            x = select(torch.addmm(y @ self.w1[k], x, self.w2[k - 1]), self.theta[k], self.spared[k])
        return x


class Coupled(Unrolled):
    def build(self, method):
        self.w = copies(self.a / self.lipschitz, self.layers)

    def forward(self, y):
        x = select(y @ self.w[0], self.theta[0], self.spared[0])
        for k in range(1, self.layers):
            x = select(torch.addmm(x, self.residual(y, x), self.w[k]), self.theta[k], self.spared[k])
        return x


class Analytic(Unrolled):
    def build(self, method):
        self.w = nn.Parameter(self.a / self.lipschitz, requires_grad=method == "tilista")
        self.gamma = self.scalars(1.0)

    def forward(self, y):
        x = select(self.gamma[0] * y @ self.w, self.theta[0], self.spared[0])
        for k in range(1, self.layers):
            v = torch.addmm(x, self.gamma[k] * self.residual(y, x), self.w)
            x = select(v, self.theta[k], self.spared[k])
        return x


class Hyper(Unrolled):
    def build(self, method):
        self.w, self.row_scale = self.a / self.lipschitz, torch.ones(self.n)

    def forward(self, y):
        step = y @ self.w
        first = step.abs() @ self.row_scale
        x = previous = torch.zeros_like(step)
        most = self.n // 5  # ranking this many is enough at the default c3, and faster than a sort
        for k in range(self.layers):
            step = self.residual(y, x) @ self.w if k else step
            size = step.abs() @ self.row_scale
            v = x + step + 2 / self.n * (x != 0).sum(1, keepdim=True) * (x - previous)
            spared = (0.02 * self.n * (first / size).log()).nan_to_num().round().clamp(0, most).long()
            cut, theta = (
                v.abs().topk(most + 1).values.gather(1, spared[:, None]),
                3.5 / self.n * size[:, None],
            )
            previous, x = x, torch.where(v.abs() > torch.maximum(cut, theta), v, soft(v, theta))
        return x


class Lamp(Coupled):
    def forward(self, y):
        v, z = y, y @ self.w[0]
        for k in range(self.layers):
            x = soft(z, self.theta[k] / math.sqrt(self.m) * torch.linalg.vector_norm(v, dim=1, keepdim=True))
            if k + 1 < self.layers:
                v = torch.addcmul(self.residual(y, x), (x != 0).sum(1, keepdim=True) / self.m, v)
                z = torch.addmm(x, v, self.w[k + 1])
        return x


class Nonlinear(Coupled):
    """For f(u) = 10 u + cos(2 u)."""

    def build(self, method):
        super().build(method)
        self.beta = self.scalars(1.0)

    def direction(self, k, g):
        return g * (self.beta[k] / torch.linalg.vector_norm(g, dim=1, keepdim=True).clamp(min=1))

    def forward(self, y):
        x = soft(self.direction(0, 10 * (y - 1)) @ self.w[0], self.theta[0])
        for k in range(1, self.layers):
            u = x @ self.a.T
            g = (10 - 2 * torch.sin(2 * u)) * (y - 10 * u - torch.cos(2 * u))
            x = soft(torch.addmm(x, self.direction(k, g), self.w[k]), self.theta[k])
        return x


class Vamp(Unrolled):
    def build(self, method):
        self.u, self.s, self.vt = torch.linalg.svd(self.a, full_matrices=False)
        self.odds, self.variance, self.noise = self.scalars(0.11), self.scalars(1.0), self.scalars(1e-2)

    def forward(self, y):
        y, u, tau = y @ self.u, y.new_zeros(len(y), self.n), y.new_full((len(y), 1), 0.1)
        for k in range(self.layers):
            d = self.s / (self.s**2 + self.noise[k] / tau)
            a = (d @ self.s)[:, None] / self.n
            z = torch.addmm(u, d / a * (y - self.s * (u @ self.vt.T) if k else y), self.vt)
            t = (tau * (1 / a - 1)).clamp(min=1e-13)
            c = self.variance[k] / (self.variance[k] + t)
            p = torch.sigmoid(torch.addcmul((self.odds[k] * (1 - c).sqrt()).log(), z * z, c / (2 * t)))
            mean = c * z
            x = p * mean
            b = ((p * (c * t) + x * (mean - x)).mean(1, keepdim=True) / t).clamp(1e-6, 0.95)
            u, tau = (x - b * z) / (1 - b), (t * b / (1 - b)).clamp(min=1e-13)
        return x


NETWORKS = {
    **dict.fromkeys(["lista", "lista-ss"], Free),
    **dict.fromkeys(["lista-cp", "lista-cpss"], Coupled),
    **dict.fromkeys(["alista", "tilista"], Analytic),
    **{"hyperlista": Hyper, "lamp": Lamp, "lvamp": Vamp, "nlista": Nonlinear},
}


def median_seconds(work, a, batch, density):
    seconds = []
    while len(seconds) < UNTIMED + (MOST_REPEATS if sum(seconds[1:]) < ENOUGH_SECONDS else FEWEST_REPEATS):
        x = torch.randn(batch, a.shape[1]) * (torch.rand(batch, a.shape[1]) < density)
        y = x @ a.T
        start = time.perf_counter()
        work(x, y)
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds[UNTIMED:])


def measure(case, batch, compiled):
    torch.manual_seed(0)
    a = nn.functional.normalize(torch.randn(case["m"], case["n"]), dim=0)
    network = NETWORKS[case["method"]](case["method"], a, case["layers"])
    forward = torch.compile(network, dynamic=False) if compiled else network
    adam = torch.optim.Adam([p for p in network.parameters() if p.requires_grad], 1e-4, fused=True)

    def train(x, y):
        adam.zero_grad()
        (forward(y) - x).square().sum().backward()
        adam.step()

    step = math.nan if case["method"] == "hyperlista" else median_seconds(train, a, batch, case["density"])
    with torch.no_grad():
        return step, median_seconds(lambda x, y: forward(y), a, batch, case["density"])


if __name__ == "__main__":
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    wanted = json.loads(sys.argv[1])
    print(json.dumps([measure(wanted, batch, sys.argv[2] == "compiled") for batch in wanted["batches"]]))
