"""Nodes, each with its C++ text and a way to evaluate it from its children's values."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from elements import BOOL, DOUBLE, FLOAT, INT64, UINT64, Type
from extents import ONE
from meanings import COMPARISONS, NORMALIZATIONS, REDUCTIONS, SPELLINGS, checked_indices
from parameters import Counted, Parameter, Range, as_array, listed
from values import Values, cast, elementwise

# How many loops may each compute the operand, where keeping it would take too much memory.
READS = {"var": 2, "logsumexp": 2, "softmax": 3, "log_softmax": 3, "layer_norm": 3}
READS |= {"sample_var": 2, "rms_norm": 2}
# A check may be made twice, and a quantized tensor's parameters serve two operations.
CHECKED_READS = 8


@dataclass(frozen=True)
class Single:
    """A node whose value is the library's own for it alone, on dense operands of these types."""

    text: str  # With `{}` for each operand, and `g0` and `s0` for a generator and a shape.
    type: Type
    operands: tuple = ()
    rank: int = 1


@dataclass(eq=False)
class Node:
    """`compute(case, *values of the children)` gives its `Values`."""

    text: str
    type: Type
    shape: tuple
    children: list
    compute: Callable
    # How often it may compute each element of its children, or a function of the case for that.
    reads: int | Callable = 1
    is_computed_once: bool = False
    counter: Counted | None = None
    single: Single | None = None
    rounds_by_threads: bool = False
    is_part: bool = False  # Whether it is a join or a pass.

    def evaluate(self, case, known):
        if self not in known:
            known[self] = self.compute(case, *(x.evaluate(case, known) for x in self.children))
        return known[self]

    def walk(self):
        yield self
        for child in self.children:
            yield from child.walk()

    def has_parts(self):
        return any(node.is_part for node in self.walk())

    def lets_read(self, case):
        """The `let`s of which it reads an element."""
        if 0 in map(case.size_of, self.shape):
            return
        if self.is_computed_once:
            yield self
        for child in self.children:
            yield from child.lets_read(case)

    def allow_calls(self, case, allowed, times=1, seen=None):
        """Adds to `allowed` how often law 5 lets each user's function below be called."""
        seen = set() if seen is None else seen
        if self.is_computed_once:
            if self in seen:
                return
            seen.add(self)
            times = 1
        if self.counter:
            allowed[self.counter] += times * math.prod(map(case.size_of, self.shape))
        reads = self.reads(case) if callable(self.reads) else self.reads
        for child in self.children:
            child.allow_calls(case, allowed, times * reads, seen)


def in_lanes(values, type_):
    """Promoted to `type_`, which does not round to 16 bits."""
    return cast(values, FLOAT if type_.is_half else type_)


def stored(array):
    """A tensor is passed as a temporary, so it is gone before the tree is evaluated."""
    text = f"temporary({array.name})" if array.is_owned and not array.is_written else array.name
    return Node(text, array.type, array.shape, [], lambda c: c.arguments[array].read(c.memory))


def constant(scalar):
    return Node(scalar.name, scalar.type, (), [], lambda case: Values(as_array(scalar, case)))


def variable(name, node, is_computed_once):
    return Node(name, node.type, node.shape, [node], lambda _, x: x, 1, is_computed_once)


def respelled(text, node):
    return Node(text, node.type, node.shape, [node], lambda _, x: x)


def mapped(text, type_, shape, operands, function, is_monotonic=True):
    """`function` of the operands as they are."""

    def compute(case, *values):
        return elementwise(function, *values, is_monotonic=is_monotonic)

    return Node(text.format(*(x.text for x in operands)), type_, shape, operands, compute)


def operation(what, type_, shape, operands):
    lanes = FLOAT if type_.is_half else type_
    single = None if what.function else Single(what.text, lanes, (lanes,) * what.arity)

    def compute(case, *values):
        return elementwise(
            what.function or (lambda *arrays: case.library.elementwise(single, arrays)),
            *(in_lanes(x, type_) for x in values),
            is_monotonic=what.is_monotonic and not type_.is_integer,
            epsilons=8 if single else 0,
        )

    text = what.text.format(*(x.text for x in operands))
    return Node(text, type_, shape, operands, compute, single=single)


def comparison(symbol, shape, a, b, common):
    """Integers compare by value, also those that have no `common` type."""

    def compute(case, *values):
        if common:
            values = [in_lanes(x, common) for x in values]
        else:
            values = [elementwise(lambda x: x.astype(np.longdouble), x) for x in values]
        return elementwise(COMPARISONS[symbol], *values, is_monotonic=symbol[0] in "<>")

    return Node(f"({a.text} {symbol} {b.text})", BOOL, shape, [a, b], compute)


def where(type_, shape, mask, a, b):
    def compute(case, m, x, y):
        return elementwise(np.where, cast(m, BOOL), in_lanes(x, type_), in_lanes(y, type_))

    return Node(f"where({mask.text}, {a.text}, {b.text})", type_, shape, [mask, a, b], compute)


def converted(node, to):
    return Node(f"cast<{to.name}>({node.text})", to, node.shape, [node], lambda _, x: cast(x, to))


def counted(function, node):
    def compute(case, x):
        floor = Values(as_array(function, case))
        return elementwise(lambda x, least: np.where(x < least, least, x), x, floor)

    text = f"elementwise({function.name}, {node.text})"
    return Node(text, node.type, node.shape, [node], compute, counter=function)


def blended(shape, a, b):
    def blend(x, y):
        return np.where(x < y, x * y, x - y)

    return mapped("elementwise_simd(Blend{{}}, {}, {})", a.type, shape, [a, b], blend, False)


