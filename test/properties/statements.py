"""Random statements: what is done with a tree."""

import math
import random
from dataclasses import dataclass, field, replace

import checked_trees
import distributions
import nodes
import numpy as np
import ordering
import products
import rearranging
import scans
import selection
import truncations
from elements import BOOL, INT64
from extents import MisfitError
from grower import MOST_AXES, Grower, Want
from meanings import ADD, MULTIPLY, SUBTRACT, XOR
from parameters import Array, listed
from scatters import SCATTERS, added_at, replaced_at
from trees import CHEAP_RULES, RULES, reduction, subscripted, user_function, with_extent
from values import Values, cast

PARTS_RULES = [*rearranging.RULES, *scans.RULES, *ordering.RULES, *products.RULES]
PARTS_RULES += truncations.RULES
# More of what the cutting of a statement has to respect.
PARTS_RULES += [(user_function, 10), (subscripted, 5), (reduction, 6)]


@dataclass
class Store:
    """`source` is what all of `target` then holds. Without a target, it is what is returned."""

    target: Array | None
    source: nodes.Node


@dataclass
class Statement:
    """The body of a C++ function, whose executor is `on`."""

    name: str
    parameters: list
    lines: list
    stores: list = field(default_factory=list)
    is_plain: bool = False

    def __post_init__(self):
        every_node = [node for store in self.stores for node in store.source.walk()]
        shapes = [each.shape for each in (*every_node, *self.parameters) if hasattr(each, "shape")]
        self.shapes = list(dict.fromkeys(shapes))
        self.rounds_by_threads = any(node.rounds_by_threads for node in every_node)
        self.singles = list(dict.fromkeys(node.single for node in every_node if node.single))


def runs_in_parts(seed):
    """Whether its statement has a join or a pass, and so runs as several."""
    return seed % 3 == 2


