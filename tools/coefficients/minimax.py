"""Weighted minimax polynomials and ratios of them, by the Remez exchange on a grid."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, TypeAlias

from mpmath import mp

Real: TypeAlias = Any  # An mpmath number; the package has no type stubs.
Function: TypeAlias = Callable[[Real], Real]

GRID_POINTS = 600
MAX_EXCHANGES = 30
LEVEL_ENOUGH = 1.001
RATIO_PASSES = 12


@dataclass(frozen=True)
class Sample:
    """The function and the weight of its error at one point."""

    x: Real
    value: Real
    weight: Real

    def error(self, coefficients: Sequence[Real]) -> Real:
        """Return the weighted error of a polynomial, given lowest power first."""
        total = mp.zero
        for coefficient in reversed(coefficients):
            total = total * self.x + coefficient
        return (total - self.value) * self.weight


def sample(function: Function, weight: Function, low: Real, high: Real) -> list[Sample]:
    """Tabulate on Chebyshev nodes, which avoid the 0/0 at an end or in the middle."""
    angles = (mp.pi * (i + 0.5) / GRID_POINTS for i in range(GRID_POINTS))
    nodes = (low + (high - low) * (1 - mp.cos(angle)) / 2 for angle in angles)
    return [Sample(x, function(x), abs(weight(x))) for x in nodes]


def largest_error(grid: Sequence[Sample], coefficients: Sequence[Real]) -> Real:
    """Return the largest weighted error on the grid."""
    return max(abs(point.error(coefficients)) for point in grid)


def level(reference: Sequence[Sample]) -> list[Real]:
    """Return the polynomial whose error alternates with one magnitude on `reference`."""
    terms = len(reference) - 1
    rows = [
        [point.x**power for power in range(terms)] + [(-1) ** i / point.weight]
        for i, point in enumerate(reference)
    ]
    solution = mp.lu_solve(rows, [point.value for point in reference])
    return [solution[power] for power in range(terms)]


def extrema(grid: Sequence[Sample], coefficients: Sequence[Real]) -> list[tuple[Real, Sample]]:
    """Return the peak of each run of errors of one sign, with its magnitude."""
    errors = [(point.error(coefficients), point) for point in grid]
    runs = groupby(errors, key=lambda entry: entry[0] > 0)
    return [max(((abs(e), p) for e, p in run), key=lambda entry: entry[0]) for _, run in runs]


def alternating_peaks(
    grid: Sequence[Sample], coefficients: Sequence[Real], count: int
) -> list[tuple[Real, Sample]]:
    """Return at most `count` neighbouring extrema, without the lower ones at the ends."""
    peaks = extrema(grid, coefficients)
    while len(peaks) > count:
        peaks.pop(0 if peaks[0][0] < peaks[-1][0] else -1)
    return peaks


def is_level(peaks: Sequence[tuple[Real, Sample]]) -> bool:
    """Return whether the peaks are so nearly equal that no better fit is left to find."""
    heights = [height for height, _ in peaks]
    return bool(max(heights) < LEVEL_ENOUGH * min(heights))


def fit(grid: Sequence[Sample], terms: int) -> list[Real]:
    """Return the `terms` coefficients that minimise the largest weighted error."""
    reference = [grid[(2 * i + 1) * len(grid) // (2 * terms + 3)] for i in range(terms + 1)]
    for _ in range(MAX_EXCHANGES):
        coefficients = level(reference)
        peaks = alternating_peaks(grid, coefficients, terms + 1)
        if is_level(peaks):
            return coefficients
        reference = [point for _, point in peaks]
    message = f"the exchange did not converge with {terms} terms"
    raise ArithmeticError(message)


def level_ratio(reference: Sequence[Sample]) -> tuple[list[Real], list[Real]]:
    """Return a numerator and a denominator of equal length whose error alternates on `reference`.

    The equations are linear but for the error times the denominator, for which each pass uses the
    denominator of the one before.
    """
    terms = len(reference) // 2
    denominator = [mp.one]
    for _ in range(RATIO_PASSES):
        rows = [
            [point.x**power for power in range(terms)]
            + [-point.value * point.x**power for power in range(1, terms)]
            + [(-1) ** i * mp.polyval(denominator[::-1], point.x) / point.weight]
            for i, point in enumerate(reference)
        ]
        solution = list(mp.lu_solve(rows, [point.value for point in reference]))
        denominator = [mp.one, *solution[terms:-1]]
    return solution[:terms], denominator


def times(grid: Sequence[Sample], denominator: Sequence[Real]) -> list[Sample]:
    """Return the grid on which a numerator has the error that its ratio has on `grid`."""
    factors = (mp.polyval(denominator[::-1], point.x) for point in grid)
    return [Sample(p.x, p.value * f, p.weight / f) for p, f in zip(grid, factors, strict=True)]


def fit_ratio(grid: Sequence[Sample], terms: int) -> tuple[list[Real], list[Real]]:
    """Return the two polynomials of `terms` terms whose ratio has the least largest error."""
    reference = [grid[(2 * i + 1) * len(grid) // (4 * terms)] for i in range(2 * terms)]
    by_x = {point.x: point for point in grid}
    for _ in range(MAX_EXCHANGES):
        numerator, denominator = level_ratio(reference)
        peaks = alternating_peaks(times(grid, denominator), numerator, 2 * terms)
        if is_level(peaks):
            return numerator, denominator
        reference = [by_x[point.x] for _, point in peaks]
    message = f"the exchange did not converge with {terms} terms over as many"
    raise ArithmeticError(message)
