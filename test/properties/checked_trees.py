"""Rules for samplers and quantized tensors, whose parameters may hold bad data."""

import math
from dataclasses import replace

import nodes
import numpy as np
from elements import BOOL, DOUBLE, FLOAT, INT8, INT16, INT32, INT64, UINT8
from extents import ONE, Wider
from meanings import Quantized, checked, checked_scale, checked_zero
from memory import Contents
from nodes import CHECKED_READS, Node, Single
from parameters import Generator, Scalar
from values import Values, cast, elementwise, extreme, fold, maximum

CODES = [UINT8, INT8, INT32]


def valid(node, is_valid, stand_in):
    """A parameter for which bad data is a `ValueError`."""

    def compute(case, x):
        return checked(case, "ValueError", x, is_valid, stand_in)

    return Node(node.text, node.type, node.shape, [node], compute)


def fraction(grower, want, bad):
    """Numbers in [0, 1]: a scalar, stored ones of which some may be `bad`, or computed ones."""
    shape = grower.narrower(want.shape)
    if want.size > 1:
        inner = grower.tree(want.below(shape=shape, size=want.size - 2, is_exact=True))
        return nodes.mapped(
            "(1 / (1 + abs({})))", want.type, shape, [inner], lambda x: 1 / (1 + np.abs(x))
        )
    if grower.chance(0.4):
        return grower.number(want.type, 0, 0.1, 0.5, 0.9, 1)
    return grower.leaf(want.type, shape, lambda case: Contents(0, 65, 1 / 64, bad))


def sample(grower, want, text, single, parameters=()):
    generator = grower.add(Generator())
    return nodes.draw(text, single, generator, grower.shape_parameter(want.shape), parameters)


def standard_sampler(grower, want):
    if not want.type.is_float or want.size > 2:
        return None
    name = grower.pick([("uniform", 6), ("normal", 2), ("exponential", 1), ("gumbel", 0.5)])
    call = f"{name}<{want.type.name}>"
    return sample(grower, want, call + "({}, {})", Single(call + "(g0, s0)", want.type))


def normal(grower, want):
    if want.type is not FLOAT:
        return None
    mean = grower.tree(want.below(shape=grower.narrower(want.shape), size=0, is_exact=True))
    stddev = valid(fraction(grower, want, (-0.5, math.nan)), lambda x: x >= 0, 1)
    single = Single("normal<float>(g0, {}, {}, s0)", FLOAT, (FLOAT, FLOAT))
    return sample(grower, want, "normal<float>({}, {}, {}, {})", single, [mean, stddev])


def bernoulli(grower, want):
    p = fraction(grower, replace(want, type=FLOAT), (-0.5, 1.5, math.nan))
    single = Single("bernoulli(g0, {}, s0)", BOOL, (FLOAT,))
    text = f"bernoulli<{want.type.name}>({{}}, {{}}, {{}})"
    truths = sample(grower, want, text, single, [valid(p, lambda x: (x >= 0) & (x <= 1), 0)])
    return nodes.respelled(truths.text, nodes.converted(truths, want.type))


def randint(grower, want):
    if not want.type.is_integer or want.size > 2:
        return None
    bounds = [grower.number(INT32, 0, 1, 5), grower.number(INT32, 6, 7, 127)]
    single = Single("randint(g0, {}, {}, s0)", INT64, (INT64, INT64))
    text = f"randint<{want.type.name}>({{}}, {{}}, {{}}, {{}})"
    numbers = sample(grower, want, text, single, bounds)
    return nodes.respelled(numbers.text, nodes.converted(numbers, want.type))


