"""The rule for scans."""

import nodes
import numpy as np
from elements import TYPES
from nodes import Node
from programs import HOST
from rearranging import some_axis
from values import UNKNOWN, Values, approximately, are_same


def along(accumulate, x, axis):
    """A monotonic scan, whose flags hold for the rest of their line."""
    high = None if x.is_exact else accumulate(x.high)
    flags = None if x.flags is None else np.bitwise_or.accumulate(x.flags, axis)
    result = Values(accumulate(x.low), high, flags)
    is_finite = np.isfinite(result.low) & np.isfinite(result.high)
    return result.flagged((result.is_range() & ~is_finite) * UNKNOWN)


def counts_along(x, axis):
    return np.cumsum(np.ones(x.shape), axis)


def with_error(x, error, dtype):
    """Doubles, with room for an error that may be 0, as `dtype`."""
    has_room = np.isfinite(x.low) & np.isfinite(x.high) & (error > 0)
    low = np.where(has_room, x.low - error, x.low).astype(dtype)
    high = np.where(has_room, x.high + error, x.high).astype(dtype)
    return Values(low, None if are_same(low, high).all() else high, x.flags)


def running_sum(x, axis, is_in_order):
    """The CPU adds doubles in order, as NumPy does. The GPU adds chunks."""
    if x.low.dtype.kind != "f":
        return along(lambda y: np.cumsum(y, axis), x, axis)
    total = along(lambda y: np.cumsum(y, axis, np.float64), x, axis)
    mass = np.cumsum(np.maximum(np.abs(x.low), np.abs(x.high)), axis, np.float64)
    is_off_grid = np.logical_or.accumulate((x.low * 256 % 1 != 0) | x.is_range(), axis)
    may_round = (is_off_grid | (mass > 2.0**44)) & (not is_in_order)
    return with_error(total, may_round * mass * counts_along(x, axis) * 2.0**-52, x.low.dtype)


def running_product(x, axis, is_in_order):
    if x.low.dtype.kind != "f":
        return along(lambda y: np.cumprod(y, axis), x, axis)
    x = x.pinned()
    product = along(lambda y: np.cumprod(y, axis, np.float64), x, axis)
    if is_in_order:
        return with_error(product, 0, x.low.dtype)
    # A chunk may leave the range of a double where the whole line does not, and the reverse.
    powers = np.nan_to_num(np.log2(np.abs(x.low), dtype=np.float64), posinf=0, neginf=0)
    is_far = np.logical_or.accumulate(np.abs(np.cumsum(powers, axis)) > 500, axis)
    error = np.abs(product.low) * (counts_along(x, axis) - 1) * 2.0**-52
    return with_error(product, error, x.low.dtype).flagged(is_far * UNKNOWN)


def running_extreme(x, axis, is_largest):
    def accumulate(y):
        if y.dtype.kind != "f":
            return (np.maximum if is_largest else np.minimum).accumulate(y, axis)
        y = y if is_largest else -y
        most = np.maximum.accumulate(y, axis)
        has_plus_zero = np.logical_or.accumulate((y == 0) & ~np.signbit(y), axis)
        most = np.where((most == 0) & has_plus_zero, np.abs(most), most)
        return most if is_largest else -most

    return along(accumulate, x, axis)


def running_logsumexp(x, axis, is_in_order):
    x = x.pinned()
    total = along(lambda y: np.logaddexp.accumulate(y.astype(np.longdouble), axis), x, axis)
    size = np.maximum.accumulate(np.nan_to_num(np.abs(total.low), posinf=0), axis) + 1
    return approximately(total, x.low.dtype, size * counts_along(x, axis) * 2.0**-51)


# Each has the reduction whose type it gives, and its weight.
SCANS = {
    "cumsum": (running_sum, "sum", 5),
    "cumprod": (running_product, "prod", 1),
    "cummax": (lambda x, axis, _: running_extreme(x, axis, True), "max", 1.5),
    "cummin": (lambda x, axis, _: running_extreme(x, axis, False), "min", 1),
    "logcumsumexp": (running_logsumexp, "logsumexp", 0.7),
}


def scan(grower, want):
    name = grower.pick((name, weight) for name, (*_, weight) in SCANS.items())
    meaning, reduction, _ = SCANS[name]
    sources = [x for x in TYPES if nodes.reduced_type(reduction, x) is want.type]
    if not want.shape or not sources or (want.is_exact and name == "logcumsumexp"):
        return None
    axis, text = some_axis(grower, len(want.shape))
    is_exact = want.is_exact or not want.type.is_float or name in ("cumprod", "logcumsumexp")
    child = grower.tree(want.below(type=grower.any_type(sources), is_exact=is_exact))

    def compute(case, x):
        return meaning(nodes.in_lanes(x, want.type), axis, case.side == HOST)

    text = f"{name}({child.text}, {text})"
    return Node(text, want.type, want.shape, [child], compute, is_part=True)


RULES = [(scan, 22)]