def axes_text(axes, rank, from_end):
    numbers = listed(axis - rank if from_end else axis for axis in axes)
    return f"{'axis' if len(axes) == 1 else 'axes'}<{numbers}>"


def reduced_type(name, type_):
    name = name.removeprefix("nan").removeprefix("sample_")
    if name.startswith(("arg", "count")):
        return INT64
    if name.endswith("_of"):
        return BOOL
    if name in ("sum", "prod") and not type_.is_float:
        return UINT64 if type_.lanes.kind == "u" else INT64
    return type_.floating if name in ("mean", "var", "logsumexp") else type_


def reads_of(name, operand_type):
    """A spread in double takes a pass to find each row's size, and 64-bit integers one to find its
    largest."""
    is_spread = name.endswith(("var", "_norm")) and operand_type.floating is DOUBLE
    if name == "nanmean":  # It also counts, and doubles may be added again.
        return 2 + (operand_type is DOUBLE)
    return READS[name] + (is_spread or operand_type in (INT64, UINT64)) if name in READS else 1


def reduction(name, node, axes, keeps, from_end=False):
    if name.endswith(("min", "max")):
        for axis in axes:
            node.shape[axis].never_empty()
    type_ = reduced_type(name, node.type)

    def compute(case, x):
        is_converted = name in READS and node.type not in (INT64, UINT64)
        result = REDUCTIONS[name](in_lanes(x, type_) if is_converted else x, axes)
        return in_lanes(result if keeps else result.moved(lambda y: y.squeeze(axes)), type_)

    rank = len(node.shape)
    options = [] if len(axes) == rank and from_end else [axes_text(axes, rank, from_end)]
    text = SPELLINGS.get(name, name + "({})").format(
        listed([node.text, *options, *["keepdims"] * keeps])
    )
    shape = tuple(
        ONE if axis in axes else extent
        for axis, extent in enumerate(node.shape)
        if keeps or axis not in axes
    )
    # A sum of doubles across seams is computed again if it leaves their range.
    may_repeat = name.endswith("sum") and type_ is DOUBLE and node.has_parts()
    return Node(text, type_, shape, [node], compute, reads_of(name, node.type) + may_repeat)


def normalization(name, node, axes):
    def compute(case, x):
        return NORMALIZATIONS[name](in_lanes(x, node.type.floating), axes)

    options = [] if name.endswith("_norm") else [axes_text(axes, len(node.shape), False)]
    text = f"{name}({listed([node.text, *options])})"
    return Node(text, node.type.floating, node.shape, [node], compute, reads_of(name, node.type))


def sliced(node, shape, subscripts):
    """Each subscript is "all", "newaxis" or a parameter."""
    if all(each == "all" for each in subscripts):
        return node

    def compute(case, x):
        words = {"all": slice(None), "newaxis": None}
        index = [case.arguments[s] if isinstance(s, Parameter) else words[s] for s in subscripts]
        return x.moved(lambda y: y[(*index, ...)])

    names = [each.name if isinstance(each, Parameter) else each for each in subscripts]
    if not any(isinstance(each, Range | str) for each in subscripts):
        names.append("ellipsis")  # Or a view would give its element.
    return Node(f"{node.text}({listed(names)})", node.type, shape, [node], compute)


def permuted(node, order):
    if order == sorted(order):
        return node
    name = "transpose" if order == sorted(order, reverse=True) else f"permute<{listed(order)}>"
    shape = tuple(node.shape[axis] for axis in order)

    def compute(case, x):
        return x.moved(lambda y: y.transpose(order))

    return Node(f"{name}({node.text})", node.type, shape, [node], compute)


def stretched(values, shape):
    return values.moved(lambda x: np.broadcast_to(x, shape))


def broadcast(node, shape):
    def compute(case, x):
        return stretched(x, case.arguments[shape])

    return Node(f"broadcast_to({node.text}, {shape.name})", node.type, shape.shape, [node], compute)


def indices_for(extent, node):
    def compute(case, x):
        return checked_indices(case, x, case.size_of(extent))

    extent.never_empty()
    return Node(node.text, INT64, node.shape, [node], compute, CHECKED_READS)


def gather(name, shape, source, indices, axis):
    def compute(case, x, where):
        if name == "take_along":
            return x.moved(lambda y: np.take_along_axis(y, where.low, axis)).flagged(where.flags)
        inner = (1,) * (len(x.shape) - axis - 1)
        flags = where.moved(lambda y: y.reshape(y.shape + inner)).flags
        return x.moved(lambda y: np.take(y, where.low, axis)).flagged(flags)

    text = f"{name}({source.text}, {indices.text}, axis<{axis}>)"
    return Node(
        text, source.type, shape, [source, indices_for(source.shape[axis], indices)], compute
    )


def draw(text, single, generator, shape, parameters=()):
    """A sampler. `text` has `{}` for the generator, each parameter and the shape."""

    def compute(case, *values):
        extents = case.arguments[shape]
        values = [
            stretched(cast(x, type_).pinned(), extents)
            for x, type_ in zip(values, single.operands, strict=True)
        ]
        operands = [x.low.reshape(-1) for x in values]
        flat = case.library.run(single, operands, case.arguments[generator], math.prod(extents))
        result = Values(flat.reshape(extents))
        for x in values:
            result = result.flagged(x.flags)
        return result

    text = text.format(generator.name, *(x.text for x in parameters), shape.name)
    children = list(parameters)
    return Node(text, single.type, shape.shape, children, compute, CHECKED_READS, single=single)


def sequence(type_, extent, length):
    def compute(case):
        numbers = Values(np.arange(case.arguments[length]))
        return cast(numbers if type_.is_integer else cast(numbers, DOUBLE), type_)

    return Node(f"arange<{type_.name}>({length.name})", type_, (extent,), [], compute)
