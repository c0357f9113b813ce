"""Rules for what distributions compute, with the textbook formulas in long double."""

from dataclasses import dataclass, replace
from functools import partial

import nodes
import numpy as np
from elements import DOUBLE, FLOAT
from meanings import checked
from nodes import CHECKED_READS, Node
from scipy.special import digamma, gammaln
from values import Values, approximately, fold

RELATIVE_ERROR = {FLOAT: 1e-5, DOUBLE: 1e-13}
NEGLIGIBLE = {FLOAT: 1e-24, DOUBLE: 1e-160}
LOG_ROOT_TWO_PI = np.log(2 * np.arccos(np.longdouble(-1))) / 2


@dataclass(frozen=True)
class Distribution:
    """`parameters(case, *values of the children)` gives long double arrays, and their flags."""

    text: str
    children: list
    parameters: object


def exact_tree(grower, want, shape):
    return grower.tree(replace(want, shape=shape, size=want.size // 3, is_exact=True))


def log_normalised(logs):
    shifted = logs - np.max(logs, -1, keepdims=True)
    others = np.sum(np.sort(np.exp(shifted), -1)[..., :-1], -1, keepdims=True)
    return shifted - np.log1p(others)


def categorical(grower, want, shape):
    """Its one parameter is the log-probabilities."""
    has_logits = grower.chance(0.7)
    source = exact_tree(grower, want, shape)

    def parameters(case, x):
        x = x.pinned()
        wide = x.low.astype(np.longdouble)
        logs = wide if has_logits else np.log(np.abs(wide))
        is_good = np.isfinite(np.max(logs, -1, keepdims=True))
        rows = checked(case, "ValueError", fold(lambda *_: is_good, x, -1), lambda good: good, True)
        return [log_normalised(np.where(is_good, logs, 0))], rows.moved(lambda y: y[..., 0]).flags

    text = f"logits({source.text})" if has_logits else f"probs(abs({source.text}))"
    return Distribution(f"Categorical({text})", [source], parameters)


def bernoulli(grower, want, shape):
    """Its one parameter is the log-probabilities of 0 and 1."""
    source = exact_tree(grower, want, shape)

    def parameters(case, x):
        x = checked(case, "ValueError", x, lambda z: ~np.isnan(z), 0)
        z = x.low.astype(np.longdouble)
        return [-np.logaddexp(0, np.stack([z, -z], -1))], x.flags

    return Distribution(f"Bernoulli(logits({source.text}))", [source], parameters)


def normal(grower, want, shape):
    mean, spread = (exact_tree(grower, want, x) for x in grower.shapes_for(shape, 2))
    stddev = nodes.mapped(
        "(abs({}) + 1)", want.type, spread.shape, [spread], lambda x: np.abs(x) + 1
    )

    def parameters(case, *values):
        values = [checked(case, "ValueError", x, np.isfinite, 1) for x in values]
        return [x.low.astype(np.longdouble) for x in values], joined(x.flags for x in values)

    return Distribution(f"Normal({mean.text}, {stddev.text})", [mean, stddev], parameters)


def concentration(grower, want, shape):
    """From 1/4 to 1000, where the textbook formulas in double keep enough digits; or NaN."""
    source = exact_tree(grower, want, shape)
    text = "(minimum(abs({}), 1000) + 0.25)"
    return nodes.mapped(
        text, want.type, shape, [source], lambda x: np.minimum(np.abs(x), 1000) + 0.25
    )


def of_concentrations(name, count, has_rows=False):
    """The family with `count` such parameters."""

    def parameters(case, *values):
        values = [checked(case, "ValueError", x, np.isfinite, 1) for x in values]
        all_flags = [x.flags for x in values]
        if has_rows:
            all_flags = [x if x is None else np.bitwise_or.reduce(x, -1) for x in all_flags]
        return [x.low.astype(np.float64) for x in values], joined(all_flags)

    def family(grower, want, shape):
        shapes = grower.shapes_for(shape, count) if count > 1 else [shape]
        children = [concentration(grower, want, x) for x in shapes]
        return Distribution(f"{name}({', '.join(x.text for x in children)})", children, parameters)

    return family


def joined(all_flags):
    return np.bitwise_or.reduce(np.broadcast_arrays(*(0 if x is None else x for x in all_flags)))


def expected_surprise(log_p, log_q):
    terms = np.where(np.isinf(log_q), np.inf, -np.exp(log_p) * log_q)
    return np.sum(np.where(np.isinf(log_p), 0, terms), -1)


def discrete_measure(name, type_, log_p, log_q=None):
    """The value, and the error that the manual allows."""
    value = entropy = expected_surprise(log_p, log_p)
    error = NEGLIGIBLE[type_]
    if name != "entropy":
        value = expected_surprise(log_p, log_q)
    if name == "kl_divergence":
        value, error = value - entropy, error + 8 * np.finfo(type_.lanes).eps * entropy
    return value, error + RELATIVE_ERROR[type_] * np.abs(value)


def normal_terms(name, mean, stddev, other_mean=None, other_stddev=None):
    if name == "entropy":
        return [np.log(stddev) + 0 * mean, 0.5, LOG_ROOT_TWO_PI]
    spread = (stddev**2 + (mean - other_mean) ** 2) / (2 * other_stddev**2)
    if name == "cross_entropy":
        return [spread, np.log(other_stddev), LOG_ROOT_TWO_PI]
    return [spread, -0.5, -np.log(stddev / other_stddev)]


def normal_measure(name, type_, *parameters):
    """Each term is a few roundings or one logarithm, so within 3 epsilons, and adding them up costs
    2 more."""
    terms = normal_terms(name, *parameters)
    return sum(terms), 5 * np.finfo(type_.lanes).eps * sum(map(np.abs, terms))


def gamma_terms(a, b, c, d):
    return [gammaln(c), -c * np.log(d), (1 - c) * digamma(a), (c - 1) * np.log(b), d * a / b]


def dirichlet_terms(p, q):
    p, q = np.broadcast_arrays(p, q)
    terms = [gammaln(q), (1 - q) * digamma(p), (q - 1) * digamma(p.sum(-1, keepdims=True))]
    return [*(x.sum(-1) for x in terms), -gammaln(q.sum(-1))]


def beta_terms(*parameters):
    a, b, c, d = np.broadcast_arrays(*parameters)
    return dirichlet_terms(np.stack([a, b], -1), np.stack([c, d], -1))


def poisson_terms(p, q):
    """Those of the cross entropy, but for one that cancels in the divergence."""
    return [q, -p * np.log(q)]


def gamma_family_measure(grower, want):
    """Each family's terms are those of its cross entropy."""
    if want.type not in RELATIVE_ERROR or want.is_exact or len(want.shape) > 6:
        return None
    families = [("Gamma", 2, gamma_terms), ("Beta", 2, beta_terms)]
    families += [("Dirichlet", 1, dirichlet_terms), ("Poisson", 1, poisson_terms)]
    kind, count, terms_of = grower.random.choice(families)
    name = grower.pick([("entropy", 1), ("cross_entropy", 1), ("kl_divergence", 2)])
    name = "kl_divergence" if kind == "Poisson" else name
    outcomes = (grower.extent().never_empty(),) if kind == "Dirichlet" else ()

    def formula(*arrays):
        p = arrays[:count]
        terms = terms_of(*p, *arrays[-count:])
        if name == "kl_divergence":
            terms += [-x for x in terms_of(*p, *p)]
        size = sum(map(np.abs, terms)) + (p[0].shape[-1] if outcomes else 1)
        return sum(terms), np.finfo(want.type.lanes).eps * np.abs(sum(terms)) + 3e-12 * size

    family = of_concentrations(kind, count, bool(outcomes))
    return measure_of(grower, want, family, name, outcomes, formula)


def result_of(want, text, sides, formula):
    """The node for `formula` of the parameters of one or two distributions, which gives a value
    and its greatest error."""

    def compute(case, *values):
        arrays, all_flags, values = [], [], list(values)
        for side in sides:
            own, flags = side.parameters(case, *(values.pop(0) for _ in side.children))
            arrays += own
            all_flags.append(flags)
        value, error = formula(*arrays)
        flags = joined(all_flags).astype(np.uint8)
        flags = flags.reshape(flags.shape + (1,) * (flags.ndim and value.ndim - len(batch)))
        return approximately(Values(value).flagged(flags), want.type.lanes, error)

    batch = want.shape[:-1] if text.endswith(("probs()", "logits()")) else want.shape
    children = [child for side in sides for child in side.children]
    return Node(text, want.type, want.shape, children, compute, 2 * CHECKED_READS)


def measure(grower, want):
    if want.type not in RELATIVE_ERROR or want.is_exact or len(want.shape) > 6:
        return None
    family = grower.pick([(categorical, 3), (bernoulli, 1), (normal, 1)])
    name = grower.pick([("entropy", 1), ("cross_entropy", 1), ("kl_divergence", 2)])
    outcomes = (grower.extent().never_empty(),) if family is categorical else ()
    formula = normal_measure if family is normal else discrete_measure
    return measure_of(grower, want, family, name, outcomes, partial(formula, name, want.type))


def measure_of(grower, want, family, name, outcomes, formula):
    batches = grower.shuffled(grower.shapes_for(want.shape, 1 if name == "entropy" else 2))
    sides = [family(grower, want, (*batch, *outcomes)) for batch in batches]
    texts = [side.text for side in sides]
    text = f"{texts[0]}.entropy()" if name == "entropy" else f"{name}({', '.join(texts)})"
    node = result_of(want, text, sides, formula)
    # The reference holds all the terms, so their shape too must limit the sizes of a case.
    node.children.append(Node("", want.type, (*want.shape, *outcomes), [], lambda _: None))
    return node


def normalised_row(grower, want):
    if want.type not in RELATIVE_ERROR or want.is_exact or not want.shape:
        return None
    want.shape[-1].never_empty()
    side = categorical(grower, want, want.shape)
    name = grower.random.choice(["logits", "probs"])

    def formula(logs):
        """With the bound of `log_softmax` and `softmax`."""
        value = logs if name == "logits" else np.exp(logs)
        return value, RELATIVE_ERROR[want.type] * np.abs(value)

    return result_of(want, f"{side.text}.{name}()", [side], formula)


RULES = [(measure, 1.5), (gamma_family_measure, 0.8), (normalised_row, 0.5)]
