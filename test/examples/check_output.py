"""Runs an example, and compares the numbers that it prints with an independent reference.

usage: check_output.py NAME PROGRAM
"""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal, assert_array_less
from scipy import special, stats

# The examples are seeded, so a statistical check gives the same answer in every run.
SIGMAS = 4


def numbers(text):
    return np.array(re.findall(r"-?\b(?:\d+\.?\d*(?:e[-+]\d+)?|inf|nan)\b", text), float)


def table(text):
    """The rows of numbers below a line of headings."""
    return np.array([numbers(line) for line in text.splitlines()[1:]])


def check_option_pricing(output):
    strike, price, error, *greeks = table(output).T
    assert_array_equal(strike, [80, 100, 120])
    spot, rate, volatility, years, paths = 100, 0.05, 0.2, 2, 1e6
    spread, discount = volatility * np.sqrt(years), np.exp(-rate * years)
    d1 = np.log(spot / (strike * discount)) / spread + spread / 2
    cdf = stats.norm.cdf
    black_scholes = spot * cdf(d1) - strike * discount * cdf(d1 - spread)
    mean_square = (
        spot**2 * np.exp(spread**2) * cdf(d1 + spread)
        - 2 * spot * strike * discount * cdf(d1)
        + (strike * discount) ** 2 * cdf(d1 - spread)
    )
    assert_allclose(error, np.sqrt((mean_square - black_scholes**2) / paths), rtol=0.01)
    assert_array_less(abs(price - black_scholes), SIGMAS * error)
    vega = spot * stats.norm.pdf(d1) * np.sqrt(years)
    rho = years * strike * discount * cdf(d1 - spread)
    theta = -(vega * volatility / 2 + rho * rate) / years
    # The noisiest is vega at the lowest strike, whose standard error is 0.7% of it.
    assert_allclose(greeks, [cdf(d1), vega, rho, theta], rtol=SIGMAS * 0.007)


def check_asian_option(output):
    memory, prices = output.split("\n", 1)
    scratch, whole = numbers(memory)
    assert scratch < whole / 100, "the paths are stored"
    strike, price, error = table(prices).T
    assert_array_equal(strike, [90, 100, 110])
    days, paths = 252, 50_000
    steps = np.random.default_rng(1).normal(0.03 / days, 0.2 / np.sqrt(days), (paths, days))
    average = 100 * np.exp(np.cumsum(steps, axis=1)).mean(axis=1, keepdims=True)
    payoff = np.exp(-0.05) * np.maximum(average - strike, 0)
    assert_allclose(error, payoff.std(axis=0) / np.sqrt(200_000), rtol=0.03)
    own_error = payoff.std(axis=0) / np.sqrt(paths)
    assert_array_less(abs(price - payoff.mean(axis=0)), SIGMAS * np.hypot(error, own_error))


def shear_layers(cells, steps):
    """The density and the two velocities before each step."""
    cx, cy = np.array([[0, 1, 0, -1, 0, 1, -1, -1, 1], [0, 0, 1, 0, -1, 1, 1, -1, -1]])
    weights = np.array([16, 4, 4, 4, 4, 1, 1, 1, 1]) / 36

    def equilibrium(density, u, v):
        along = 3 * (np.multiply.outer(cx, u) + np.multiply.outer(cy, v))
        share = 1 + along + along**2 / 2 - 1.5 * (u**2 + v**2)
        return np.multiply.outer(weights, density) * share

    x, y = (np.array(np.meshgrid(range(cells), range(cells))) + 0.5) / cells
    f = equilibrium(
        np.ones_like(x), 0.1 * np.tanh(30 * (0.25 - abs(y - 0.5))), 0.005 * np.sin(2 * np.pi * x)
    )
    for _ in range(steps):
        density = f.sum(axis=0)
        flow = density, np.tensordot(cx, f, 1) / density, np.tensordot(cy, f, 1) / density
        yield flow
        f += 1.9 * (equilibrium(*flow) - f)
        f = np.array([np.roll(f[i], (cy[i], cx[i]), (0, 1)) for i in range(9)])


def check_lattice_boltzmann(output):
    rows = []
    for step, (density, u, v) in enumerate(shear_layers(128, 1501)):
        if step % 300 == 0:
            curl = (np.roll(v, -1, 1) - np.roll(v, 1, 1) - np.roll(u, -1, 0) + np.roll(u, 1, 0)) / 2
            rows.append([step, density.mean(), np.mean(u**2 + v**2) / 2, np.mean(curl**2) / 2])
    assert_allclose(table(output), rows, rtol=1e-3)
    header, pixels = Path("vorticity.ppm").read_bytes().split(b"\n255\n", 1)
    assert header == b"P6\n128 128"
    level = curl / abs(curl).max()
    colours = np.stack([1 + level.clip(max=0), 1 - abs(level), 1 - level.clip(min=0)], axis=-1)
    assert_allclose(np.frombuffer(pixels, np.uint8), 255 * colours.ravel(), atol=1)


def check_heat(output):
    time, centre, heat = table(output).T
    assert_allclose(time, np.linspace(0, 0.04, 5))
    peak = 100 * np.exp(-2 * np.pi**2 * time)
    # The grid's own error is below 3e-4. A stencil that read new values would be off by 3e-2.
    assert_allclose(centre, peak, rtol=3e-4)
    assert_allclose(heat, peak * (2 / np.pi) ** 2, rtol=3e-4)


