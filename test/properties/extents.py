"""The extents of a statement as symbols, and their sizes in one case.

A shape is a tuple of `Extent`s. Two axes with the same one are equally long in every case.
"""

import math

# Around the lengths of packs, steps, strips and tiles.
EDGES = [n + d for n in (4, 8, 16, 32, 64, 128, 256, 512, 1024, 4096, 65536) for d in (-1, 0, 1)]
STRIP = 256


class MisfitError(Exception):
    """A rule has asked more of an extent than it can promise, so the tree is given up."""


class Extent:
    """One that each case chooses freely."""

    fixed = None
    parents = ()
    least = 0

    def draw(self, random, most):
        """What the case keeps for it."""
        choice = random.random()
        if choice < 0.02 and not self.least:
            return 0
        if choice < 0.25:
            return random.randint(1, 4)
        if choice < 0.6:
            return random.choice([n for n in EDGES if n <= most] or [2])
        return int(math.exp(random.uniform(0.7, math.log(most + 2))))

    def size(self, drawn):
        return max(drawn[self], self.least)

    def free_roots(self):
        """The extents that a case chooses, and from which this one follows."""
        if self.fixed:
            return []
        return [x for each in self.parents for x in each.free_roots()] if self.parents else [self]

    def at_least(self, size):
        self.least = max(self.least, size)

    def never_empty(self):
        self.at_least(1)
        return self

    def covers(self, other):
        """Whether a range of this axis can always be as long as `other`."""
        return self is other


class Fixed(Extent):
    """One that types may hold."""

    def __init__(self, size):
        self.fixed = size

    def draw(self, random, most):
        return self.fixed

    def at_least(self, size):
        if size > self.fixed:
            raise MisfitError


class Derived(Extent):
    """`function` of the sizes of its parents. It is no less than the first, unless one is 0."""

    def __init__(self, function, *parents):
        self.function, self.parents = function, parents

    def draw(self, random, most):
        return random.random()

    def size(self, drawn):
        return self.function(drawn[self], *(x.size(drawn) for x in self.parents))

    def at_least(self, size):
        for each in self.parents:
            each.at_least(size if each is self.parents[0] else min(size, 1))


class Stretched(Extent):
    """Its parent in some cases and 1 in the others, which no type shows."""

    def __init__(self, parent):
        self.parents = (parent,)

    def draw(self, random, most):
        return random.random() < 0.5

    def size(self, drawn):
        return 1 if drawn[self] and self.least <= 1 else self.parents[0].size(drawn)

    def at_least(self, size):
        super().at_least(size)
        self.parents[0].at_least(size)


class Wider(Extent):
    """One that leaves room for its parent as a slice, often with a step."""

    def __init__(self, parent):
        self.parents = (parent,)

    def draw(self, random, most):
        return random.choice([1, 1, 1, 2, 3]), random.choice([0, 1, 1, 2, 5, 67])

    def size(self, drawn):
        step, extra = drawn[self]
        size = self.parents[0].size(drawn)
        return max(size - 1, 0) * step + 1 + min(extra, size + 1)

    def at_least(self, size):
        self.parents[0].at_least(size)

    def covers(self, other):
        return self is other or self.parents[0].covers(other)


ONE = Fixed(1)


def fixed(size):
    return ONE if size == 1 else Fixed(size)


class Part(Extent):
    """One of two whose sum is their parent, or else whose product is. The first chooses."""

    def __init__(self, whole, is_factor, first=None):
        self.whole, self.is_factor, self.is_first = whole, is_factor, first is None
        self.parents = (first or whole,)
        self.other = first or Part(whole, is_factor, self)

    def draw(self, random, most):
        return random.choice(["few", "most", "any"]), random.random()

    def size(self, drawn):
        first, second = (self, self.other) if self.is_first else (self.other, self)
        whole, (way, share) = self.whole.size(drawn), drawn[first]
        if self.is_factor:
            pairs = factor_pairs(whole, first.least, second.least)
            return pairs[int(share * len(pairs))][not self.is_first]
        few = int(share * 4)
        size = {"few": few, "most": whole - few, "any": round(share * whole)}[way]
        size = min(max(size, first.least), whole - second.least)
        return size if self.is_first else whole - size

    def at_least(self, size):
        super().at_least(size)
        sizes = self.least, self.other.least
        if self.is_factor and min(sizes) > 1:
            raise MisfitError
        self.whole.at_least(max(sizes) if self.is_factor else sum(sizes))


def factor_pairs(product, least=0, other_least=0):
    if product == 0:
        return [(0, 0), (0, 2), (3, 0)]
    small = [n for n in range(1, math.isqrt(product) + 1) if product % n == 0]
    pairs = [*((n, product // n) for n in small), *((product // n, n) for n in small)]
    return [(a, b) for a, b in pairs if a >= least and b >= other_least]


def split(random, whole, is_factor=False):
    """Two extents with the sum, or else the product, `whole`."""
    if whole.fixed and is_factor:
        return tuple(map(fixed, random.choice(factor_pairs(whole.fixed))))
    if (whole.fixed or 0) > 1 and random.random() < 0.7:
        first = random.randrange(1, whole.fixed)
        return fixed(first), fixed(whole.fixed - first)
    first = Part(whole, is_factor)
    return first, first.other


def end_just_past_strip(random, shape, drawn):
    """Shortens an extent, if one can, so that `shape` has a few elements more than whole strips.
    Dense axes merge into one row, whose length `EDGES` alone seldom puts there."""
    roots = [root for x in shape for root in x.free_roots()]
    if not roots:
        return
    root = max(roots, key=drawn.get)
    before, few = drawn[root], random.choice([3, 7, 15])
    for shorter in range(before, max(before - STRIP, 0), -1):
        drawn[root] = shorter
        size = math.prod(extent.size(drawn) for extent in shape)
        if size <= STRIP:
            break
        if 0 < size % STRIP <= few:
            return
    drawn[root] = before


def draw_sizes(random, shapes, most):
    """A size for each extent in `shapes`, so that none has much more than `most` elements. The
    first shape is one that the statement stores."""
    drawn = {}

    def draw(extents):
        for extent in extents:
            if extent not in drawn:
                drawn[extent] = extent.draw(random, most)
                draw(extent.parents)

    for shape in shapes:
        draw(shape)
    for shape in shapes:
        while (size := math.prod(max(extent.size(drawn), 1) for extent in shape)) > most:
            roots = [root for x in shape for root in x.free_roots() if drawn[root] > 1]
            if not roots:
                break
            root = random.choice(roots)
            factor = max(most / size, random.uniform(0.05, 0.9))
            drawn[root] = max(int(drawn[root] * factor), 1)
    if random.random() < 0.5:
        end_just_past_strip(random, shapes[0], drawn)
    return {extent: extent.size(drawn) for extent in drawn}
