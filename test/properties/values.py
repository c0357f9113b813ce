"""What a node may come to.

Nearly every element has one right value, which is compared bit for bit. The order of a floating sum
is free, so that has a least and a greatest right value, and later nodes carry both along.
"""

import functools
import itertools

import numpy as np
from elements import DOUBLE, convert

UNKNOWN = np.uint8(1)  # Any value is right: its range reached a pole or a jump.
TAINTED = np.uint8(2)  # It is computed from bad data, so to store it is to miss a check.

# A floating sum may be wrong by this many epsilons of the sum of its terms' magnitudes.
SUM_EPSILONS = 16


def are_same(a, b):
    """Bit for bit, except that any NaN is the same as any other."""
    bits = f"u{a.dtype.itemsize}"
    same = np.asarray(a).view(bits) == np.asarray(b).view(bits)
    return same | (np.isnan(a) & np.isnan(b)) if a.dtype.kind == "f" else same


def minimum(a, b):
    """NaN propagates, and -0 is less than +0."""
    least = np.minimum(a, b)
    return np.where((a == b) & np.signbit(a), a, np.where(a == b, b, least))


def maximum(a, b):
    most = np.maximum(a, b)
    return np.where((a == b) & np.signbit(a), b, np.where(a == b, a, most))


class Values:
    """An array of ranges. `high` is `low` if each has one value; `flags` is None if all are 0."""

    def __init__(self, low, high=None, flags=None):
        self.low = np.asarray(low)
        self.high = self.low if high is None or high is low else np.asarray(high)
        self.flags = None if flags is None else np.broadcast_to(flags, self.low.shape)

    @property
    def shape(self):
        return self.low.shape

    @property
    def is_exact(self):
        return self.high is self.low

    def is_range(self):
        return np.zeros(self.shape, bool) if self.is_exact else ~are_same(self.low, self.high)

    def has(self, flag):
        return np.zeros(self.shape, bool) if self.flags is None else self.flags & flag != 0

    def flagged(self, flags):
        """With more flags, which may be None."""
        if flags is None or not np.any(flags):
            return self
        return Values(self.low, self.high, flags if self.flags is None else self.flags | flags)

    def pinned(self):
        """For an operation that is not monotonic: each range becomes unknown."""
        if self.is_exact:
            return self
        return Values(self.low, flags=self.flags).flagged(self.is_range() * UNKNOWN)

    def moved(self, move):
        """After a function that only moves elements."""
        high = None if self.is_exact else move(self.high)
        return Values(move(self.low), high, None if self.flags is None else move(self.flags))

    def corners(self):
        """Where a function that is monotonic on either side of 0 has its extremes."""
        if self.is_exact:
            return [self.low]
        spans_zero = (self.low < 0) & (self.high > 0)
        zero = [np.where(spans_zero, self.low.dtype.type(0), self.low)] if spans_zero.any() else []
        return [self.low, self.high, *zero]

    def widened(self, epsilons, absolute=0.0, where=True):
        """With room for so much more error."""
        room = np.maximum(np.abs(self.low), np.abs(self.high), dtype=np.float64)
        room = room * (epsilons * float(np.finfo(self.low.dtype).eps)) + absolute
        has_room = np.isfinite(room) & (room != 0) & where
        low = np.where(has_room, self.low - room, self.low).astype(self.low.dtype)
        high = np.where(has_room, self.high + room, self.high).astype(self.low.dtype)
        return Values(low, high, self.flags)

    def admits(self, actual):
        """For each element of `actual`, whether it is right."""
        right = are_same(actual, self.low) | self.has(UNKNOWN)
        if self.is_exact:
            return right
        return right | (self.is_range() & (self.low <= actual) & (actual <= self.high))


class Shapeless(Values):
    """For a result whose very shape follows from elements that are unknown or bad."""


def elementwise(function, *operands, is_monotonic=True, epsilons=0):
    """`function` of broadcast operands. If it is monotonic only to within some `epsilons`, ranges
    grow by those."""
    shape = np.broadcast_shapes(*(x.shape for x in operands))
    # NumPy 1 promotes an array without axes as it does a scalar.
    operands = [(x if is_monotonic else x.pinned()).moved(np.atleast_1d) for x in operands]
    corners = [function(*each) for each in itertools.product(*(x.corners() for x in operands))]
    result = Values(corners[0])
    if len(corners) > 1:
        result = Values(functools.reduce(minimum, corners), functools.reduce(maximum, corners))
        differ = functools.reduce(np.logical_or, [~are_same(corners[0], x) for x in corners[1:]])
        is_finite = np.isfinite(result.low) & np.isfinite(result.high)
        result = result.flagged((differ & ~is_finite) * UNKNOWN)
        if epsilons:
            is_range = functools.reduce(np.logical_or, [x.is_range() for x in operands])
            result = result.widened(epsilons, np.finfo(result.low.dtype).tiny, is_range)
    for x in operands:
        result = result.flagged(x.flags)
    return result.moved(lambda x: x.reshape(shape))