def check_adam(output):
    x = np.sin(np.arange(10_000)[:, None] * np.sqrt(np.linspace(1, 5, 32)))
    y = x @ np.linspace(-1, 1, 32) > 1
    x = np.column_stack([x, np.ones(len(x))])
    weights, m, v = np.zeros((3, 33))
    rows = []
    for t in range(1, 102):
        z = x @ weights
        rows.append([t - 1, np.mean(np.logaddexp(0, z) - y * z), weights[-1]])
        gradient = (special.expit(z) - y) @ x / len(x)
        m = 0.9 * m + 0.1 * gradient
        v = 0.999 * v + 0.001 * gradient**2
        weights -= 0.05 * m / (1 - 0.9**t) / (np.sqrt(v / (1 - 0.999**t)) + 1e-8)
    assert_allclose(table(output), rows[::20], rtol=1e-3)


def token_probabilities(penalty, temperature, k, p):
    z = np.array([2, 1.5, 0.5, 3 / penalty, -1, -0.5 * penalty]) / temperature
    order = np.argsort(-z)[: int(k)]
    ranked = special.softmax(z[order])
    kept = order[np.cumsum(ranked) - ranked < p]
    return special.softmax(np.where(np.isin(np.arange(6), kept), z, -np.inf))


def check_token_sampling(output):
    settings, shares = np.hsplit(table(output), [4])
    assert_array_equal(settings, [[1, 1, 6, 1], [3, 1, 6, 1], [3, 4, 3, 1], [3, 0.5, 5, 0.8]])
    draws = 100_000
    p = np.array([token_probabilities(*row) for row in settings])
    counts = np.rint(shares * draws)
    assert_array_equal(counts.sum(axis=1), draws)
    assert_array_equal(counts[p == 0], 0)
    low, high = stats.binom.interval(1 - 2 * stats.norm.sf(SIGMAS), draws, p[p > 0])
    assert_array_equal(counts[p > 0], counts[p > 0].clip(low, high))


def check_pairwise_kl(output):
    divergence, nearest = map(numbers, output.split("nearest topic"))
    documents = [[9, 4, 1, 0, 0], [0, 1, 2, 8, 6], [3, 3, 4, 2, 3], [7, 5, 0, 0, 1]]
    topics = [[50, 30, 15, 5, 0], [2, 8, 10, 45, 35], [20, 20, 20, 20, 20]]
    expected = np.array([[stats.entropy(p, q) for q in topics] for p in documents])
    assert_allclose(divergence, expected.ravel(), rtol=1e-5, atol=1e-5)
    assert_array_equal(nearest, expected.argmin(axis=1))


def check_kmeans(output):
    progress, centres = output.split("centres")
    distance, moved = table(progress).T
    assert distance.size > 2, "the first guess is too good to show any iterations"
    assert_array_equal(distance, np.minimum.accumulate(distance))
    assert_array_equal(np.flatnonzero(moved == 0), [moved.size - 1])
    # Each blob is 10,000 standard normal points, whose squared radius has mean 2 and deviation 2.
    assert_allclose(distance[-1], 2, atol=SIGMAS * 2 / np.sqrt(30_000))
    found = sorted(numbers(centres).reshape(3, 2).tolist())
    assert_allclose(found, [[-4, 0], [1, 5], [3, -2]], atol=SIGMAS / np.sqrt(10_000))


def through_int8(weights, axis):
    low = weights.min(axis, keepdims=True, initial=0)
    high = weights.max(axis, keepdims=True, initial=0)
    scale = (high - low) / 255
    zero = np.rint(-128 - low / scale)
    return ((np.rint(weights / scale) + zero).clip(-128, 127) - zero) * scale


def check_quantized_layer(output):
    _, exact, per_channel, per_tensor = table(output).T
    channel, column = np.ogrid[:4, :512]
    weights = 0.1**channel * np.sin(column + channel / 4)
    x = np.sin(column.ravel())
    assert_allclose(exact, weights @ x, rtol=1e-6, atol=1e-5)
    assert_allclose(per_channel, through_int8(weights, axis=1) @ x, rtol=1e-6, atol=1e-5)
    assert_allclose(per_tensor, through_int8(weights, axis=None) @ x, rtol=1e-6, atol=1e-5)


def check_cpu_and_gpu(output):
    x = np.sin(np.arange(1, 5)[:, None] * np.linspace(0, 2, 1000))
    gelu = x / 2 * (1 + np.tanh(np.sqrt(2 / np.pi) * (x + 0.044715 * x**3)))
    expected = special.expit(gelu @ np.linspace(-0.01, 0.01, 1000))
    *results, verdict = output.splitlines()
    sides = {"They agree.": ["CPU", "GPU"], "There is no GPU, so only the CPU has run.": ["CPU"]}
    assert [line[:3] for line in results] == sides[verdict]
    for line in results:
        assert_allclose(numbers(line), expected, rtol=1e-5)


def main(name, program):
    check = globals().get(f"check_{name}")
    if check is None:
        sys.exit(f"the example {name} has no reference: add check_{name} to {__file__}")
    output = subprocess.check_output([program], text=True)
    print(output, flush=True)
    check(output)


if __name__ == "__main__":
    main(*sys.argv[1:])
