"""The workloads in NumPy: in place wherever it can be, with as few passes as will do."""

from functools import partial

import numpy as np

import constants as k
from task import Array, Form, Statement, Task

random = np.random.Generator(np.random.SFC64(0))


def triad(b: Array, c: Array, out: Array) -> None:
    np.multiply(c, 3, out=out)
    out += b


def chain(a: Array, b: Array, c: Array, d: Array, out: Array) -> None:
    np.multiply(a, b, out=out)
    out += c
    t = a - d
    out *= t
    np.square(b, out=t)
    t *= 0.5
    out += t
    out -= c


def bias_gelu(x: Array, bias: Array, out: Array) -> None:
    z = x + bias
    np.square(z, out=out)
    out *= -2 * k.GELU_CUBIC
    out -= 2 * k.GELU_LINEAR
    out *= z
    np.exp(out, out=out)
    out += 1
    np.divide(z, out, out=out)


def outer(row: Array, col: Array, out: Array) -> None:
    np.multiply(np.exp(row), col, out=out)
    out += np.sin(col)


def image(pixels: Array, mean: Array, spread: Array, out: Array) -> None:
    """The channels' values are repeated along a line, so that the inner loops are long."""
    width = pixels.shape[-2]
    lines = out.reshape(-1, width * mean.size)
    np.divide(pixels, np.float32(255), out=out)
    lines -= np.tile(mean, width)
    lines /= np.tile(spread, width)


def stencil(u: Array, out: Array) -> None:
    centre = u[1:-1, 1:-1]
    t = centre * -4
    for neighbour in (u[:-2, 1:-1], u[2:, 1:-1], u[1:-1, :-2], u[1:-1, 2:]):
        t += neighbour
    t *= k.HEAT_RATE
    np.add(centre, t, out=out)


def adam(g: Array, m: Array, v: Array, w: Array) -> None:
    t = g * (1 - k.BETA1)
    m *= k.BETA1
    m += t
    np.square(g, out=t)
    t *= 1 - k.BETA2
    v *= k.BETA2
    v += t
    np.sqrt(v, out=t)
    t += k.ADAM_EPSILON
    np.divide(m, t, out=t)
    t *= k.ADAM_RATE
    w -= t


def softmax(x: Array, out: Array) -> None:
    np.subtract(x, x.max(-1, keepdims=True), out=out)
    np.exp(out, out=out)
    out *= 1 / out.sum(-1, keepdims=True)


def layer_norm(x: Array, g: Array, b: Array, out: Array) -> None:
    np.subtract(x, x.mean(-1, keepdims=True), out=out)
    variance = np.vecdot(out, out)[:, None] / x.shape[-1]
    out *= 1 / np.sqrt(variance + k.NORM_EPSILON)
    out *= g
    out += b


def kmeans(x: Array, c: Array, out: Array) -> None:
    difference = x - c
    np.einsum("ijk,ijk->ij", difference, difference).argmin(-1, out=out)


def log_softmax(z: Array) -> Array:
    shifted = z - z.max(-1, keepdims=True)
    shifted -= np.log(np.exp(shifted).sum(-1, keepdims=True))
    return shifted


def kl(p: Array, q: Array, out: Array) -> None:
    log_p = log_softmax(p)
    np.vecdot(np.exp(log_p), log_p - log_softmax(q), out=out)


def dropout(x: Array, out: Array) -> None:
    random.random(dtype=np.float32, out=out)
    np.multiply(x, out < k.KEEP_RATE, out=out)
    out /= k.KEEP_RATE


def monte_carlo(draws: int) -> object:
    t = random.standard_normal(draws, dtype=np.float32)
    t *= k.VOLATILITY
    t += k.DRIFT
    np.exp(t, out=t)
    t -= 1
    return np.maximum(t, 0, out=t).mean()


def normal(out: Array) -> None:
    random.standard_normal(dtype=np.float32, out=out)


