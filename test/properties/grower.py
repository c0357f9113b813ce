"""Grows a random tree from the top down, by weighted rules, and collects its parameters."""

from dataclasses import dataclass, replace

import elements as types
import nodes
import numpy as np
from elements import BOOL, DOUBLE, FLOAT, INT32, INT64, TYPES, promote
from extents import ONE, Extent, Fixed, Stretched, Wider
from memory import Contents
from parameters import Array, Length, Range, Scalar, Shape

MOST_AXES = 8


@dataclass(frozen=True)
class Want:
    """What a rule is asked for."""

    type: types.Type
    shape: tuple
    size: int  # About how many operations.
    variables: tuple = ()
    is_exact: bool = False  # Whether a range of right values would be of no use.

    def below(self, **changes):
        return replace(self, **{"size": self.size - 1, **changes})


def is_whole_in(node, want):
    """Whether a variable has each extent of the wanted shape, so that it need not be stretched."""
    return all(x is ONE or want.shape.count(x) <= node.shape.count(x) for x in want.shape)


class Grower:
    """The choices for one statement, and the parameters that they lead to."""

    def __init__(self, random, cheap_rules, other_rules, is_plain):
        self.random = random
        self.parameters = []
        self.extents = []
        self.variable_count = 0
        # A plain statement keeps to what a nest can run, and so has few slices.
        self.is_plain = is_plain
        # Small static shapes have no loop at all.
        self.is_small = self.chance(0.08)
        shares = [0, 0.3, 0.6] if is_plain else [0, 0, 0.2, 0.5]
        self.static_share = 1 if self.is_small else random.choice(shares)
        self.rules = cheap_rules if self.is_small else [*cheap_rules, *other_rules]

    def chance(self, probability):
        return self.random.random() < probability

    def pick(self, weighted):
        choices, weights = zip(*weighted, strict=True)
        return self.random.choices(choices, weights)[0]

    def add(self, parameter):
        parameter.name = f"{parameter.letter}{len(self.parameters)}"
        self.parameters.append(parameter)
        return parameter

    def any_type(self, among=TYPES):
        weights = {FLOAT: 14, DOUBLE: 4, INT32: 2.5, INT64: 2.5, BOOL: 1.5, types.UINT8: 1.5}
        return self.pick((each, weights.get(each, 1)) for each in among)

    def extent(self):
        if self.extents and self.chance(0.2):
            return self.random.choice(self.extents)
        if self.is_small:
            return Fixed(self.random.randint(2, 5))
        sizes = [2, 3, 3, 4, 5, 8, 17, *[2, 3, 6, 7, 9] * self.is_plain]
        is_fixed = self.chance(self.static_share) and sum(bool(x.fixed) for x in self.extents) < 3
        self.extents.append(Fixed(self.random.choice(sizes)) if is_fixed else Extent())
        return self.extents[-1]

    def shape(self):
        weights = [3, 15, 42, 27, 8, 2, 1, 1, 1][: 4 if self.is_small else None]
        rank = self.pick(enumerate(weights))
        return tuple(ONE if self.chance(0.06) else self.extent() for _ in range(rank))

    def static(self, shape):
        """Template arguments for a shape. A fixed extent need not show in each type."""
        return [
            x.fixed if x.fixed and (self.is_small or self.chance(0.8)) else "dyn" for x in shape
        ]

    def narrower(self, shape, keeps_rank=False):
        """A shape that broadcasts to `shape`."""
        if not shape or self.chance(0.45):
            return shape
        if not keeps_rank and self.chance(0.5):
            shape = shape[self.random.randint(1, len(shape)) :]
        ways = [(lambda x: x, 5), (lambda x: ONE, 3), (Stretched, 0 if self.is_small else 2)]
        return tuple(x if x is ONE else self.pick(ways)(x) for x in shape)

    def shapes_for(self, shape, count, keeps_rank=False):
        """Shapes that broadcast together to `shape`, of which none need be all of it."""
        shapes = [list(shape), *(self.narrower(shape, keeps_rank) for _ in range(count - 1))]
        for back in range(1, len(shapes[-1]) + 1 if count > 1 else 0):
            if shapes[-1][-back] is shape[-back] and self.chance(0.15):
                shapes[0][-back] = ONE
        return [tuple(each) for each in shapes]

    def shares(self, size, count):
        sizes = [0] * count
        favourite = self.random.randrange(count)
        for _ in range(size):
            sizes[favourite if self.chance(0.3) else self.random.randrange(count)] += 1
        return sizes

    def shape_parameter(self, shape):
        return self.add(Shape(shape, self.static(shape)))

    def array(self, type_, shape, **options):
        options.setdefault("is_owned", not options.get("is_written") and self.chance(0.2))
        return self.add(Array(type_, shape, self.static(shape), **options))

    def leaf(self, type_, shape, domain=None):
        return nodes.stored(self.array(type_, shape, domain=domain))

    def number(self, type_, *choices):
        return nodes.constant(self.add(Scalar(type_, lambda c: c.random["data"].choice(choices))))

    def scalar_for(self, type_):
        """A C++ scalar that leaves the type of a tensor as it is."""
        if type_.is_float:
            return self.number(self.random.choice([FLOAT, DOUBLE]), 0, 1, 2, -1.5, 0.5, 0.1, 3)
        return self.number(INT32, 0, 1, 2, 3, 7, 100, *[-1, -5] * (type_.lanes.kind == "i"))

    def length(self, extent):
        return self.add(Length(extent))

    def index_into(self, extent):
        def choose(case):
            return case.random["slices"].randrange(-case.size_of(extent), case.size_of(extent))

        extent.never_empty()
        return self.add(Scalar(INT64, choose))

    def variable_name(self):
        self.variable_count += 1
        return f"v{self.variable_count}"

    def tree(self, want):
        if want.size <= 0:
            return self.terminal(want)
        node = self.tree_by(self.rules, want)
        assert (node.type, node.shape) == (want.type, want.shape), node.text
        return node

    def tree_by(self, rules, want):
        while True:
            if node := self.pick(rules)(self, want):
                return node

    def terminal(self, want):
        variables = [x for x in want.variables if not self.is_plain or is_whole_in(x, want)]
        if variables and self.chance(0.7):
            return self.adapted(self.random.choice(variables), want)
        is_roomy = want.type in (INT32, INT64, FLOAT, DOUBLE) and len(want.shape) == 1
        if is_roomy and not self.is_small and self.chance(0.15):
            return nodes.sequence(want.type, want.shape[0], self.length(want.shape[0]))
        return self.leaf(want.type, want.shape)

    def trees(self, want, operand_types, may_be_scalar=False):
        """Operands that broadcast together to the wanted shape, in a random order."""
        count = len(operand_types)
        parts = zip(
            operand_types,
            self.shapes_for(want.shape, count),
            self.shares(want.size - 1, count),
            strict=True,
        )
        operands = []
        for type_, shape, size in parts:
            is_spare = operands and operands[0].shape == want.shape and size == 0
            if may_be_scalar and is_spare and operands[0].type is want.type and self.chance(0.3):
                operands.append(self.scalar_for(want.type))
            else:
                operands.append(self.tree(replace(want, type=type_, shape=shape, size=size)))
        return operands

    def types_for(self, type_, count):
        """Operand types that promote to `type_`."""
        if count == 1 or self.chance(0.75):
            return [type_] * count
        pairs = [(a, b) for a in TYPES for b in TYPES if promote(a, b) is type_]
        return [*self.random.choice(pairs), *[type_] * (count - 2)]

    def shuffled(self, items):
        return self.random.sample(items, len(items))

    def adapted(self, node, want):
        """A variable in the wanted form: its axes are matched by extent, in any order and through
        slices, and those left over are reduced or indexed."""
        sources = {}
        for axis in self.shuffled(range(len(want.shape))):
            fits = [
                own
                for own, extent in enumerate(node.shape)
                if extent.covers(want.shape[axis]) and own not in sources.values()
            ]
            if fits and want.shape[axis] is not ONE:
                sources[axis] = self.random.choice(fits)
        kept = [sources[axis] for axis in sorted(sources)]
        spare = [own for own in range(len(node.shape)) if own not in kept]
        if spare and not self.is_small and (self.is_plain or self.chance(0.7)):
            has_sum = node.type.is_float and not want.is_exact
            name = self.random.choice(["max", "min", *["sum", "sum", "mean"] * has_sum])
            node = nodes.reduction(name, node, tuple(spare), keeps=False)
            kept, spare = [sorted(kept).index(own) for own in kept], []
        node = nodes.permuted(node, [*spare, *kept])
        subscripts = [self.index_into(extent) for extent in node.shape[: len(spare)]]
        own_extents = iter(node.shape[len(spare) :])
        for axis, wanted in enumerate(want.shape):
            own = next(own_extents) if axis in sources else None
            is_whole = own is wanted and (self.is_plain or self.chance(0.9))
            subscripts.append(
                "newaxis" if own is None else "all" if is_whole else self.add(Range(own, wanted))
            )
        shape = tuple(x if axis in sources else ONE for axis, x in enumerate(want.shape))
        node = nodes.sliced(node, shape, subscripts)
        if shape != want.shape:
            node = nodes.broadcast(node, self.shape_parameter(want.shape))
        return node if node.type is want.type else nodes.converted(node, want.type)

    def related_shape(self, shape):
        """One from which `adapted` can get `shape` in several ways."""
        if self.chance(0.5):
            return shape
        extents = (
            list(shape)
            if self.is_plain
            else [Wider(x) if self.chance(0.3) else x for x in shape if self.chance(0.85)]
        )
        if len(extents) < MOST_AXES and self.chance(0.3):
            extents.insert(self.random.randint(0, len(extents)), self.extent())
        return tuple(self.shuffled(extents) if self.chance(0.3) else extents)

    def indices(self, want, extent, may_be_negative=True):
        """For an axis of that `extent`: stored, and then at times out of range, or computed."""
        want = replace(want, type=self.any_type(types.INTEGERS), is_exact=True)
        extent.never_empty()
        if want.size > 0 and len(want.shape) < MOST_AXES and self.chance(0.4):
            scores = self.tree(want.below(type=self.any_type(), shape=(*want.shape, extent)))
            return nodes.reduction("argmax", scores, (len(want.shape),), keeps=False)
        if want.size > 0:
            operands = [self.tree(want.below(type=INT64)), nodes.constant(self.length(extent))]
            if not may_be_negative:
                return nodes.mapped("floor_mod({}, {})", INT64, want.shape, operands, np.mod, False)
            return nodes.mapped("({} % {})", INT64, want.shape, operands, np.fmod, False)

        def domain(case):
            limits, size = np.iinfo(want.type.lanes), case.size_of(extent)
            least = -size * may_be_negative
            first = max(least, limits.min)
            bad = [n for n in (size, least - 1, limits.max) if limits.min <= n <= limits.max]
            return Contents(first, min(size, limits.max + 1) - first, 1, tuple(bad))

        return self.leaf(want.type, want.shape, domain)
