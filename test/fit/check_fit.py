"""check_fit.py PROGRAM [SEED [COUNT]] tests the draws of PROGRAM against SciPy's distributions.

The cells are equally likely in the body, and halve toward each end until about 30 draws are left.
It also checks that the hat of docs/sampling.md lies above the probabilities of counts, since a
small gap there would hide from any sample.
"""

import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import stats

Array = NDArray[np.float64]
LEAST_P_VALUE = 1e-6


@dataclass(frozen=True)
class Case:
    """A sampler of PROGRAM, its parameters, and SciPy's frozen distribution."""

    sampler: str
    parameters: tuple[float, ...]
    law: Any
    dtype: type = np.int64

    def draws(self, program: str, seed: int, count: int) -> Array:
        """Sorted draws."""
        command = [program, self.sampler, *map(str, (seed, count, *self.parameters))]
        return np.sort(np.frombuffer(subprocess.check_output(command)))

    def cells(self, count: int) -> tuple[Array, Array]:
        """The largest draw of each cell but the last, and the probability up to it."""
        tails = 0.5 ** np.arange(7, np.log2(count / 30))
        edges = self.law.ppf(np.concatenate([tails, np.arange(1, 100) / 100, 1 - tails]))
        if self.dtype is np.int64:
            edges = np.unique(edges)
            return edges, self.law.cdf(edges)
        edges = np.unique(edges.astype(self.dtype))
        # A draw that is clamped stands for all beyond it.
        limits = np.finfo(self.dtype)
        edges = edges[np.abs(edges) > limits.tiny]
        if self.sampler.startswith("beta"):
            edges = edges[edges < 1 - 64 * limits.eps]
        # A draw also stands for all that round to it.
        return edges, self.law.cdf(
            edges.astype(float) + np.abs(np.spacing(edges)).astype(float) / 2
        )


def cases() -> Iterator[Case]:
    """The whole range of each parameter, and both sides of each switch of algorithm."""
    for bits, dtype in ((32, np.float32), (64, np.float64)):
        for a in (1e-3, 0.03, 0.3, 0.999, 1, 1.001, 2.5, 30, 1e4, 1e9):
            yield Case(f"gamma{bits}", (a,), stats.gamma(a), dtype)
        for a in (1e-20, 1e-3, 0.5, 7):
            yield Case(f"log_gamma{bits}", (a,), stats.loggamma(a), dtype)
        pairs = [(1e-3, 1e-3), (1e-3, 5), (0.5, 0.5), (0.999, 1), (1, 1), (2, 0.1), (3, 7)]
        for a, b in [*pairs, (0.2, 1e9), (1e4, 30), (1e6, 1e6)]:
            yield Case(f"beta{bits}", (a, b), stats.beta(a, b), dtype)
    for rate in (1e-4, 0.5, 3, 15.999, 16, 16.53, 30, 1000, 1e6, 1e9, 2e9):
        yield Case("poisson", (rate,), stats.poisson(rate))
    small = [(1, 0.3), (20, 0.3), (20, 0.9), (31, 0.5), (53, 0.3), (10**9, 1.5999e-8)]
    large = [(32, 0.5), (54, 0.3), (54, 0.7), (1000, 0.3), (10**9, 1.6001e-8), (10**9, 1 - 1e-6)]
    for n, p in [*small, *large, (10**9, 0.3), (2 * 10**9, 0.5)]:
        yield Case("binomial", (n, p), stats.binom(n, p))


def p_value(draws: Array, edges: Array, below: Array) -> float:
    """The least of Pearson's test, and of an exact test of the draws up to each edge."""
    count = len(draws)
    is_inner = (below * count > 10) & ((1 - below) * count > 10)
    seen, below = np.searchsorted(draws, edges[is_inner], side="right"), below[is_inner]
    observed, expected = np.diff([0, *seen, count]), np.diff([0, *below, 1]) * count
    either_side = np.minimum(
        stats.binom.cdf(seen, count, below), stats.binom.sf(seen - 1, count, below)
    )
    return float(min(stats.chisquare(observed, expected).pvalue, 2 * len(seen) * either_side.min()))


def share_of_hat(mean: float, p: float) -> float:
    """The largest ratio of a probability to the hat. A `p` of 0 stands for Poisson."""
    trials = np.ceil(mean / p) if p else 0
    mean = trials * p if p else mean
    deviation = np.sqrt(mean * (1 - p))
    b = 1.15 + 2.53 * deviation
    a = 0.0248 * b + 0.01 * p - 0.0873
    k = np.unique(np.round(mean + deviation * np.linspace(-10, 12, 600)))
    # The hat is lowest at the end of a count's interval that is farther from the centre.
    offset = np.abs(k - mean) + 0.5
    middle = 2 * a + b / 2 + offset
    u = offset / (middle + np.sqrt(middle**2 - 2 * b * offset))
    mass = stats.binom.pmf(k, trials, p) if p else stats.poisson.pmf(k, mean)
    return float(np.max(mass * (a / (0.5 - u) ** 2 + b)) / (1.13 + 1.6 / b))


def main() -> int:
    """Tests the program that is named on the command line."""
    program = sys.argv[1]
    seed = int(sys.argv[2]) if len(sys.argv) > 2 else 1
    count = int(sys.argv[3]) if len(sys.argv) > 3 else 2**23
    failures = 0
    for number, case in enumerate(cases()):
        draws = case.draws(program, 1000 * seed + number, count)
        cells = case.cells(count)
        fit = p_value(draws, *cells)
        # The test must notice a sampler that gives its least value for the top 0.2% of its draws.
        faulty = np.concatenate([np.full(count // 500, -np.inf), draws[: -(count // 500)]])
        is_keen = p_value(faulty, *cells) < LEAST_P_VALUE
        remark = "" if is_keen else ", and the fault is missed"
        print(f"{case.sampler}{case.parameters}: p = {fit:.2g}{remark}")
        failures += not (fit > LEAST_P_VALUE and is_keen and np.isfinite(draws).all())

    means = np.concatenate([np.arange(16, 60, 0.03), np.geomspace(60, 1e9, 300)])
    share = max(share_of_hat(mean, p) for mean in means for p in (0, 0.01, 0.1, 0.3, 0.45, 0.5))
    print(f"the probabilities reach {share:.4f} of the hat; {failures} cases fail")
    return 1 if failures or not share < 1 else 0


if __name__ == "__main__":
    sys.exit(main())