def gamma(out: Array) -> None:
    random.standard_gamma(k.CONCENTRATION, dtype=np.float32, out=out)


def next_token(z: Array, out: Array) -> None:
    t = z / k.TEMPERATURE
    t -= t.max(-1, keepdims=True)
    np.exp(t, out=t).cumsum(-1, out=t)
    marks = random.random(len(z), dtype=np.float32) * t[:, -1]
    out[:] = [totals.searchsorted(mark) for totals, mark in zip(t, marks, strict=True)]


def token_of_nucleus(z: Array, out: Array, count: int | None = None) -> None:
    """Sorting values is several times as fast as sorting positions, so the token is looked up."""
    for i, row in enumerate(z):
        ranked = np.sort(row if count is None else np.partition(row, -count)[-count:])[::-1]
        totals = np.exp((ranked - ranked[0]) / k.TEMPERATURE).cumsum()
        mark = random.random() * totals[totals.searchsorted(k.TOP_P * totals[-1])]
        out[i] = (row == ranked[totals.searchsorted(mark)]).argmax()


def qmul(a: Array, b: Array, out: Array) -> None:
    t = a - np.float32(k.A_ZERO)
    t *= b - np.float32(k.B_ZERO)
    t *= k.MULTIPLIER
    np.rint(t, out=t)
    t += k.PRODUCT_ZERO
    out[...] = t.clip(0, 255, out=t)


def cumsum_first(x: Array, out: Array) -> None:
    """Row by row, which is several times as fast as `cumsum` along this axis."""
    out[0] = x[0]
    for above, row, total in zip(out, x[1:], out[1:], strict=False):
        np.add(above, row, out=total)


def cumsum_last(x: Array, out: Array) -> None:
    np.cumsum(x, axis=1, out=out)


def sort(x: Array, out: Array) -> None:
    out[...] = x
    out.sort()


def topk(x: Array) -> Array:
    kept = x.argpartition(-k.TOP_K)[:, -k.TOP_K :]
    return np.take_along_axis(kept, np.take_along_axis(x, kept, 1).argsort()[:, ::-1], 1)


def scatter_add(indices: Array, values: Array, bins: Array) -> None:
    np.add.at(bins, indices, values)


STATEMENTS: dict[str, Statement] = {
    "triad": triad,
    "chain": chain,
    "bias_gelu": bias_gelu,
    "outer": outer,
    "image": image,
    "stencil": stencil,
    "adam": adam,
    "softmax": softmax,
    "layer_norm": layer_norm,
    "kmeans": kmeans,
    "kl_rows": kl,
    "kl_pairs": kl,
    "dropout": dropout,
    "monte_carlo": monte_carlo,
    "normal": normal,
    "gamma": gamma,
    "poisson_small": lambda draws: random.poisson(k.SMALL_RATE, draws),
    "poisson_large": lambda draws: random.poisson(k.LARGE_RATE, draws),
    "binomial_small": lambda draws: random.binomial(k.FEW_TRIALS, k.CHANCE, draws),
    "binomial_large": lambda draws: random.binomial(k.MANY_TRIALS, k.CHANCE, draws),
    "permutation": lambda draws: random.permutation(draws),
    "next_token": next_token,
    "qmul": qmul,
    "cumsum_first": cumsum_first,
    "cumsum_last": cumsum_last,
    "sort": sort,
    "argsort": lambda x: x.argsort(),
    "topk": topk,
    **dict.fromkeys(["top_k_p_one", "top_k_p"], lambda z, out: token_of_nucleus(z, out, k.TOP_K)),
    **dict.fromkeys(["top_p_one", "top_p"], token_of_nucleus),
    "scatter_few": scatter_add,
    "scatter_many": scatter_add,
}


def form(task: Task) -> Form:
    """NumPy's form of a task."""
    statement = STATEMENTS[task.name]
    return Form(partial(statement, *task.inputs, **task.keywords(statement, np.asarray)))
