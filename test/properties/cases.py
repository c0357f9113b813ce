"""One run of a statement: its arguments, what it should do with them, and whether it did."""

import random
from collections import Counter
from dataclasses import dataclass, replace

import nodes
import numpy as np
from extents import draw_sizes
from memory import usual_contents
from values import TAINTED, UNKNOWN, Shapeless, Values, cast

ASPECTS = ("extents", "layout", "overlap", "slices", "data")
# The most elements in any node, and how often. Threads share only the largest.
SIZES = {12: 12, 100: 28, 1000: 28, 8000: 20, 60_000: 9, 300_000: 2.5, 1_500_000: 0.1}


@dataclass(frozen=True)
class Recipe:
    """All that a case follows from. Each aspect has its own seed, so that it can change alone."""

    most_elements: int
    seeds: tuple
    is_rerun: bool = False  # Of the case before, on one thread.

    def with_new(self, source, *aspects):
        pairs = zip(ASPECTS, self.seeds, strict=True)
        return replace(self, seeds=tuple(source.random() if a in aspects else s for a, s in pairs))


def series(source, most_elements):
    """Cases to run in a row. A third one with the same geometry gets a kept plan, and then one that
    differs in a single aspect must not."""
    sizes = {size: weight for size, weight in SIZES.items() if size <= max(most_elements, 12)}
    size = source.choices(list(sizes), list(sizes.values()))[0]
    recipes = [Recipe(size, tuple(source.random() for _ in ASPECTS))]
    if source.random() < 0.15:
        for aspect in ("data", "data", source.choice(["layout", "overlap", "overlap", "slices"])):
            recipes.append(recipes[-1].with_new(source, aspect, "data"))
    elif size > 8000 and source.random() < 0.3:
        recipes.append(replace(recipes[0], is_rerun=True))
    return recipes


@dataclass
class MismatchError(Exception):
    """`place` is the buffer, or None for the result, and the index of a wrong element. After
    a statement has thrown, `others` has one for each further state that memory might be in."""

    reason: str
    place: tuple | None = None
    expected: tuple | None = None
    counter: tuple | None = None
    threw: bool = False
    others: tuple = ()


