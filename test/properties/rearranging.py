"""Rules for joins, reshapes and the other functions that only move elements."""

import math
import re
from dataclasses import replace

import nodes
import numpy as np
from elements import BOOL, DOUBLE, FLOAT, INT64
from extents import ONE, Derived, Extent, Wider, fixed, split
from grower import MOST_AXES
from meanings import SUBTRACT, XOR
from nodes import Node, axes_text
from parameters import Array, Scalar, listed
from trees import cheap_operation, with_extent
from values import UNKNOWN, Values, cast


def some_axis(grower, rank):
    """An axis, and its text."""
    axis = grower.random.randrange(rank)
    return axis, axes_text((axis,), rank, grower.chance(0.5))


def integer(grower, choose):
    """A parameter, which `choose(case, random)` gives."""
    return grower.add(Scalar(INT64, lambda case: choose(case, case.random["slices"])))


def count_text(grower, extent):
    """An extent as an argument, which may be static."""
    is_static = extent.fixed and grower.chance(0.7)
    return f"dim<{extent.fixed}>" if is_static else grower.length(extent).name


def moving(text, node, shape, move, **options):
    """`move(case, array)` only moves the elements of `node`."""

    def compute(case, x):
        return x.moved(lambda y: move(case, y))

    return Node(text, node.type, shape, [node], compute, **options)


def joined(join, parts):
    """`join` of the arrays of several `Values`."""
    high = None if all(x.is_exact for x in parts) else join([x.high for x in parts])
    flags = [np.zeros(x.shape, np.uint8) if x.flags is None else x.flags for x in parts]
    return Values(join([x.low for x in parts]), high).flagged(join(flags))


def join(grower, want, name, shapes, function, axis):
    """Of expressions, or of a vector of views."""
    axis, axis_text = axis
    if want.size <= 2 and grower.chance(0.25):
        columns = [
            a if len({a, *others}) == 1 else Extent() for a, *others in zip(*shapes, strict=True)
        ]
        static = grower.static(columns)
        operands = [nodes.stored(grower.add(Array(want.type, x, static))) for x in shapes]
        text = f"std::vector<decltype({operands[0].text})>{{{listed(x.text for x in operands)}}}"
    else:
        types = grower.shuffled(grower.types_for(want.type, len(shapes)))
        parts = zip(types, shapes, grower.shares(want.size - 1, len(shapes)), strict=True)
        operands = [grower.tree(replace(want, type=t, shape=s, size=n)) for t, s, n in parts]
        text = listed(x.text for x in operands)

    def compute(case, *values):
        pairs = zip(operands, values, strict=True)
        values = [x if node.type is want.type else cast(x, want.type) for node, x in pairs]
        return joined(lambda arrays: function(arrays, axis), values)

    text = f"{name}({text}, {axis_text})"
    return Node(text, want.type, want.shape, operands, compute, is_part=True)


def concat(grower, want):
    if not want.shape:
        return None
    axis = some_axis(grower, len(want.shape))
    pieces = [want.shape[axis[0]]]
    for _ in range(grower.pick([(0, 0.3), (1, 7), (2, 2)])):
        pieces += split(grower.random, pieces.pop())
    shapes = [with_extent(want.shape, axis[0], each) for each in grower.shuffled(pieces)]
    return join(grower, want, "concat", shapes, np.concatenate, axis)


def stack(grower, want):
    fitting = [axis for axis, x in enumerate(want.shape) if (x.fixed or 9) <= 4]
    if not fitting:
        return None
    axis = grower.random.choice(fitting)
    shapes = [want.shape[:axis] + want.shape[axis + 1 :]] * want.shape[axis].fixed
    return join(grower, want, "stack", shapes, np.stack, (axis, f"axis<{axis}>"))


def pad(grower, want):
    if not 1 <= len(want.shape) <= 3:
        return None
    mode = grower.random.choice(["constant", "constant", "edge", "reflect", "wrap"])
    source, widths = [], []
    for extent in want.shape:
        if extent.fixed == 1 or grower.chance(0.3):
            source.append(extent)
            widths.append(None)
            continue
        added, own = split(grower.random, extent)
        source.append(own if mode == "constant" else own.never_empty())
        widths.append([grower.length(x) for x in split(grower.random, added)])
    child = grower.tree(want.below(shape=tuple(source)))
    value = grower.number(want.type, 0, 1) if want.type is BOOL else grower.scalar_for(want.type)

    def compute(case, x, scalar):
        pairs = [[case.arguments[n] for n in pair] if pair else [0, 0] for pair in widths]
        if mode != "constant":
            return x.moved(lambda y: np.pad(y, pairs, mode))
        places = np.pad(1 + np.arange(x.low.size).reshape(x.shape), pairs)
        both = [cast(scalar, want.type), x]
        return joined(lambda arrays: np.concatenate([y.ravel() for y in arrays])[places], both)

    def reads(case):
        """It is no broadcast: each of its own elements may be computed."""
        own, given = (math.prod(map(case.size_of, x)) for x in (want.shape, source))
        return 1 if mode == "constant" else own / max(given, 1) + 1e-6

    pairs = listed(f"{{{listed(n.name for n in pair)}}}" if pair else "{0, 0}" for pair in widths)
    text = f"pad({child.text}, {{{pairs}}}, {value.text if mode == 'constant' else 'Pad::' + mode})"
    return Node(text, want.type, want.shape, [child, value], compute, reads, is_part=True)


