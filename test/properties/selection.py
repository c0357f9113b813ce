"""Rules for the functions that run at once and give a tensor. Each is the root of a tree."""

from dataclasses import replace

import nodes
import numpy as np
from elements import BOOL, INT64
from extents import split
from meanings import checked
from nodes import Node
from ordering import all_flags, ordered
from rearranging import some_axis
from scatters import added_at
from values import Shapeless, Values, cast


def chosen_by(x, choose):
    """The `Values` that `choose` gives for an array. If that is in doubt, so is their shape."""
    x = x.pinned()
    if flags := all_flags(x):
        return Shapeless(np.zeros(1), flags=flags)
    return choose(x.low)


def topk(grower, want):
    if not want.shape:
        return None
    axis, text = some_axis(grower, len(want.shape))
    k = grower.length(split(grower.random, want.shape[axis])[0])
    child = grower.tree(replace(want, is_exact=True))
    member, type_ = grower.random.choice([("values", want.type), ("indices", INT64)])

    def compute(case, x):
        result = ordered(x, axis, True, member == "indices")
        return result.moved(lambda y: np.take(y, np.arange(case.arguments[k]), axis))

    text = f"topk({child.text}, {k.name}, {text}, on).{member}"
    return Node(text, type_, want.shape, [child], compute, is_part=True)


def extract(grower, want):
    shapes = grower.shuffled(grower.shapes_for(want.shape, 2))
    mask_type = BOOL if grower.chance(0.8) else grower.any_type()
    mask = grower.tree(replace(want, type=mask_type, shape=shapes[0], size=1, is_exact=True))
    child = grower.tree(want.below(shape=shapes[1]))

    def compute(case, m, x):
        shape = np.broadcast_shapes(m.shape, x.shape)
        m, x = nodes.stretched(m, shape), nodes.stretched(x, shape)
        return chosen_by(m, lambda truths: x.moved(lambda y: y[truths != 0].reshape(-1)))

    text = f"extract({mask.text}, {child.text}, on)"
    return Node(text, want.type, want.shape, [mask, child], compute, is_part=True)


def nonzero(grower, want):
    child = grower.tree(replace(want, is_exact=True))

    def compute(case, x):
        return chosen_by(x, lambda y: Values(np.argwhere(y != 0)))

    return Node(f"nonzero({child.text}, on)", INT64, want.shape, [child], compute, is_part=True)


def distinct(x, member):
    """NumPy's `unique_all`, in which each NaN differs from the others; or else its `unique`."""
    row = x.reshape(-1)
    order = np.argsort(row, kind="stable")
    row, is_first = row[order], np.ones(row.size, bool)
    is_first[1:] = (row[1:] != row[:-1]) & (member is not None or ~np.isnan(row[:-1]))
    inverse = np.empty(row.size, np.int64)
    inverse[order] = np.cumsum(is_first) - 1
    members = {
        "indices": order[is_first],
        "inverse_indices": inverse.reshape(x.shape),
        "counts": np.diff([*np.flatnonzero(is_first), row.size]).astype(np.int64),
    }
    return Values(members.get(member, row[is_first]))


def unique(grower, want):
    child = grower.tree(replace(want, is_exact=True))
    name, member = grower.random.choice(
        [
            *[("unique", None)] * 2,
            ("unique_counts", "counts"),
            ("unique_inverse", "inverse_indices"),
            ("unique_all", "indices"),
            ("unique_all", "values"),
        ]
    )
    type_ = want.type if member in (None, "values") else INT64

    def compute(case, x):
        # It is evaluated into a tensor, which rounds a 16-bit float.
        return chosen_by(cast(x, want.type), lambda y: distinct(y, member))

    text = f"{name}({child.text}, on){f'.{member}' if member else ''}"
    return Node(text, type_, want.shape, [child], compute, is_part=True)


def bincount(grower, want):
    bins = grower.extent()
    indices = grower.indices(replace(want, size=want.size // 2), bins, may_be_negative=False)
    n = grower.length(bins)
    children = [indices]
    if grower.chance(0.6):
        children.append(grower.tree(want.below(shape=grower.narrower(want.shape))))
    type_ = nodes.reduced_type("sum", want.type) if children[1:] else INT64

    def compute(case, where, weights=None):
        size = case.arguments[n]
        where = checked(case, "IndexError", where, lambda x: (x >= 0) & (x * 1.0 < size), 0)
        weights = nodes.in_lanes(weights or Values(np.array(1)), type_)
        return added_at(Values(np.zeros(size, type_.lanes)), cast(where, INT64), weights)

    text = f"bincount({', '.join([indices.text, n.name, *(x.text for x in children[1:])])}, on)"
    return Node(text, type_, want.shape, children, compute, is_part=True)


RULES = [(topk, 3), (extract, 2), (nonzero, 1), (unique, 2), (bincount, 2)]
