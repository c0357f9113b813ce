"""Writes SciPy's answers for the gamma family, for the five arrays of given.npy in a folder.

Usage: gamma_family.py FOLDER. SciPy has no divergences, so those are the expectations of its
log-densities, which are linear in x and log(x).
"""

import sys
from pathlib import Path

import numpy as np
from scipy import special, stats


def gamma_cross_entropy(a, b, c, d):
    mean_log = special.digamma(a) - np.log(b)
    return -stats.gamma.logpdf(1, c, scale=1 / d) - (c - 1) * mean_log + d * (a / b - 1)


def dirichlet_kl(p, q):
    mean_logs = special.digamma(p) - special.digamma(p.sum())
    centre = np.full(len(p), 1 / len(p))
    cross = -stats.dirichlet.logpdf(centre, q) - (q - 1) @ (mean_logs - np.log(centre))
    return cross - stats.dirichlet.entropy(p)


def poisson_kl(p, q):
    counts = np.arange(500)[:, None, None]
    log_p, log_q = (stats.poisson.logpmf(counts, rate) for rate in (p, q))
    return np.sum(np.exp(log_p) * (log_p - log_q), 0)


def main():
    folder = Path(sys.argv[1])
    a, b, c, d, x = np.split(np.load(folder / "given.npy"), 5)
    first, second = (np.stack(pair, -1).reshape(-1, 2) for pair in ((a, b), (c, d)))
    results = {
        "gamma_log_prob": stats.gamma.logpdf(x, a, scale=1 / b),
        "gamma_entropy": stats.gamma.entropy(a, scale=1 / b),
        "gamma_cross_entropy": gamma_cross_entropy(a, b, c, d),
        "beta_log_prob": stats.beta.logpdf(x, a, b),
        "beta_entropy": stats.beta.entropy(a, b),
        "beta_kl": list(map(dirichlet_kl, first, second)),
        "dirichlet_log_prob": list(map(stats.dirichlet.logpdf, special.softmax(x, -1), a)),
        "dirichlet_entropy": list(map(stats.dirichlet.entropy, a)),
        "dirichlet_pairs": [[dirichlet_kl(p, q) for q in c] for p in a],
        "poisson_log_prob": stats.poisson.logpmf(np.floor(b), a),
        "poisson_kl": poisson_kl(a, c),
    }
    for name, values in results.items():
        np.save(folder / f"{name}.npy", np.ravel(values))


if __name__ == "__main__":
    main()