def roll(grower, want):
    if not want.shape:
        return None
    axis, text = some_axis(grower, len(want.shape))
    shift = integer(grower, lambda _, r: r.choice([1, -1, 2, 0, r.randint(-999, 999), -(2**63)]))
    child = grower.tree(want.below())

    def move(case, x):
        return np.roll(x, case.arguments[shift] % max(x.shape[axis], 1), axis)

    return moving(
        f"roll({child.text}, {shift.name}, {text})", child, want.shape, move, is_part=True
    )


def flip(grower, want):
    if not want.shape:
        return None
    axis, text = some_axis(grower, len(want.shape))
    child = grower.tree(want.below(size=want.size - grower.chance(0.5)))
    if grower.chance(0.2):
        return moving(f"flip({child.text})", child, want.shape, lambda _, x: np.flip(x))
    return moving(f"flip({child.text}, {text})", child, want.shape, lambda _, x: np.flip(x, axis))


def repeat(grower, want):
    if not 1 <= len(want.shape) < MOST_AXES:
        return None
    axis, text = some_axis(grower, len(want.shape))
    own, times = split(grower.random, want.shape[axis], is_factor=True)
    name = grower.random.choice(["repeat", "tile"])
    child = grower.tree(want.below(shape=with_extent(want.shape, axis, own)))

    def move(case, x):
        count = case.size_of(times)
        if name == "repeat":
            return np.repeat(x, count, axis)
        return np.tile(x, with_extent((1,) * x.ndim, axis, count))

    text = f"{name}({child.text}, {count_text(grower, times)}, {text})"
    return moving(text, child, want.shape, move, is_part=True)


def reshape(grower, want):
    """Any strides allow an axis to be split. To merge two takes a tensor, or a lazy operand."""
    rank = len(want.shape)
    if not 1 <= rank < MOST_AXES:
        return None
    axis = grower.random.randrange(rank)
    before, (own, *after) = want.shape[:axis], want.shape[axis:]
    if after and grower.chance(0.5):
        other = after.pop(0)
        both = Derived(lambda _, a, b: a * b, own, other)
        both = fixed(own.fixed * other.fixed) if own.fixed and other.fixed else both
        child = grower.tree(want.below(shape=(*before, both, *after)))
    else:
        shape = (*before, *split(grower.random, own, is_factor=True), *after)
        if want.size > 1:
            child = cheap_operation(grower, want.below(shape=shape))
        else:
            child = nodes.stored(grower.array(want.type, shape, is_owned=True))
    extents = grower.shape_parameter(want.shape)

    def move(case, x):
        return x.reshape(case.arguments[extents])

    text = f"reshape({child.text}, {extents.name})"
    return moving(text, child, want.shape, move, is_part=len(child.children) > 1)


def diff(grower, want):
    if not want.shape:
        return None
    axis, text = some_axis(grower, len(want.shape))
    own = want.shape[axis]
    longer = Derived(lambda share, n: n + (n > 0 or share < 0.5), own)
    shape = with_extent(want.shape, axis, fixed(own.fixed + 1) if own.fixed else longer)
    is_exact = want.is_exact or not want.type.is_float
    child = grower.tree(want.below(shape=shape, is_exact=is_exact))
    ends = [
        moving("", child, want.shape, lambda _, x, s=s: x[(slice(None),) * axis + (s,)])
        for s in (slice(1, None), slice(0, -1))
    ]
    node = nodes.operation(XOR if want.type is BOOL else SUBTRACT, want.type, want.shape, ends)
    return nodes.respelled(f"diff({child.text}, {text})", node)


def windows(grower, want):
    if len(want.shape) < 2:
        return None
    *outer, size = want.shape
    axis, text = some_axis(grower, len(outer))
    count, step = outer[axis].never_empty(), grower.random.choice([1, 1, 2, 3])
    extent = Derived(lambda share, n, k: (n - 1) * step + k + int(share * step), count, size)
    child = grower.tree(want.below(shape=with_extent(outer, axis, extent)))

    def move(case, x):
        starts = step * np.arange(case.size_of(count))[:, None]
        return np.moveaxis(np.take(x, starts + np.arange(case.size_of(size)), axis), axis + 1, -1)

    text = f"windows({child.text}, {count_text(grower, size)}, {step}, {text})"
    return moving(text, child, want.shape, move, is_part=len(child.children) > 1)


