"""What each operation means, from the manual's words. Reductions here keep their axes."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from elements import DOUBLE, FLOAT, INT64, UINT64, convert
from values import (
    TAINTED,
    UNKNOWN,
    Values,
    cast,
    count_along,
    elementwise,
    extreme,
    floating_product,
    floating_sum,
    fold,
    maximum,
    mean,
    minimum,
)


@dataclass(frozen=True)
class Operation:
    """An elementwise operation whose operands have the type of its result."""

    text: str
    kinds: str  # The types that it is tried on, in NumPy's letters.
    function: Callable | None = None  # None for the library's own value on dense operands.
    is_monotonic: bool = False  # For floats, on either side of 0.
    weight: float = 1

    @property
    def arity(self):
        return self.text.count("{}")


def divide(a, b):
    if a.dtype.kind == "f":
        return a / b
    return np.floor_divide(a - remainder(a, b), b)


def remainder(a, b):
    if a.dtype.kind == "f":
        return np.fmod(a, b)
    return np.fmod(a, np.where((b == 0) | (b == -1), np.ones_like(b), b))


def clamp(x, low, high):
    return minimum(maximum(x, low), high)


ADD = Operation("({} + {})", "iuf", np.add, True, 6)
SUBTRACT = Operation("({} - {})", "iuf", np.subtract, True, 5)
MULTIPLY = Operation("({} * {})", "iuf", np.multiply, True, 5)
XOR = Operation("({} ^ {})", "biu", np.bitwise_xor)
SQUARE = Operation("square({})", "iuf", np.square, True)
CHEAP = [
    ADD,
    SUBTRACT,
    MULTIPLY,
    XOR,
    SQUARE,
    Operation("({} / {})", "iuf", divide, True, 1.5),
    Operation("({} % {})", "iuf", remainder, weight=0.3),
    Operation("floor_div({}, {})", "iu", np.floor_divide, weight=0.3),
    Operation("floor_mod({}, {})", "iu", np.mod, weight=0.3),
    Operation("minimum({}, {})", "biuf", minimum, True),
    Operation("maximum({}, {})", "biuf", maximum, True),
    Operation("clamp({}, {}, {})", "iuf", clamp, True, 0.4),
    Operation("({} & {})", "biu", np.bitwise_and),
    Operation("({} | {})", "biu", np.bitwise_or),
    Operation("({} << {})", "iu", np.left_shift, weight=0.4),
    Operation("({} >> {})", "iu", np.right_shift, weight=0.4),
    Operation("({} && {})", "b", np.logical_and, True),
    Operation("({} || {})", "b", np.logical_or, True),
    Operation("(!{})", "b", np.logical_not, True),
    Operation("(~{})", "iu", np.invert, weight=0.5),
    Operation("(-{})", "iuf", np.negative, True),
    Operation("(+{})", "iuf", np.positive, True, 0.2),
    Operation("reciprocal({})", "f", np.reciprocal, True, 0.2),
    Operation("abs({})", "iuf", np.abs, True),
    Operation("relu({})", "iuf", lambda x: maximum(x, np.zeros_like(x)), True, 0.5),
    Operation("floor({})", "f", np.floor, True, 0.3),
    Operation("round({})", "f", np.rint, True, 0.3),
    Operation("sqrt(abs({}))", "f", lambda x: np.sqrt(np.abs(x)), True),
    Operation("fma({}, {}, {})", "f", None, True, 0.5),
]
# Each form that `contracted` takes, with the `fma` that it must equal.
CONTRACTIONS = {
    "contracted({0} * {1} + {2})": Operation("fma({}, {}, {})", "f", None, True),
    "contracted({2} + {0} * {1})": Operation("fma({}, {}, {})", "f", None, True),
    "contracted({0} * {1} - {2})": Operation("fma({}, {}, -{})", "f", None, True),
    "contracted({2} - {0} * {1})": Operation("fma(-{}, {}, {})", "f", None, True),
}
COSTLY = [
    Operation("exp({})", "f", None, True, 4),
    Operation("log1p(abs({}))", "f", None, True),
    Operation("tanh({})", "f", None, True, 2),
    Operation("sigmoid({})", "f", None, True),
    Operation("sin({})", "f", weight=0.3),
    Operation("gelu({})", "f", weight=0.5),
    Operation("hypot({}, {})", "f", None, True),
    *(Operation(name + "({})", "f", None, True, 0.2) for name in ("erfc", "asinh", "cbrt")),
    *(
        Operation(name + "({})", "f", weight=0.15)
        for name in ("silu", "gelu_erf", "lgamma", "digamma", "acosh", "atanh")
    ),
]
COMPARISONS = {
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
    "==": np.equal,
    "!=": np.not_equal,
}


def integer_fold(function):
    def reduce(x, axes):
        wide = cast(x, UINT64 if x.low.dtype.kind == "u" else INT64).pinned()
        return fold(lambda y, axes: function(y, axes, keepdims=True), wide, axes)

    return reduce


def total(x, axes):
    return floating_sum(x, axes) if x.low.dtype.kind == "f" else integer_fold(np.sum)(x, axes)


def product(x, axes):
    is_float = x.low.dtype.kind == "f"
    return floating_product(x, axes) if is_float else integer_fold(np.prod)(x, axes)


def position(function):
    def find(x, axes):
        kept = [1 if axis in axes else n for axis, n in enumerate(x.shape)]
        lines = np.moveaxis(x, sorted(axes), range(-len(axes), 0))
        length = int(np.prod([x.shape[axis] for axis in axes]))
        return function(lines.reshape(-1, length), 1).reshape(kept)

    return lambda x, axes: fold(find, x.pinned(), axes)


def truth_fold(function):
    return lambda x, axes: fold(lambda y, axes: function(y != 0, axes, keepdims=True), x, axes)


def real_type(x):
    return FLOAT if x.low.dtype == np.float32 else DOUBLE


def deviations(x, axes):
    """`x` less its mean, in double, with room for a mean that is rounded or held as two floats."""
    centre = mean(x, axes).widened(1 + 8 * float(np.finfo(x.low.dtype).eps) ** 2 * 2**52)
    return without_huge(x, elementwise(np.subtract, cast(x, DOUBLE), centre), axes)


def without_huge(x, result, axes):
    """For rows of `x` whose squares would overflow. The suite `accuracy` has such rows."""
    is_huge = np.isfinite(x.low) & (np.abs(x.low, dtype=np.float64) > 1e120)
    return result.flagged(np.any(is_huge, axes, keepdims=True) * UNKNOWN)


def below_largest(x, axes):
    """Integers less the largest of their row, exactly and then as doubles; and that largest."""
    wide = elementwise(lambda v: v.astype(np.longdouble), x.pinned())
    peak = fold(lambda v, axes: np.max(v, axes, keepdims=True, initial=-(2.0**63)), wide, axes)
    gaps = elementwise(lambda v, most: (v - most).astype(np.float64), wide, peak)
    return gaps, elementwise(lambda v: v.astype(np.float64), peak)


def variance(x, axes, correction=0):
    if x.low.dtype.kind != "f":
        x, _ = below_largest(x, axes)
    squares = elementwise(np.square, deviations(x, axes))
    spread = floating_sum(squares, axes, max(count_along(x, axes) - correction, 0.0))
    return cast(spread, real_type(x)).widened(8, np.finfo(x.low.dtype).tiny)


def layer_norm(x, axes):
    return scaled_to_unit(x, deviations(x, axes), axes)


def rms_norm(x, axes):
    return scaled_to_unit(x, without_huge(x, cast(x, DOUBLE), axes), axes)


def scaled_to_unit(x, centred, axes):
    spread = elementwise(lambda v: np.sqrt(v + 1e-5), mean(elementwise(np.square, centred), axes))
    result = cast(elementwise(np.divide, centred, spread), real_type(x))
    return result.widened(16, np.finfo(x.low.dtype).tiny)


def exponentials(shifted):
    return elementwise(np.exp, cast(shifted, DOUBLE))


def softmax(x, axes):
    weights = exponentials(elementwise(np.subtract, x, extreme(x, axes, True)))
    result = cast(elementwise(np.divide, weights, floating_sum(weights, axes)), real_type(x))
    return result.widened(24, np.finfo(x.low.dtype).tiny)


def log_sum_parts(x, axes):
    """The shift, `x` less that, and the logarithm of the sum of its exponentials."""
    shift = elementwise(lambda m: np.where(np.isfinite(m), m, 0), extreme(x, axes, True))
    shifted = elementwise(np.subtract, x, shift)
    weight = cast(floating_sum(exponentials(shifted), axes), real_type(x)).widened(20)
    return shift, shifted, cast(elementwise(np.log, cast(weight, DOUBLE)), real_type(x)).widened(3)


def logsumexp(x, axes):
    if x.low.dtype.kind != "f":
        gaps, peak = below_largest(x, axes)
        return elementwise(np.add, logsumexp(gaps, axes), peak)
    shift, _, logarithm = log_sum_parts(x, axes)
    return elementwise(np.add, logarithm, shift)


def log_softmax(x, axes):
    _, shifted, logarithm = log_sum_parts(x, axes)
    return elementwise(np.subtract, shifted, logarithm)


def past_nan(x, stand_in):
    return elementwise(lambda y: np.where(y != y, y.dtype.type(stand_in), y), x)


def count_of(is_counted):
    def count(x, axes):
        return fold(lambda y, axes: np.sum(is_counted(y), axes, keepdims=True), x.pinned(), axes)

    return count


def nan_mean(x, axes):
    count = count_of(lambda y: y == y)(Values(x.low), axes).low
    return floating_sum(cast(past_nan(x, 0), DOUBLE), axes, count).widened(2)


def nan_extreme(is_largest):
    def find(x, axes):
        if x.low.dtype.kind != "f":
            return extreme(x, axes, is_largest)
        result = extreme(past_nan(x, -np.inf if is_largest else np.inf), axes, is_largest)
        is_empty = Values(np.all(np.isnan(x.low), axes, keepdims=True))
        return elementwise(lambda y, none: np.where(none, np.nan, y), result, is_empty)

    return find


def by_own_function(x, axes):
    """The least of the elements and 100."""
    least = extreme(x, axes, False) if count_along(x, axes) else None
    hundreds = fold(lambda y, axes: np.zeros_like(y).max(axes, keepdims=True, initial=100), x, axes)
    return hundreds if least is None else elementwise(minimum, least, hundreds)


# The calls that are not the name of their reduction, with `{}` for the operand and the options.
SPELLINGS = {
    "sample_var": "var({}, Correction{{1}})",
    "reduce": "reduce(Least{{}}, 100, {})",
}
REDUCTIONS = {
    "sum": total,
    "prod": product,
    "mean": mean,
    "var": variance,
    "logsumexp": logsumexp,
    "min": lambda x, axes: extreme(x, axes, False),
    "max": lambda x, axes: extreme(x, axes, True),
    "argmin": position(np.argmin),
    "argmax": position(np.argmax),
    "any_of": truth_fold(np.any),
    "all_of": truth_fold(np.all),
    "count_nonzero": count_of(lambda y: y != 0),
    "nansum": lambda x, axes: total(past_nan(x, 0), axes),
    "nanmean": nan_mean,
    "nanmin": nan_extreme(False),
    "nanmax": nan_extreme(True),
    "sample_var": lambda x, axes: variance(x, axes, 1),
    "reduce": by_own_function,
}
NORMALIZATIONS = {
    "softmax": softmax,
    "log_softmax": log_softmax,
    "layer_norm": layer_norm,
    "rms_norm": rms_norm,
}


def checked(case, error, values, is_valid, stand_in):
    """`values`, with `stand_in` for each that is bad data. Tells `case` what may be thrown."""
    values = values.pinned()
    is_bad = ~is_valid(values.low)
    if is_bad.any() or values.has(UNKNOWN).any():
        case.errors.add(error)
    safe = np.where(is_bad, values.low.dtype.type(stand_in), values.low)
    return Values(safe, flags=values.flags).flagged((is_bad & ~values.has(UNKNOWN)) * TAINTED)


def checked_indices(case, indices, extent):
    def is_valid(x):
        return (x.astype(np.float64) >= -extent) & (x.astype(np.float64) < extent)

    return cast(checked(case, "IndexError", indices, is_valid, 0), INT64)


def checked_scale(case, scale):
    return checked(case, "ValueError", cast(scale, FLOAT), lambda x: np.isfinite(x) & (x > 0), 1)


def checked_zero(case, zero, code):
    limits = np.iinfo(code.lanes)
    wide = cast(zero, DOUBLE)
    return checked(case, "ValueError", wide, lambda x: (x >= limits.min) & (x <= limits.max), 0)


@dataclass(frozen=True)
class Quantized:
    """The values of a quantized tensor. The zero point is in double."""

    codes: Values
    scale: Values
    zero: Values

    @staticmethod
    def nearest(steps, scale, zero, code):
        def to_code(x, z):
            return convert(np.rint(np.where(np.isnan(x), 0, x).astype(np.float64)) + z, code)

        return Quantized(elementwise(to_code, steps, zero), scale, zero)

    @staticmethod
    def of(x, scale, zero, code, divides=False):
        steps = np.divide if divides else lambda x, s: x * (1 / s)
        return Quantized.nearest(elementwise(steps, cast(x, FLOAT), scale), scale, zero, code)

    def steps(self):
        return elementwise(np.subtract, cast(self.codes, DOUBLE), self.zero)

    def values(self):
        return elementwise(np.multiply, cast(self.steps(), FLOAT), self.scale)

    def times(self, other, scale, zero, code):
        def steps(a, b, a_scale, b_scale, s):
            scales = a_scale * b_scale
            fits = (scales >= np.finfo(np.float32).tiny) & np.isfinite(scales) & np.isfinite(1 / s)
            wide = (a_scale.astype(np.float64) * b_scale / s).astype(np.float32)
            factor = np.where(fits, scales * (1 / s), wide)
            return (a.astype(np.longdouble) * b).astype(np.float32) * factor

        product = elementwise(steps, self.steps(), other.steps(), self.scale, other.scale, scale)
        return Quantized.nearest(product, scale, zero, code)
