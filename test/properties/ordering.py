"""Rules for sorting, quantiles and searching."""

import math
from dataclasses import replace

import numpy as np
from checked_trees import sample
from elements import BOOL, DOUBLE, INT64, TYPES
from grower import MOST_AXES
from nodes import Node, Single, axes_text
from rearranging import some_axis
from values import UNKNOWN, Values, approximately


def line_flags(x, axes):
    """A doubtful or a bad element affects all of its line."""
    return None if x.flags is None else np.bitwise_or.reduce(x.flags, axes, keepdims=True)


def all_flags(x):
    return None if x.flags is None else np.bitwise_or.reduce(x.flags, None)


def stable_order(x, axis, descends):
    if not descends:
        return np.argsort(x, axis, kind="stable")
    return x.shape[axis] - 1 - np.flip(np.argsort(np.flip(x, axis), axis, kind="stable"), axis)


def ordered(x, axis, descends, gives_positions):
    x = x.pinned()
    order = stable_order(x.low, axis, descends)
    result = order if gives_positions else np.take_along_axis(x.low, order, axis)
    return Values(result).flagged(line_flags(x, axis))


def sort(grower, want, may_descend=True):
    if not want.shape:
        return None
    axis, text = some_axis(grower, len(want.shape))
    descends = may_descend and grower.chance(0.4)
    gives_positions = may_descend and want.type is INT64 and grower.chance(0.8)
    type_ = grower.any_type() if gives_positions else want.type
    child = grower.tree(want.below(type=type_, is_exact=True))

    def compute(case, x):
        return ordered(x, axis, descends, gives_positions)

    text = f"{'arg' * gives_positions}sort({child.text}, {text}{', descending' * descends})"
    return Node(text, want.type, want.shape, [child], compute, is_part=True)


def quantiles(x, axes, q, dtype):
    """NumPy's linear interpolation. Beside an infinity it is left open."""
    x = x.pinned()
    kept = [1 if axis in axes else n for axis, n in enumerate(x.shape)]
    length = math.prod(x.shape[axis] for axis in axes)
    if length == 0:
        return Values(np.full(kept, np.nan, dtype))
    lines = np.moveaxis(x.low, axes, range(-len(axes), 0)).reshape(-1, length)
    lines, place = np.sort(lines).astype(np.longdouble), q * (length - 1)
    low, high, last = (lines[:, i].reshape(kept) for i in (int(place), math.ceil(place), -1))
    value = np.where(np.isnan(last), np.nan, low + (high - low) * (place % 1))
    size = np.maximum(np.abs(low), np.abs(high))
    result = approximately(Values(value), dtype, size * 2.0**-51)
    return result.flagged((np.isinf(size) & ~np.isnan(last)) * UNKNOWN).flagged(line_flags(x, axes))


def quantile(grower, want):
    sources = [x for x in TYPES if x.floating is want.type]
    count = grower.random.choice([1, 1, 2])
    if not sources or want.is_exact or len(want.shape) + count > MOST_AXES:
        return None
    shape = list(want.shape)
    axes = tuple(sorted(grower.random.sample(range(len(shape) + count), count)))
    for axis in axes:
        shape.insert(axis, grower.extent())
    child = grower.tree(want.below(type=grower.any_type(sources), shape=(*shape,), is_exact=True))
    is_median = grower.chance(0.5)
    q = grower.number(DOUBLE, *[0.5] if is_median else [0, 1, 0.25, 0.9, 0.001])

    def compute(case, x, share):
        return quantiles(x, axes, share.low.item(), want.type.lanes).moved(
            lambda y: y.squeeze(axes)
        )

    call = f"median({child.text}" if is_median else f"quantile({child.text}, {q.text}"
    text = f"{call}, {axes_text(axes, len(shape), False)})"
    return Node(text, want.type, want.shape, [child, q], compute, is_part=True)


def looked_up(function, table, values):
    table, values = table.pinned(), values.pinned()
    result = Values(function(table.low, values.low), flags=values.flags)
    return result.flagged(all_flags(table))


def searchsorted(grower, want):
    if want.type is not INT64:
        return None
    inner = replace(want, type=grower.any_type(), is_exact=True)
    sizes = grower.shares(want.size - 1, 2)
    table = sort(grower, replace(inner, shape=(grower.extent(),), size=sizes[0]), False)
    values = grower.tree(replace(inner, size=sizes[1]))
    side = grower.random.choice(["left", "right"])

    def compute(case, *operands):
        return looked_up(lambda a, v: np.searchsorted(a, v, side), *operands)

    text = f"searchsorted({table.text}, {values.text}, Side::{side})"
    return Node(text, INT64, want.shape, [table, values], compute)


def isin(grower, want):
    if want.type is not BOOL:
        return None
    inner = replace(want, type=grower.any_type(), is_exact=True)
    sizes = grower.shares(want.size - 1, 2)
    table = grower.tree(replace(inner, shape=grower.shape()[:2], size=sizes[0]))
    values = grower.tree(replace(inner, size=sizes[1]))

    def compute(case, *operands):
        return looked_up(lambda a, v: np.isin(v, a), *operands)

    text = f"isin({values.text}, {table.text})"
    return Node(text, BOOL, want.shape, [table, values], compute, reads=3, is_part=True)


def permutation(grower, want):
    if want.type is not INT64 or len(want.shape) != 1:
        return None
    single = Single("permutation(g0, s0[0])", INT64)
    return replace(sample(grower, want, "permutation({}, {}[0])", single), is_part=True)


RULES = [(sort, 7), (permutation, 6), (quantile, 2.5), (searchsorted, 8), (isin, 4)]