class Case:
    """Arguments for a statement."""

    def __init__(self, statement, recipe, side, library):
        self.statement, self.recipe, self.side, self.library = statement, recipe, side, library
        self.random = {a: random.Random(s) for a, s in zip(ASPECTS, recipe.seeds, strict=True)}
        self.sizes = draw_sizes(self.random["extents"], statement.shapes, recipe.most_elements)
        self.is_dense = self.random["layout"].random() < (0.8 if statement.is_plain else 0.25)
        self.overlap = self.random["overlap"].choice([0, 0.3, 0.6, 1, *[0, 0] * statement.is_plain])
        self.threads = 1 if recipe.is_rerun else self.random["extents"].choice([1, 2, 2, 3, 4, 7])
        self.arrays = {}
        # Destinations come first, for the other arrays to overlap.
        order = sorted(statement.parameters, key=lambda x: not getattr(x, "is_written", False))
        self.arguments = {parameter: parameter.draw(self) for parameter in order}
        self.buffers = list(dict.fromkeys(each.buffer for each in self.arrays.values()))
        self.fill_buffers()
        self.initial = {buffer: Values(buffer.initial_values()) for buffer in self.buffers}
        self.evaluate()
        self.checks_data = bool(self.errors) or self.random["overlap"].random() < 0.9

    def size_of(self, extent):
        return extent.fixed or self.sizes[extent]

    def fill_buffers(self):
        source = self.random["data"]
        is_coarse = source.random() < 0.5
        has_bad_data = source.random() < 0.25
        for buffer in self.buffers:
            arrays = [array for array, place in self.arrays.items() if place.buffer is buffer]
            buffer.enclose(source, is_tight=arrays[0].is_owned)
            contents = usual_contents(source, buffer.type, is_coarse)
            if domain := next((array.domain for array in arrays if array.domain), None):
                contents = domain(self)
                if not (has_bad_data and source.random() < 0.7):
                    contents.oddities = ()
            buffer.fill(source, contents)

    def evaluate(self):
        """Finds the state of memory after each store, up to one that must throw."""
        self.memory = self.initial
        self.states = [self.initial]
        self.errors = set()
        self.must_throw = False
        self.result = None
        self.stored = []
        lets = {}
        for store in self.statement.stores:
            known = dict(lets)
            values = store.source.evaluate(self, known)
            if store.target:
                placement = self.arguments[store.target]
                values = nodes.stretched(cast(values, store.target.type), placement.shape)
                self.memory = placement.written(self.memory, values)
            elif not isinstance(values, Shapeless):
                values = self.result = cast(values, store.source.type)
            if values.has(TAINTED).any():
                self.must_throw = True
                return
            if values.low.size:
                lets.update({x: known[x] for x in store.source.lets_read(self) if x in known})
            self.stored.append(values)
            self.states.append(self.memory)

    def judge(self, outcome):
        """Raises `MismatchError` unless the outcome obeys the laws."""
        if outcome.error:
            self.judge_error(outcome)
            return
        if self.must_throw:
            raise MismatchError(f"bad data should have thrown {' or '.join(sorted(self.errors))}")
        if self.result is not None:
            type_ = self.statement.stores[0].source.type
            if (outcome.shape, len(outcome.result)) != (
                self.result.shape,
                self.result.low.size * type_.size,
            ):
                raise MismatchError(f"the result should be {type_.name} {self.result.shape}")
            compare(None, type_.from_bytes(outcome.result), self.result.moved(np.ravel))
        self.compare_memory(outcome, self.memory)
        allowed, lets = Counter(), set()
        for store in self.statement.stores:
            store.source.allow_calls(self, allowed, seen=lets)
        for function, most in allowed.items():
            calls = outcome.calls[self.statement.parameters.index(function)]
            if calls > most:
                reason = f"{function.name} was called {calls} times, for {most} elements"
                raise MismatchError(reason, counter=(function, most))

    def judge_error(self, outcome):
        if outcome.error not in self.errors:
            raise MismatchError(f"it threw {outcome.error}: {outcome.message}")
        # The stores of a `fuse` before the one that throws may be done.
        mismatches = []
        for state in self.states[: len(self.statement.stores)]:
            try:
                self.compare_memory(outcome, state)
            except MismatchError as mismatch:
                mismatches.append(mismatch)
            else:
                return
        first, *others = mismatches
        raise replace(first, reason=f"it threw, and {first.reason}", threw=True, others=(*others,))

    def judge_rerun(self, outcome, earlier):
        """A sum may take any order, but the same one on any number of threads. BLAS need not."""
        if outcome.error or earlier.error or self.statement.rounds_by_threads:
            return
        if self.result is not None:
            read = self.statement.stores[0].source.type.from_bytes
            compare(None, read(outcome.result), Values(read(earlier.result)))
        pairs = zip(self.buffers, earlier.buffers, strict=True)
        self.compare_memory(outcome, {b: Values(b.type.from_bytes(data)) for b, data in pairs})

    def compare_memory(self, outcome, state):
        for buffer, data in zip(self.buffers, outcome.buffers, strict=True):
            compare(buffer, buffer.type.from_bytes(data), state[buffer])

    def tally(self, outcome):
        """What the case covered."""
        counts = Counter(cases=1, threw=bool(outcome.error))
        for values in [] if outcome.error else self.stored:
            is_unknown = values.has(UNKNOWN)
            counts["elements"] += values.low.size
            counts["unknown"] += int(is_unknown.sum())
            counts["ranges"] += int((values.is_range() & ~is_unknown).sum())
        if counts["elements"]:
            counts.update(storing_cases=1, case_shares=counts["unknown"] / counts["elements"])
        written = [p for array, p in self.arrays.items() if array.is_written]
        counts["overlapping"] = int(any(len(place.buffer.arrays) > 1 for place in written))
        if outcome.route.startswith("route"):
            counts[outcome.route] = 1
        counts["empty"] = int(0 in self.sizes.values())
        return counts


def compare(buffer, actual, expected):
    is_right = expected.admits(actual)
    if not is_right.all():
        index = int(np.argmin(is_right))
        low, high = expected.low[index].item(), expected.high[index].item()
        wanted = repr(low) if repr(low) == repr(high) else f"{low!r} to {high!r}"
        count = is_right.size - np.count_nonzero(is_right)
        reason = f"element {index} is {actual[index].item()!r}, not {wanted}; {count} are wrong"
        raise MismatchError(reason, (buffer, index), (low, high))
