"""What a scatter leaves in its destination. `places` count its elements in row-major order."""

import nodes
import numpy as np
from values import TAINTED, UNKNOWN, Values, are_same


def with_flags(result, old, places, new):
    """A doubtful index, or bad data anywhere, affects all of it."""
    unknown = old.has(UNKNOWN).flatten()
    unknown[places.low[nodes.stretched(new, places.shape).has(UNKNOWN)]] = True
    unknown = unknown.reshape(old.shape) | places.has(UNKNOWN).any()
    is_tainted = places.low.size and (places.has(TAINTED).any() or new.has(TAINTED).any())
    return result.flagged(unknown * UNKNOWN).flagged(is_tainted * TAINTED)


def combined_at(function, old, places, new):
    after = old.flatten()
    function.at(after, places.ravel(), np.broadcast_to(new, places.shape).ravel())
    return after.reshape(old.shape)


def replaced_at(old, places, new):
    def put(before, values):
        after = before.flatten()
        # Of repeated places, the last wins.
        after[places.low.ravel()] = np.broadcast_to(values, places.shape).ravel()
        return after.reshape(old.shape)

    return with_flags(Values(put(old.low, new.low), put(old.high, new.high)), old, places, new)


def extreme_at(old, places, new, is_largest):
    def combine(before, values):
        result = combined_at(np.maximum if is_largest else np.minimum, before, places.low, values)
        if before.dtype.kind != "f":
            return result
        zero = before.dtype.type(0.0 if is_largest else -0.0)
        wins = combined_at(
            np.logical_or, are_same(before, zero), places.low, are_same(values, zero)
        )
        return np.where(result == 0, np.where(wins, zero, -zero), result)

    result = Values(combine(old.low, new.low), combine(old.high, new.high))
    return with_flags(result, old, places, new)


def added_at(old, places, new):
    """Floats are exact where no order of the terms could round."""
    dtype = old.low.dtype

    def add_up(term, wide=np.longdouble):
        return combined_at(np.add, term(old).astype(wide), places.low, term(new).astype(wide))

    if dtype.kind != "f":
        old, new = old.pinned(), new.pinned()
        return with_flags(Values(add_up(lambda x: x.low, dtype)), old, places, new)
    eps = np.finfo(dtype).eps
    mass = add_up(lambda x: np.nan_to_num(np.maximum(abs(x.low), abs(x.high)), posinf=0))
    may_round = add_up(lambda x: (x.low * 256 % 1 != 0) | x.is_range()) + (mass * 256 * eps > 1)
    error = mass * eps * (add_up(lambda x: np.ones(x.shape)) - 1) * (may_round > 0)
    low, high = add_up(lambda x: x.low), add_up(lambda x: x.high)
    low, high = np.where(error > 0, low - error, low), np.where(error > 0, high + error, high)
    result = Values(low.astype(dtype), high.astype(dtype))
    is_finite = np.isfinite(result.low) & np.isfinite(result.high)
    return with_flags(result.flagged((result.is_range() & ~is_finite) * UNKNOWN), old, places, new)


SCATTERS = {
    "scatter_add": added_at,
    "scatter_max": lambda *operands: extreme_at(*operands, True),
    "scatter_min": lambda *operands: extreme_at(*operands, False),
}
