"""The rules that grow trees: each is asked for an element type and a shape."""

from dataclasses import replace

import nodes
import numpy as np
from elements import BOOL, DOUBLE, FLOAT, FLOATS, TYPES, promote
from extents import ONE, Wider
from grower import MOST_AXES, Want
from meanings import (
    CHEAP,
    COMPARISONS,
    CONTRACTIONS,
    COSTLY,
    NORMALIZATIONS,
    REDUCTIONS,
    SQUARE,
    SUBTRACT,
)
from parameters import Counted, Range
from values import UNKNOWN, elementwise


def apply_operation(grower, want, operations):
    fitting = [(x, x.weight) for x in operations if want.type.lanes.kind in x.kinds]
    if not fitting:
        return None
    what = grower.pick(fitting)
    takes_ranges = what.is_monotonic and not want.type.is_integer
    inner = replace(want, is_exact=want.is_exact or not takes_ranges)
    operand_types = grower.types_for(want.type, what.arity)
    operands = grower.trees(inner, operand_types, may_be_scalar=want.type is not BOOL)
    return nodes.operation(what, want.type, want.shape, grower.shuffled(operands))


def cheap_operation(grower, want):
    return apply_operation(grower, want, CHEAP)


def costly_operation(grower, want):
    return apply_operation(grower, want, COSTLY)


def contraction(grower, want):
    """Its operands are arrays, since `contracted` would reach into any others."""
    if want.type not in (FLOAT, DOUBLE) or want.size > 3:
        return None
    text, meaning = grower.random.choice(list(CONTRACTIONS.items()))
    shapes = grower.shuffled(grower.shapes_for(want.shape, 3))
    operands = [grower.leaf(want.type, shape) for shape in shapes]
    node = nodes.operation(meaning, want.type, want.shape, operands)
    return nodes.respelled(text.format(*(x.text for x in operands)), node)


def comparison(grower, want):
    if want.type is not BOOL:
        return None
    first = grower.any_type()
    second = first if grower.chance(0.7) else grower.any_type()
    symbol = grower.random.choice(list(COMPARISONS))
    inner = replace(want, type=first, is_exact=True)
    a, b = grower.trees(inner, [first, second], may_be_scalar=first is second is not BOOL)
    return nodes.comparison(symbol, want.shape, a, b, promote(first, second))


def closeness(grower, want):
    if want.type is not BOOL:
        return None
    inner = replace(want, type=grower.random.choice([FLOAT, DOUBLE]), is_exact=True)
    operands = grower.shuffled(grower.trees(inner, [inner.type] * 2))

    def is_close(a, b):
        return np.isclose(a.astype(np.float64), b.astype(np.float64), 0.25, 0.5)

    node = nodes.mapped("isclose({}, {}, 0.25, 0.5)", BOOL, want.shape, operands, is_close, False)
    return replace(node, reads=3)


def sign_bit(grower, want):
    """That of a NaN is left open."""
    if want.type is not BOOL:
        return None
    child = grower.tree(want.below(type=grower.any_type(FLOATS), is_exact=True))

    def compute(case, x):
        return elementwise(np.signbit, x, is_monotonic=False).flagged(np.isnan(x.low) * UNKNOWN)

    return nodes.Node(f"signbit({child.text})", BOOL, want.shape, [child], compute)


def neighbour(grower, want):
    if want.type not in (FLOAT, DOUBLE):
        return None
    operands = grower.shuffled(grower.trees(replace(want, is_exact=True), [want.type] * 2))
    return nodes.mapped("nextafter({}, {})", want.type, want.shape, operands, np.nextafter, False)