def unit_axis(grower, want):
    """`expand_dims` or `squeeze`."""
    shape = want.shape
    if ONE in shape:
        axis = shape.index(ONE)
        child = grower.tree(want.below(shape=shape[:axis] + shape[axis + 1 :]))
        text = f"expand_dims({child.text}, axis<{axis}>)"
        return moving(text, child, shape, lambda _, x: np.expand_dims(x, axis))
    if len(shape) == MOST_AXES:
        return None
    axis, text = some_axis(grower, len(shape) + 1)
    child = grower.tree(want.below(shape=(*shape[:axis], ONE, *shape[axis:])))
    return moving(f"squeeze({child.text}, {text})", child, shape, lambda _, x: x.squeeze(axis))


def moveaxis(grower, want):
    if len(want.shape) < 2:
        return None
    old, new = grower.random.sample(range(len(want.shape)), 2)
    source = list(want.shape)
    source.insert(old, source.pop(new))
    child = grower.tree(replace(want, shape=tuple(source)))
    text = f"moveaxis<{old}, {new - len(source)}>({child.text})"
    return moving(text, child, want.shape, lambda _, x: np.moveaxis(x, old, new))


def diagonal(grower, want):
    if not 1 <= len(want.shape) < MOST_AXES:
        return None
    *outer, own = want.shape
    sides = grower.shuffled([own, grower.random.choice([own, Wider(own)])])
    k = grower.random.choice([0, 0, 1, -2])
    if k:
        sides[k > 0] = Derived(lambda _, n: n + abs(k), sides[k > 0])
    child = grower.tree(want.below(shape=(*sides, *outer)))
    text = f"diagonal({child.text}{f', {k}' if k else ''})"
    return moving(text, child, want.shape, lambda _, x: np.diagonal(x, k))


def triangle(grower, want):
    if len(want.shape) < 2:
        return None
    k = integer(grower, lambda _, r: r.choice([0, 0, 1, -1, r.randint(-70, 70)]))
    if len(want.shape) == 2 and want.size == 1 and grower.chance(0.5):

        def compute(case):
            ones = np.eye(*map(case.size_of, want.shape), case.arguments[k], want.type.lanes)
            return Values(ones)

        extents = listed(count_text(grower, x) for x in want.shape)
        text = f"eye<{want.type.name}>({extents}, {k.name})"
        return Node(text, want.type, want.shape, [], compute)
    half = grower.random.choice([np.tril, np.triu])
    child = grower.tree(want.below())
    text = f"{half.__name__}({child.text}, {k.name})"
    return moving(text, child, want.shape, lambda case, x: half(x, case.arguments[k]))


# Ways to spell `v` again, each of which reads it in another statement.
DETOURS = [
    "roll(roll(v, 3, axis<0>), -3, axis<0>)",
    "concat(v(range(0, 2)), v(range(2, {})))",
    "cummax(v(ellipsis, newaxis))(ellipsis, 0)",
    "squeeze(cummin(expand_dims(v), axis<0>), axis<0>)",
    "reshape(v, v.shape())",
    "transpose(roll(transpose(v), 0, axis<0>))",
    "max(stack(v, v), axis<0>)",
]


def one_value(grower, want):
    """A sum less itself is 0, which no range of its values could show."""
    if want.type not in (FLOAT, DOUBLE) or not 1 <= len(want.shape) < MOST_AXES - 1:
        return None
    axis = grower.random.randint(0, len(want.shape))
    shape = (*want.shape[:axis], grower.extent(), *want.shape[axis:])
    terms = grower.tree(want.below(shape=shape, size=want.size - 2))
    value = nodes.reduction("sum", terms, (axis,), keeps=False)
    name = grower.variable_name()
    detour = re.sub(r"\bv\b", name, grower.random.choice(DETOURS))
    function = f"[](const auto& {name}) {{ return {name} - {detour}; }}"
    is_let = grower.chance(0.25)

    def compute(case, x):
        is_finite = np.isfinite(x.low) & np.isfinite(x.high)
        return Values(np.zeros_like(x.low), flags=x.flags).flagged(~is_finite * UNKNOWN)

    text = f"let({value.text}, {function})" if is_let else f"{function}({value.text})"
    children = [nodes.variable(name, value, is_let)]
    return Node(text, want.type, want.shape, children, compute, reads=3, is_part=True)


RULES = [
    (one_value, 4),
    (concat, 12),
    (stack, 8),
    (pad, 6),
    (roll, 9),
    (flip, 3),
    (repeat, 2),
    (reshape, 2.5),
    (diff, 1.5),
    (windows, 1.5),
    (unit_axis, 1),
    (moveaxis, 1),
    (diagonal, 1),
    (triangle, 1.5),
]
