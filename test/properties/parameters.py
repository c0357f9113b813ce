"""The parameters of a generated statement: all that differs between its cases.

Each kind has a C++ `declaration`, and `draw`s an argument for a case. The argument reaches the
runner as `words`, which `fetch` turns into C++ again; a program of its own spells it as `literal`.
"""

import math
import struct

import numpy as np
from elements import INT64
from memory import Buffer, Placement, nested_strides, overlapping, random_strides


def listed(items):
    return ", ".join(map(str, items))


def number_literal(value):
    if isinstance(value, float) and not math.isfinite(value):
        return repr(value).replace("nan", "NAN").replace("inf", "INFINITY")
    if isinstance(value, float):
        return repr(value)
    return "INT64_MIN" if value == -(2**63) else f"{value:d}{'U' if value >= 2**63 else ''}"


def double_word(value):
    return struct.unpack("q", struct.pack("d", value))[0]


class Parameter:
    """What the kinds share."""

    letter = "k"
    name = ""

    def fetch(self, index, side):
        return f"arguments.get<{self.declaration(side)}>({index})"


class Scalar(Parameter):
    """A C++ number, which `choose(case)` gives."""

    def __init__(self, type_, choose):
        self.type, self.choose = type_, choose

    def declaration(self, side):
        return self.type.name

    def draw(self, case):
        return self.type.lanes.type(self.choose(case)).item()

    def words(self, case, value):
        return [double_word(value)]

    def literal(self, case, value):
        return f"static_cast<{self.type.name}>({number_literal(value)})"


class Length(Scalar):
    """The size of an extent."""

    def __init__(self, extent):
        super().__init__(INT64, lambda case: case.size_of(extent))
        self.shape = (extent,)


class Counted(Scalar):
    """A user's function that holds a number and counts its calls."""

    letter = "f"

    def declaration(self, side):
        return f"Counted<{self.type.name}>"

    def fetch(self, index, side):
        return f"{{arguments.counter({index}), arguments.get<{self.type.name}>({index})}}"

    def literal(self, case, value):
        return f"{{&calls_of_{self.name}, {super().literal(case, value)}}}"


class Generator(Parameter):
    letter = "g"

    def declaration(self, side):
        return "Generator"

    def draw(self, case):
        return case.random["data"].getrandbits(62)

    def words(self, case, value):
        return [value]

    def literal(self, case, value):
        return f"Generator({value})"


class Range(Parameter):
    """Takes `wanted` elements from an axis of extent `source`."""

    letter = "r"

    def __init__(self, source, wanted):
        self.source, self.wanted = source, wanted

    def declaration(self, side):
        return "Range"

    def draw(self, case):
        random = case.random["slices"]
        extent, count = case.sizes[self.source], case.size_of(self.wanted)
        if count == 0:
            return slice(extent // 2, extent // 2, random.choice([1, -2]))
        step = random.choice([s for s in (1, 1, 1, 2, 3) if (count - 1) * s < extent])
        first = random.randrange(extent - (count - 1) * step)
        last = first + (count - 1) * step
        if random.random() < 0.7:
            return slice(first - random.choice([0, extent]), last + 1, step)
        return slice(last, first - 1 - extent, -step)

    def words(self, case, value):
        return [value.start, value.stop, value.step]

    def literal(self, case, value):
        return f"range({listed(self.words(case, value))})"


class Shape(Parameter):
    """`static` has the template argument for each extent."""

    letter = "s"

    def __init__(self, shape, static):
        self.shape, self.static = shape, static

    def declaration(self, side):
        return f"Shape<{listed(self.static)}>"

    def draw(self, case):
        return tuple(map(case.size_of, self.shape))

    def words(self, case, value):
        return list(value)

    def literal(self, case, value):
        return f"Shape<{listed(self.static)}>({listed(value)})"


class Array(Parameter):
    """A view, or a tensor if it `is_owned`. `domain(case)` gives the contents of one that holds
    indices, probabilities or the like."""

    def __init__(self, type_, shape, static, is_written=False, is_owned=False, domain=None):
        self.type, self.shape, self.static = type_, shape, static
        self.is_written, self.is_owned, self.domain = is_written, is_owned, domain
        self.letter = "t" if is_owned else "d" if is_written else "x"

    def declaration(self, side):
        const = "" if self.is_written or self.is_owned else "const "
        arguments = listed([const + self.type.name, *self.static])
        return f"{side.prefix}{'Tensor' if self.is_owned else 'View'}<{arguments}>"

    def draw(self, case):
        shape = tuple(map(case.size_of, self.shape))
        placement = Placement(Buffer(self.type), shape, nested_strides(shape))
        if not self.is_owned:
            if not case.is_dense:
                placement.strides = random_strides(case.random["layout"], shape, self.is_written)
            others = [
                other
                for array, other in case.arrays.items()
                for _ in range(3 if array.is_written else 1)
                if array.type is self.type and not array.is_owned and not array.domain
            ]
            random = case.random["overlap"]
            if others and random.random() < case.overlap / (4 if self.domain else 1):
                placement = overlapping(random, placement, random.choice(others), self.is_written)
        placement.buffer.arrays.append(placement)
        case.arrays[self] = placement
        return placement

    def words(self, case, value):
        buffer = case.buffers.index(value.buffer)
        return [*value.shape, *value.strides, buffer, value.offset]

    def literal(self, case, value):
        data = f"b{case.buffers.index(value.buffer)}.data() + {value.offset}"
        shape = Shape(self.shape, self.static).literal(case, value.shape)
        view = f"{case.side.strided_view}({data}, {shape}, {{{listed(value.strides)}}})"
        return f"eval({view})" if self.is_owned else view


def as_array(parameter, case):
    """A scalar argument without axes."""
    return np.array(case.arguments[parameter], parameter.type.lanes)