def where(grower, want):
    mask_size = grower.random.randint(0, want.size // 2)
    mask_type = BOOL if grower.chance(0.9) else grower.any_type()
    mask_shape, shape = grower.shuffled(grower.shapes_for(want.shape, 2))
    mask = grower.tree(Want(mask_type, mask_shape, mask_size, want.variables, True))
    inner = replace(want, shape=shape, size=want.size - mask_size)
    sides = grower.trees(inner, grower.types_for(want.type, 2), want.type is not BOOL)
    return nodes.where(want.type, want.shape, mask, *grower.shuffled(sides))


def conversion(grower, want):
    is_exact = want.is_exact or not want.type.is_float
    source = grower.tree(want.below(type=grower.any_type(), is_exact=is_exact))
    return nodes.converted(source, want.type)


def subscripted(grower, want):
    source, subscripts = [], []
    for done, wanted in enumerate(want.shape):
        room = MOST_AXES - len(source) - (len(want.shape) - done)
        if room > 0 and len(source) < 3 and grower.chance(0.12):
            source.append(grower.extent())
            subscripts.append(grower.index_into(source[-1]))
        way = grower.pick([("all", 4), ("same", 1), ("wider", 4), ("newaxis", 8 * (wanted is ONE))])
        if way != "newaxis":
            source.append(Wider(wanted) if way == "wider" else wanted)
        subscripts.append(
            way if way in ("all", "newaxis") else grower.add(Range(source[-1], wanted))
        )
    if not want.shape:
        source.append(grower.extent())
        subscripts.append(grower.index_into(source[-1]))
    size = 0 if grower.is_plain else want.size - grower.chance(0.5)
    child = grower.tree(want.below(shape=tuple(source), size=size))
    return nodes.sliced(child, want.shape, subscripts)


def permutation(grower, want):
    if len(want.shape) < 2 or (grower.is_plain and grower.chance(0.6)):
        return None
    order = grower.shuffled(range(len(want.shape)))
    source = tuple(want.shape[order.index(axis)] for axis in range(len(order)))
    return nodes.permuted(grower.tree(replace(want, shape=source)), order)


def broadcast(grower, want):
    if grower.is_plain:
        return None
    child = grower.tree(want.below(shape=grower.narrower(want.shape)))
    return nodes.broadcast(child, grower.shape_parameter(want.shape))


def reduction(grower, want):
    weights = {"sum": 4, "prod": 0.5, "var": 0.4, "logsumexp": 0.4, "sample_var": 0.2}
    weights |= {name: 0.4 for name in REDUCTIONS if name.startswith(("nan", "count", "reduce"))}
    takes_ranges = not want.is_exact or grower.chance(0.2)
    fitting = [
        (name, weights.get(name, 1), sources)
        for name in REDUCTIONS
        if (sources := [x for x in TYPES if nodes.reduced_type(name, x) is want.type])
        and (not want.type.is_float or name.endswith(("min", "max", "reduce")) or takes_ranges)
        and not (name == "reduce" and want.type is BOOL)
    ]
    name, _, sources = grower.pick((each, each[1]) for each in fitting)
    source = list(want.shape)
    keeps = ONE in source and grower.chance(0.8)
    if keeps:
        axes = [axis for axis, extent in enumerate(source) if extent is ONE]
    else:
        count = min(grower.random.choice([1, 1, 1, 2, 3][: 5 - len(source) // 2]), 8 - len(source))
        rank = len(source) + count
        axes = [rank - 1] if count == 1 and grower.chance(0.4) else None
        axes = axes or sorted(grower.random.sample(range(rank), count))
        for axis in axes:
            source.insert(axis, None)
    if not axes:
        return None
    for axis in axes:
        source[axis] = grower.extent()
    is_exact = want.is_exact or not want.type.is_float or name == "prod"
    inner = want.below(type=grower.any_type(sources), shape=tuple(source), is_exact=is_exact)
    axes = tuple(grower.shuffled(axes))
    return nodes.reduction(name, grower.tree(inner), axes, keeps, grower.chance(0.5))


def table_of_pairs(grower, want):
    """Distances between two sets of rows, which a nest transposes."""
    if want.type not in (FLOAT, DOUBLE) or not 2 <= len(want.shape) < MOST_AXES:
        return None
    *outer, second = want.shape
    shape = (*want.shape, grower.extent())
    a = grower.tree(want.below(shape=(*outer, ONE, shape[-1]), size=want.size - 3))
    b = grower.tree(want.below(shape=(second, shape[-1]), size=0))
    gaps = nodes.operation(SUBTRACT, want.type, shape, grower.shuffled([a, b]))
    squares = nodes.operation(SQUARE, want.type, shape, [gaps])
    return nodes.reduction("sum", squares, (len(want.shape),), keeps=False)


def normalization(grower, want):
    if not want.type.is_float or want.is_exact or not want.shape:
        return None
    name = grower.random.choice(list(NORMALIZATIONS))
    rank = len(want.shape)
    axes = (rank - 1,)
    if not name.endswith("_norm") and grower.chance(0.5):
        axes = tuple(grower.random.sample(range(rank), min(rank, grower.random.choice([1, 1, 2]))))
    return nodes.normalization(name, grower.tree(want.below(size=want.size - 2)), axes)


def gather_sizes(grower, want):
    """Of the source and of the indices. A nest gathers only from memory."""
    if grower.is_plain:
        return 0, grower.random.choice([0, want.size - 1])
    return grower.shares(want.size - 1, 2) if grower.chance(0.4) else (want.size - 1, 0)


def take(grower, want):
    rank = len(want.shape)
    count = min(rank, grower.pick([(0, 1), (1, 6), (2, 3)]))
    if rank - count == MOST_AXES:
        return None
    axis = grower.random.randint(0, rank - count)
    extent = grower.extent()
    sizes = gather_sizes(grower, want)
    shape = (*want.shape[:axis], extent, *want.shape[axis + count :])
    source = grower.tree(replace(want, shape=shape, size=sizes[0]))
    inner = replace(want, shape=want.shape[axis : axis + count], size=sizes[1])
    return nodes.gather("take", want.shape, source, grower.indices(inner, extent), axis)


def take_together(grower, want):
    """With indices for two axes."""
    count = min(len(want.shape), grower.random.choice([1, 1, 2]))
    if len(want.shape) - count + 2 > MOST_AXES:
        return None
    extents = grower.extent(), grower.extent()
    sizes = gather_sizes(grower, want)
    source = grower.tree(replace(want, shape=(*extents, *want.shape[count:]), size=sizes[0]))
    shapes = grower.shuffled(grower.shapes_for(want.shape[:count], 2))
    indices = [
        nodes.indices_for(x, grower.indices(replace(want, shape=shape, size=sizes[1] // 2), x))
        for x, shape in zip(extents, shapes, strict=True)
    ]

    def compute(case, x, rows, columns):
        result = x.moved(lambda y: y[rows.low, columns.low, ...])
        inner = (1,) * (len(x.shape) - 2)
        for each in (rows, columns):
            result = result.flagged(each.moved(lambda y: y.reshape(y.shape + inner)).flags)
        return result

    text = f"take({source.text}, std::tuple{{{indices[0].text}, {indices[1].text}}})"
    return nodes.Node(text, want.type, want.shape, [source, *indices], compute)


def take_along(grower, want):
    if not want.shape:
        return None
    axis = grower.random.randrange(len(want.shape))
    extent = want.shape[axis] if grower.chance(0.3) else grower.extent()
    own, theirs = grower.shuffled(grower.shapes_for(want.shape, 2, keeps_rank=True))
    sizes = gather_sizes(grower, want)
    source = grower.tree(replace(want, shape=with_extent(own, axis, extent), size=sizes[0]))
    inner = replace(want, shape=with_extent(theirs, axis, want.shape[axis]), size=sizes[1])
    return nodes.gather("take_along", want.shape, source, grower.indices(inner, extent), axis)


def with_extent(shape, axis, extent):
    return (*shape[:axis], extent, *shape[axis + 1 :])


def shared(grower, want):
    """A node that the tree reads several times: through `let`, or as copies."""
    if want.size < 2:
        return None
    size = grower.random.randint(1, want.size // 2)
    value = grower.tree(replace(want, shape=grower.related_shape(want.shape), size=size))
    is_let = grower.chance(0.6)
    if is_let and can_count(value.type) and grower.chance(0.5):
        value = counted(grower, value)
    name = nodes.variable(grower.variable_name(), value, is_let)
    inner = replace(want, size=want.size - size, variables=(*want.variables[-1:], name, name))
    body = cheap_operation(grower, inner)
    function = f"[&]([[maybe_unused]] const auto& {name.text}) {{ return {body.text}; }}"
    text = f"let({value.text}, {function})" if is_let else f"{function}({value.text})"
    return nodes.respelled(text, body)


def can_count(type_):
    return type_ is not BOOL and not type_.is_half


def counted(grower, node):
    floors = [-1, -2.5, -9] if node.type.is_float else [0, 1, 2]
    function = Counted(node.type, lambda case: case.random["data"].choice(floors))
    return nodes.counted(grower.add(function), node)


def user_function(grower, want):
    return counted(grower, grower.tree(want.below())) if can_count(want.type) else None


def pack_function(grower, want):
    if want.type is BOOL:
        return None
    operands = grower.trees(replace(want, is_exact=True), [want.type] * 2)
    return nodes.blended(want.shape, *grower.shuffled(operands))


CHEAP_RULES = [
    (cheap_operation, 20),
    (comparison, 20),
    (where, 4),
    (conversion, 3),
    (permutation, 3),
    (broadcast, 1),
]
RULES = [
    (costly_operation, 8),
    (closeness, 1.5),
    (sign_bit, 1),
    (neighbour, 0.3),
    (contraction, 1.5),
    (subscripted, 7),
    (reduction, 12),
    (table_of_pairs, 1),
    (normalization, 2.5),
    (take, 2),
    (take_together, 0.7),
    (take_along, 2),
    (shared, 10),
    (user_function, 5),
    (pack_function, 1),
]
