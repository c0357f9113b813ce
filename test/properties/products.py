"""The rule for matrix products."""

from dataclasses import replace

import nodes
import numpy as np
from grower import MOST_AXES
from nodes import Node
from values import UNKNOWN, Values, elementwise, fold


def sums_of_products(a, b):
    """Along the last axis but one. They are exact where nothing could round."""
    a, b, dtype = a.pinned(), b.pinned(), a.low.dtype
    if dtype.kind != "f":
        terms = elementwise(np.multiply, a, b)
        return fold(lambda x, axis: np.sum(x, axis, dtype, keepdims=True), terms, -2)
    terms = elementwise(lambda x, y: x.astype(np.longdouble) * y, a, b)
    total = fold(lambda x, axis: np.sum(x, axis, keepdims=True), terms, -2)
    limits = np.finfo(dtype)
    mass = np.sum(np.where(np.isfinite(terms.low), abs(terms.low), 0), -2, keepdims=True)
    on_grid = np.all(terms.low * 256 % 1 == 0, -2, keepdims=True) & (mass * 256 * limits.eps <= 1)
    error = ~on_grid * (mass * limits.eps + limits.smallest_subnormal) * terms.shape[-2]
    low, high = (total.low - error).astype(dtype), (total.low + error).astype(dtype)
    # The sign of a zero is left open.
    result = Values(np.where(low == 0, -abs(low), low), high + dtype.type(0), total.flags)
    return result.flagged((mass > limits.max / 2) * UNKNOWN)


def matmul(grower, want):
    """Of matrices with batches that broadcast, or of a vector on either side."""
    if len(want.shape) >= MOST_AXES or (want.is_exact and want.type.is_float):
        return None
    shape, inner = list(want.shape), grower.extent()
    has_columns = bool(shape) and grower.chance(0.8)
    columns = [shape.pop()] if has_columns else []
    rows = [shape.pop()] if shape and (not has_columns or grower.chance(0.85)) else []
    batches = grower.shuffled(grower.shapes_for(tuple(shape), 2))
    if not (rows and columns):
        batches = [tuple(shape) * bool(rows), tuple(shape) * bool(columns)]
    shapes = [(*batches[0], *rows, inner), (*batches[1], inner, *columns)]
    parts = zip(
        grower.types_for(want.type, 2), shapes, grower.shares(want.size - 1, 2), strict=True
    )
    a, b = (grower.tree(replace(want, type=t, shape=s, size=n, is_exact=True)) for t, s, n in parts)

    def compute(case, x, y, _):
        x = nodes.in_lanes(x, want.type).moved(lambda v: (v if rows else v[None])[..., None])
        y = nodes.in_lanes(y, want.type).moved(lambda v: v if columns else v[:, None])
        sums = sums_of_products(x, y.moved(lambda v: v[..., None, :, :]))
        return sums.moved(lambda v: v.reshape([case.size_of(each) for each in want.shape]))

    # This node has no value, but keeps the terms of a case few.
    terms = Node("", want.type, (*want.shape, inner), [], lambda _: None)
    text = f"matmul({a.text}, {b.text})"
    node = Node(text, want.type, want.shape, [a, b, terms], compute, is_part=True)
    return replace(node, rounds_by_threads=want.type.is_float)


RULES = [(matmul, 7)]
