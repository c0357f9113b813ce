"""Rules for top-k, top-p and min-p, and for the draws from what they keep."""

import math
from dataclasses import replace

import numpy as np
from checked_trees import fraction, valid
from elements import DOUBLE, FLOAT, INT32, INT64
from meanings import checked
from memory import Contents
from nodes import CHECKED_READS, Node, Single
from ordering import line_flags
from parameters import Generator
from values import UNKNOWN, Values, fold

# A p that is this near to a boundary may round to either side of it.
MARGIN = 1e-5


def least_of_top_k(ranked, k):
    return np.take_along_axis(ranked, np.minimum(k, ranked.shape[-1]) - 1, -1)


def least_of_top_p(ranked, p):
    sums = np.cumsum(np.exp(ranked - ranked[..., :1]), -1)
    least = least_of_top_k(ranked, np.sum(sums < p * sums[..., -1:], -1, keepdims=True) + 1)
    return np.where(p >= 1, -np.inf, np.where(ranked[..., :1] == np.inf, np.inf, least))


def least_of_min_p(ranked, p):
    is_dropped = ranked - ranked[..., :1] < np.log(p)
    return least_of_top_k(ranked, np.sum(~is_dropped, -1, keepdims=True))


def truncated(least_of, x, parameter):
    x = x.pinned()
    if x.low.size == 0:
        return x
    parameter = parameter.moved(lambda y: np.broadcast_to(y[..., None], (*x.shape[:-1], 1)))
    ranked = -np.sort(-x.low.astype(np.longdouble))
    has_nan = np.isnan(x.low).any(-1, keepdims=True)
    value = parameter.low
    ends = [value, value]
    if least_of is not least_of_top_k:
        ends = [np.where(value == 1, 1, np.minimum(value * (1 + e), 1)) for e in (-MARGIN, MARGIN)]
    one, other = (np.where(has_nan, -np.inf, least_of(ranked, each)) for each in ends)
    result = Values(np.where(x.low < one, -np.inf, x.low).astype(x.low.dtype))
    return (
        result.flagged((one != other) * UNKNOWN).flagged(line_flags(x, -1)).flagged(parameter.flags)
    )


def cutoff(grower, want):
    """A function's name, its reference, and its parameter."""
    rows = replace(want, shape=want.shape[:-1], size=grower.random.choice([0, 0, 2]), type=FLOAT)
    if grower.chance(0.6):
        p = valid(fraction(grower, rows, (-0.5, 1.5, math.nan)), lambda x: (x >= 0) & (x <= 1), 1)
        return grower.random.choice([("top_p", least_of_top_p, p), ("min_p", least_of_min_p, p)])
    if grower.chance(0.5):
        return "top_k", least_of_top_k, grower.number(INT32, 1, 2, 5, 100)
    k = grower.leaf(INT32, grower.narrower(rows.shape), lambda _: Contents(1, 20, 1, (0, -3)))
    return "top_k", least_of_top_k, valid(k, lambda x: x >= 1, 1)


def truncation(grower, want):
    if not want.shape or want.type not in (FLOAT, DOUBLE):
        return None
    inner = want.below(is_exact=True)
    child = truncation(grower, inner) if grower.chance(0.35) else grower.tree(inner)
    name, least_of, parameter = cutoff(grower, want)

    def compute(case, x, value):
        return truncated(least_of, x, value)

    text = f"keep_{name}({child.text}, {parameter.text})"
    children = [child, parameter]
    return Node(text, want.type, want.shape, children, compute, CHECKED_READS, is_part=True)


def token(grower, want):
    """The fused draw, against the library's own from stored logits."""
    if want.type is not INT64 or len(want.shape) > 3:
        return None
    shape = (*want.shape, grower.extent().never_empty())
    kept = truncation(grower, want.below(type=FLOAT, shape=shape, is_exact=True))
    single = Single("Categorical(logits({})).sample(g0)(all, newaxis)", INT64, (FLOAT,), 2)
    generator = grower.add(Generator())

    def compute(case, x):
        is_good = np.isfinite(np.max(x.low, -1, keepdims=True))
        rows = fold(lambda _, axes: is_good, x, -1)
        flags = checked(case, "ValueError", rows, lambda good: good, True).flags
        safe = np.where(is_good, x.low, np.float32(0)).reshape(-1, x.shape[-1])
        drawn = case.library.run(single, [safe], case.arguments[generator], 1)
        result = Values(drawn.reshape(*x.shape[:-1], 1)).flagged(flags)
        return result.moved(lambda y: y[..., 0])

    text = f"Categorical(logits({kept.text})).sample({generator.name})"
    return Node(text, INT64, want.shape, [kept], compute, 2, single=single, is_part=True)


RULES = [(truncation, 9), (token, 5)]