def gamma_or_beta(grower, want):
    if want.type is not FLOAT:
        return None
    name, count = grower.pick([(("gamma", 1), 2), (("beta", 2), 1)])

    def concentration():
        source = fraction(grower, replace(want, size=want.size // count), (-0.5, math.nan))
        scaled = nodes.mapped(
            "({} * 2 + 0.125F)", FLOAT, source.shape, [source], lambda x: x * 2 + np.float32(0.125)
        )
        return valid(scaled, lambda x: x > 0, 1)

    slots = "{}, " * count
    single = Single(f"{name}(g0, {slots}s0)", FLOAT, (FLOAT,) * count)
    parameters = [concentration() for _ in range(count)]
    return sample(grower, want, f"{name}({{}}, {slots}{{}})", single, parameters)


def counts(grower, want):
    if want.type not in (INT32, INT64, FLOAT, DOUBLE):
        return None
    source = fraction(grower, replace(want, type=FLOAT), (-0.5, math.nan))
    p = valid(source, lambda x: x >= 0, 0)
    name, slots = grower.pick([(("poisson", "{} * 40"), 1), (("binomial", "90, {}"), 1)])
    single = Single(f"{name}(g0, {slots}, s0)", INT64, (FLOAT,))
    numbers = sample(grower, want, f"{name}<{want.type.name}>({{}}, {slots}, {{}})", single, [p])
    return nodes.respelled(numbers.text, nodes.converted(numbers, want.type))


def multinomial(grower, want):
    if want.type is not INT64 or not want.shape:
        return None
    *batch, draws = want.shape
    replaces = grower.chance(0.7)
    shape = (*batch, grower.extent().never_empty() if replaces else Wider(draws))
    if want.size > 2:
        inner = grower.tree(want.below(type=FLOAT, shape=shape, size=want.size - 3, is_exact=True))
        weights = nodes.mapped("abs({})", FLOAT, shape, [inner], np.abs)
    else:
        weights = grower.leaf(FLOAT, shape, lambda _: Contents(1, 99, 0.25, (0, -1, math.inf)))
    mode = "with_replacement" if replaces else "without_replacement"
    single = Single(f"multinomial(g0, {{}}, s0[0], {mode})", INT64, (FLOAT,), 2)
    generator, count = grower.add(Generator()), grower.length(draws)

    def compute(case, x):
        x, n = x.pinned(), case.arguments[count]
        is_good = np.all(np.isfinite(x.low) & (x.low >= 0), -1, keepdims=True)
        is_good &= np.sum(x.low > 0, -1, keepdims=True) >= (1 if replaces else max(n, 1))
        rows = fold(lambda _, axes: is_good, x, -1)
        flags = checked(case, "ValueError", rows, lambda good: good, True).flags
        safe = np.where(is_good, x.low, np.float32(1)).reshape(-1, x.shape[-1])
        drawn = case.library.run(single, [safe], case.arguments[generator], n)
        return Values(drawn.reshape(*x.shape[:-1], n)).flagged(flags)

    text = f"multinomial({generator.name}, {weights.text}, {count.name}, {mode})"
    return Node(text, INT64, want.shape, [weights], compute, 2 * CHECKED_READS, single=single)


def chosen_scale(node, code, axis):
    """The scale of `choose_qparams`."""

    def scale(low, high):
        step = (np.maximum(high, 0) - np.minimum(low, 0)) / (2.0 ** (8 * code.size) - 1)
        return np.where(step == 0, 1, np.maximum(step, float(np.finfo(np.float32).tiny)))

    def compute(case, x):
        ends = [cast(extreme(cast(x, FLOAT), axis, most), DOUBLE) for most in (False, True)]
        return cast(elementwise(scale, *ends), FLOAT)

    text = f"choose_qparams<{code.name}>({node.text}, axis<{axis}>).scale"
    shape = tuple(ONE if each == axis else extent for each, extent in enumerate(node.shape))
    return Node(text, FLOAT, shape, [node], compute, 2)


def quantized_call(grower, want, text, operands, compute):
    """`text` has `{}` for each operand, the scale and the zero point. `compute` is given their
    values, of which the last two are checked."""
    code, shape = want.type, grower.narrower(want.shape)
    if want.shape and grower.chance(0.12):
        source = grower.tree(replace(want, type=FLOAT, size=0))
        scale = chosen_scale(source, code, grower.random.randrange(len(want.shape)))
    elif grower.chance(0.5):
        scale = grower.number(FLOAT, 0.02, 0.1, 0.25, 1)
    else:
        scale = grower.leaf(FLOAT, shape, lambda _: Contents(1, 50, 0.01, (0, -1, math.inf)))
    if grower.chance(0.7):
        zero = nodes.constant(grower.add(Scalar(INT32, lambda c: c.random["data"].randrange(99))))
    else:
        zero = grower.leaf(INT16, shape, lambda _: Contents(0, 100, 1, (256, -129)))

    def checked_compute(case, *values):
        *rest, s, z = values
        return compute(*rest, checked_scale(case, s), checked_zero(case, z, code))

    children = [*operands, scale, zero]
    text = text.format(*(x.text for x in children))
    return Node(text, code, want.shape, children, checked_compute, CHECKED_READS)


def quantized(grower, want):
    """A node whose values are `Quantized`, and so only for the rules here."""
    code, want = want.type, replace(want, is_exact=True)
    ways = [("quantize", 4), ("binary", 2 * (want.size > 1)), ("requantize", 0.5), ("qrelu", 0.5)]
    way = grower.pick([("wrap", 1), *ways]) if want.size > 0 else "wrap"
    if way == "wrap":
        codes = grower.tree(want.below())
        return quantized_call(grower, want, "quantized({}, {}, {})", [codes], Quantized)
    if way == "quantize":
        divides = grower.chance(0.3)
        text = f"quantize<{code.name}>({{}}, {{}}, {{}}{', onnx_rounding' * divides})"
        source = grower.tree(want.below(type=grower.any_type()))
        return quantized_call(
            grower, want, text, [source], lambda x, s, z: Quantized.of(x, s, z, code, divides)
        )
    if way == "binary":
        return quantized_pair(grower, want)
    if way == "qrelu":
        source = quantized(grower, want.below())
        return Node(f"qrelu({source.text})", code, want.shape, [source], rectified(code), 2)
    source = quantized(grower, want.below(type=grower.random.choice(CODES)))
    text = f"requantize<{code.name}>({{}}, {{}}, {{}})"
    return quantized_call(
        grower, want, text, [source], lambda q, s, z: Quantized.of(q.values(), s, z, code)
    )


def rectified(code):
    return lambda _, q: replace(q, codes=elementwise(maximum, q.codes, cast(q.zero, code)))


def quantized_pair(grower, want):
    name = grower.random.choice(["qadd", "qsub", "qmul", "qmul"])
    operands = [
        quantized(grower, replace(want, type=code, shape=shape, size=size))
        for code, shape, size in zip(
            [want.type, grower.random.choice(CODES)],
            grower.shuffled(grower.shapes_for(want.shape, 2)),
            grower.shares(want.size - 2, 2),
            strict=True,
        )
    ]

    def compute(a, b, scale, zero):
        if name == "qmul":
            return a.times(b, scale, zero, want.type)
        x = elementwise(np.add if name == "qadd" else np.subtract, a.values(), b.values())
        return Quantized.of(x, scale, zero, want.type)

    return quantized_call(grower, want, name + "({}, {}, {}, {})", operands, compute)


def codes(grower, want):
    if want.type not in CODES:
        return None
    q = quantized(grower, want)
    return Node(f"{q.text}.codes()", want.type, want.shape, [q], lambda _, x: x.codes)


def dequantized(grower, want):
    if want.type is not FLOAT:
        return None
    q = quantized(grower, want.below(type=grower.random.choice(CODES)))
    return Node(f"dequantize({q.text})", FLOAT, want.shape, [q], lambda _, x: x.values())


PLAIN_RULES = [
    (standard_sampler, 2),
    (normal, 0.3),
    (bernoulli, 0.5),
    (randint, 0.7),
    (gamma_or_beta, 0.2),
    (counts, 0.2),
    (codes, 4),
    (dequantized, 1),
]
RULES = [
    (standard_sampler, 6),
    (normal, 0.7),
    (bernoulli, 1.5),
    (randint, 3),
    (gamma_or_beta, 0.7),
    (counts, 0.5),
    (multinomial, 1.5),
    (codes, 8),
    (dequantized, 2),
]
