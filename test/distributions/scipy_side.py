"""Writes SciPy's answers, in double, for the arrays p.npy and q.npy in a folder.

Usage: scipy_side.py FAMILY FOLDER. The results are kl, cross_entropy, entropy and log_prob.
"""

import sys
from pathlib import Path

import numpy as np
from scipy import special, stats


def discrete(p, q, log_prob):
    kl = special.rel_entr(p, q).sum(-1)
    return kl, -special.xlogy(p, q).sum(-1), special.entr(p).sum(-1), log_prob


def categorical_probs(p, q):
    p, q = p / p.sum(-1, keepdims=True), q / q.sum(-1, keepdims=True)
    return discrete(p, q, np.log(p[..., 1]))


def categorical_logits(p, q):
    return categorical_probs(special.softmax(p, -1), special.softmax(q, -1))


def bernoulli_probs(p, q):
    return discrete(np.stack([1 - p, p], -1), np.stack([1 - q, q], -1), np.log(p))


def bernoulli_logits(p, q):
    sides = [special.expit(np.stack([-z, z], -1)) for z in (p, q)]
    return discrete(*sides, special.log_expit(p))


def normal(p, q):
    """Row 0 has the means and row 1 the deviations. Three nodes integrate a quadratic exactly."""
    first, second = stats.norm(*p), stats.norm(*q)
    nodes, weights = special.roots_hermitenorm(3)
    cross = -np.average(second.logpdf(p[0] + p[1] * nodes[:, None]), 0, weights)
    return cross - first.entropy(), cross, first.entropy(), first.logpdf(1)


def main():
    family, folder = sys.argv[1], Path(sys.argv[2])
    p, q = (np.load(folder / f"{name}.npy").astype(np.float64) for name in "pq")
    with np.errstate(divide="ignore"):
        results = globals()[family](p, q)
    for name, values in zip(("kl", "cross_entropy", "entropy", "log_prob"), results, strict=True):
        np.save(folder / f"{name}.npy", values.ravel())


if __name__ == "__main__":
    main()