class Writer:
    """Builds trees in statements of their own, so that their temporaries are gone when they run."""

    def __init__(self, seed, attempt):
        is_plain = seed % 2 == 1
        others = checked_trees.PLAIN_RULES if is_plain else checked_trees.RULES
        rules = [*RULES, *others, *distributions.RULES]
        parts = PARTS_RULES if runs_in_parts(seed) else []
        source = random.Random(seed + (attempt << 32))
        self.grower = Grower(source, [*CHEAP_RULES, *parts], rules, is_plain)
        self.lines = []
        size = self.grower.pick([(1, 1), (2, 2), (3, 4), (4, 5), (5, 5), (6, 3), (8, 1.5)])
        self.want = Want(self.grower.any_type(), self.grower.shape(), size)

    def named(self, node, is_let=False):
        name = self.grower.variable_name()
        text = f"let({node.text}, [](const auto& v) {{ return v; }})" if is_let else node.text
        self.lines.append(f"[[maybe_unused]] const auto {name} = {text};")
        return nodes.variable(name, node, is_let)

    def note_route(self, text):
        self.lines.append(f"description = explain({text}, on).description;")

    def target(self, want):
        type_ = want.type if self.grower.chance(0.8) else self.grower.any_type()
        return self.grower.array(type_, want.shape, is_written=True)

    def source(self, want, target):
        """A tree that broadcasts to the target, and that may name it."""
        grower = self.grower
        if grower.chance(0.3):
            want = replace(want, variables=(*want.variables, nodes.stored(target)))
        shape = grower.narrower(want.shape) if grower.chance(0.25) else want.shape
        is_exact = want.is_exact or not target.type.is_float
        return self.named(grower.tree(replace(want, shape=shape, is_exact=is_exact)))

    def combined(self, array, source):
        """An operation, and its node for `array` and a `source` of the same type."""
        choices = [XOR] if array.type is BOOL else [ADD, ADD, SUBTRACT, MULTIPLY]
        what, operands = self.grower.random.choice(choices), [nodes.stored(array), source]
        return what, nodes.operation(what, array.type, array.shape, operands)

    def masked(self, want, target, values):
        """The text of a masked target, and the store."""
        grower = self.grower
        shape, size = grower.narrower(want.shape), grower.random.randrange(2)
        old = nodes.stored(target)
        mask = self.named(grower.tree(Want(BOOL, shape, size, (old,) * size, True)))
        choice = nodes.where(target.type, want.shape, mask, nodes.converted(values, old.type), old)
        return f"masked({target.name}, {mask.text})", Store(target, choice)

    def evaluation(self):
        tree = self.named(self.grower.tree(self.want))
        self.note_route(tree.text)
        self.lines.append(f"return eval({tree.text}, on);")
        return [Store(None, tree)]

    def assignment(self):
        target = self.target(self.want)
        source = self.source(self.want, target)
        text, store = target.name, Store(target, source)
        if self.grower.chance(0.25):
            text, store = self.masked(self.want, target, source)
        self.note_route(f"store({text}, {source.text})")
        self.lines.append(f"assign({text}, {source.text}, on);")
        return [store]

    def update(self):
        want, grower = self.want, self.grower
        target = grower.array(want.type, want.shape, is_written=True)
        source = self.source(want, target)
        what, values = self.combined(target, source)
        text, store = target.name, Store(target, values)
        if grower.chance(0.2):
            text, store = self.masked(want, target, values)
        self.lines.append(f"{text} {what.text.split()[1]}= {source.text};")
        return [store]

    def replacement(self):
        """`t = f(t)`, which keeps the buffer or not as the shapes happen to agree."""
        want, grower = self.want, self.grower
        shape = tuple(grower.extent() if grower.chance(0.1) else x for x in want.shape)
        tensor = Array(want.type, shape, ["dyn"] * len(shape), is_written=True, is_owned=True)
        old = nodes.stored(grower.add(tensor))
        tree = self.named(grower.tree(replace(want, variables=(old,))))
        self.lines += [f"{tensor.name} = {tree.text};", f"return {tensor.name};"]
        return [Store(None, tree)]

    def fused_store(self, want, target, is_update, following):
        """Its text and the store. It also reads `following`, unless that is None or the target."""
        source = self.source(replace(want, type=target.type) if is_update else want, target)
        if is_update:
            source = self.named(self.combined(target, source)[1])
        if following not in (None, target):
            source = source if source.type is want.type else nodes.converted(source, want.type)
            source = self.named(self.combined(following, source)[1])
        text, store = target.name, Store(target, source)
        if self.grower.chance(0.1):
            text, store = self.masked(want, target, source)
        return f"store({text}, {source.text})", store

    def following_target(self, want, target):
        """The next store's. As in a solver's step, it is often what this one reads or writes."""
        way = self.grower.pick([("any", 4), ("read", 4), ("written", 2.5)])
        if way == "read":
            return self.grower.array(want.type, want.shape, is_written=True)
        return target if way == "written" else None

    def fusion(self):
        grower = self.grower
        count = grower.random.choice([2, 2, 3])
        want = replace(self.want, size=(self.want.size + 1) // 2)
        if grower.chance(0.4):
            want = replace(want, variables=(self.named(grower.tree(want), grower.chance(0.7)),))
        texts, stores, following = [], [], None
        for index in range(count):
            is_last = index == count - 1
            own = replace(want, size=grower.random.randint(0, want.size), is_exact=not is_last)
            if following:
                own = replace(own, shape=following.shape)
            elif grower.chance(0.2):
                own = replace(own, shape=grower.related_shape(own.shape), type=grower.any_type())
            target = following or self.target(own)
            following = None if is_last else self.following_target(own, target)
            is_update = grower.chance(0.9 if stores and stores[-1].target is target else 0.1)
            text, store = self.fused_store(own, target, is_update, following)
            texts.append(text)
            stores.append(store)
            if grower.chance(0.5):
                want = replace(want, variables=(*want.variables, nodes.stored(target)))
        self.note_route(listed(texts))
        self.lines.append(f"fuse(on, {listed(texts)});")
        return stores

    def selection(self):
        node = self.grower.tree_by(selection.RULES, self.want)
        self.lines.append(f"return {node.text};")
        return [Store(None, node)]

    def scatter(self, name="put", combine=replaced_at):
        """To the elements that `take_along` reads."""
        want, grower = self.want, self.grower
        if not want.shape:
            return self.assignment()
        axis = grower.random.randrange(len(want.shape))
        extent = grower.extent()
        target = self.target(replace(want, shape=with_extent(want.shape, axis, extent)))
        shape = with_extent(grower.narrower(want.shape, keeps_rank=True), axis, want.shape[axis])
        indices = grower.indices(replace(want, shape=shape, size=want.size // 4), extent)
        return self.scattered(name, "take_along", combine, target, indices, axis)

    def combining_scatter(self):
        """The same, or to the slices that `take` reads."""
        want, grower = self.want, self.grower
        name, combine = grower.pick(zip(SCATTERS.items(), [2, 1, 1], strict=True))
        count = min(len(want.shape), grower.pick([(0, 1), (1, 6), (2, 3)]))
        if grower.chance(0.5) or len(want.shape) - count == MOST_AXES:
            return self.scatter(name, combine)
        axis = grower.random.randint(0, len(want.shape) - count)
        extent = grower.extent()
        shape = (*want.shape[:axis], extent, *want.shape[axis + count :])
        target = self.target(replace(want, shape=shape))
        inner = replace(want, shape=want.shape[axis : axis + count], size=want.size // 4)
        return self.scattered(name, "take", combine, target, grower.indices(inner, extent), axis)

    def scattered(self, name, gather, combine, target, indices, axis):
        is_sum = combine is added_at
        if is_sum and target.type is BOOL:
            raise MisfitError
        indices, source = self.named(indices), self.source(self.want.below(), target)
        operands = listed([target.name, indices.text, source.text, f"axis<{axis}>", "on"])
        self.lines.append(f"{name}{gather.removeprefix('take')}({operands});")

        def numbers(case):
            return Values(np.arange(math.prod(own := case.arguments[target].shape)).reshape(own))

        def compute(case, old, places, new):
            new = nodes.in_lanes(new, target.type) if is_sum else cast(new, target.type)
            return combine(old, places, new)

        counter = nodes.Node("", INT64, target.shape, [], numbers)
        places = nodes.gather(gather, self.want.shape, counter, indices, axis)
        children = [nodes.stored(target), places, source]
        node = nodes.Node("", target.type, self.want.shape, children, compute)
        node.is_part = combine is not replaced_at
        return [Store(target, node)]


KINDS = [
    (Writer.evaluation, 18),
    (Writer.assignment, 40),
    (Writer.update, 11),
    (Writer.replacement, 5),
    (Writer.fusion, 22),
    (Writer.scatter, 4),
]
# These have a pass whatever their trees are.
KINDS_IN_PARTS = [*KINDS, (Writer.combining_scatter, 7), (Writer.selection, 7)]


def random_statement(seed, attempt=0):
    writer = Writer(seed, attempt)
    try:
        stores = writer.grower.pick(KINDS_IN_PARTS if runs_in_parts(seed) else KINDS)(writer)
    except MisfitError:
        return random_statement(seed, attempt + 1)
    if any(store.source.has_parts() for store in stores) != runs_in_parts(seed):
        return random_statement(seed, attempt + 1)
    return Statement(
        f"tree_{seed}", writer.grower.parameters, writer.lines, stores, writer.grower.is_plain
    )