def cast(values, to):
    if values.low.dtype == to.lanes and not to.is_half:
        return values
    wraps = to.is_integer and values.low.dtype.kind in "iu"
    return elementwise(lambda x: convert(x, to), values, is_monotonic=not wraps)


def fold(function, values, axes):
    """A monotonic reduction, which keeps its axes."""
    high = None if values.is_exact else function(values.high, axes)
    flags = values.flags
    if flags is not None:
        flags = np.bitwise_or.reduce(flags, axes, keepdims=True)
    return Values(function(values.low, axes), high, flags)


def count_along(values, axes):
    return float(np.prod([values.shape[axis] for axis in axes]))


def extreme(values, axes, is_largest):
    """Over nothing, only a float has one."""

    def reduce(x, axes):
        if x.dtype.kind != "f":
            return (np.max if is_largest else np.min)(x, axes, keepdims=True)
        x = x if is_largest else -x
        most = np.max(x, axes, keepdims=True, initial=-np.inf)
        has_plus_zero = np.any((x == 0) & ~np.signbit(x), axes, keepdims=True)
        most = np.where((most == 0) & has_plus_zero, np.abs(most), most)
        return most if is_largest else -most

    return fold(reduce, values, axes)


def divided(total, divisor, dtype):
    """A wide `total` is rounded first, unless that would overflow."""
    rounded = total.astype(dtype)
    return np.where(
        np.isinf(rounded), (total / divisor).astype(dtype), rounded / dtype.type(divisor)
    )


def floating_sum(values, axes, divisor=1):
    """Exact where no order of the terms could round. Nothing overflows before the division."""
    dtype = values.low.dtype
    limits = np.finfo(dtype)
    wide = np.float64 if dtype == np.float32 else np.longdouble

    def add_up(x, axes):
        return np.sum(x, axes, wide, keepdims=True)

    total = fold(add_up, values, axes)
    sizes = np.maximum(np.abs(values.low), np.abs(values.high))
    mass = add_up(np.where(np.isfinite(sizes), sizes, 0), axes)
    steps = values.low * dtype.type(256)
    on_grid = np.all((steps == np.rint(steps)) & ~values.is_range(), axes, keepdims=True)
    terms = np.prod([values.shape[axis] for axis in axes])
    error = mass * limits.eps * min(terms - 1, SUM_EPSILONS)
    error = np.where(on_grid & (mass * 256 * limits.eps <= 1), 0, error)
    low, high = (divided(x, divisor, dtype) for x in (total.low - error, total.high + error))
    # Whether a sum of -0 alone starts from +0 is left open.
    only_negative = np.all(np.signbit(values.low), axes, keepdims=True) & (terms != 0)
    low = np.where(low == 0, np.where(only_negative, -np.abs(low), np.abs(low)), low)
    return Values(low, None if are_same(low, high).all() else high, total.flags)


def floating_product(values, axes):
    """Taken as significands and exponents, since only the result has to be in range."""
    values = values.pinned()
    dtype = values.low.dtype

    def multiply(x, axes):
        is_regular = np.isfinite(x) & (x != 0)
        significands, powers = np.frexp(np.abs(np.where(is_regular, x, 1)))
        logs = np.log2(significands.astype(np.longdouble))
        whole = np.rint(logs)
        exponent = np.sum(powers + whole, axes, keepdims=True)
        fraction = np.sum(logs - whole, axes, keepdims=True)
        exponent, fraction = exponent + np.rint(fraction), fraction - np.rint(fraction)
        special = np.prod(np.where(is_regular, np.sign(x), x), axes, keepdims=True)
        return special * np.exp2(fraction) * np.exp2(np.clip(exponent, -2000, 2000))

    product = fold(multiply, values, axes)
    terms = int(np.prod([values.shape[axis] for axis in axes]))
    relative = float(np.finfo(dtype).eps) + terms * 2.0**-53
    return approximately(product, dtype, relative * np.abs(product.low))


def approximately(values, dtype, error):
    """Exact `values` of a wider type, with room for an error and for rounding to `dtype`."""
    x = values.low
    room = error + np.finfo(dtype).smallest_subnormal
    room = np.where(np.isfinite(x) & np.isfinite(room), room, 0)
    return Values((x - room).astype(dtype), (x + room).astype(dtype), values.flags)


def mean(values, axes):
    """In double."""
    return floating_sum(cast(values, DOUBLE), axes, count_along(values, axes))
