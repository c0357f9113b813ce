"""Random trees, each spelled in weft and in PyTorch, whose gradients must agree.

`write FILE` gives their C++, and `check PROGRAM` runs that on random cases. Each node broadcasts to
a frame of rows and columns. In a case any extent of an operand may be a dynamic 1.
"""

import argparse
import random
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional

# A rule has its operands as {0}, {1}, ..., and gives moderate values for moderate ones. Where the
# two spellings are the same there is only one.
ELEMENTWISE = [
    *("({0} + {1})", "({0} - {1})", "({0} * {1})", "({0} / (2 + square({1})))", "(-{0})"),
    *("sin({0})", "cos({0})", "tanh({0})", "atan({0})", "erf({0})", "sigmoid({0})", "silu({0})"),
    *("softplus({0})", "gelu({0})", "asinh({0})", "exp(sin({0}))", "log1p(square({0}))"),
    *("sqrt(1 + square({0}))", "digamma(1 + square({0}))", "lgamma(2 + sin({0}))"),
    *("abs({0})", "relu({0})", "maximum({0}, {1})", "minimum({0}, {1})", "logaddexp({0}, {1})"),
    *("where(c > 0, {0}, {1})", "pow(2 + sin({0}), tanh({1}))", "hypot({0}, 2 + sin({1}))"),
    ("stop_gradient({0})", "({0}).detach()"),
    ("let({0}, [&](auto v) {{ return v * sin(v + {1}); }})", "(lambda v: v * sin(v + {1}))({0})"),
    ("Normal({0}, 2 + sin({1})).log_prob(c)", "Normal({0}, 2 + sin({1})).log_prob(c)"),
    ("Bernoulli(logits({0})).entropy()", "Bernoulli(logits={0}).entropy()"),
]
# These have an axis, {k}.
ALONG = [
    *(
        (f"{name}({{0}}, axis<{{k}}>, keepdims)", f"({{0}}).{theirs}({{k}}, keepdim=True)")
        for name, theirs in [("mean", "mean"), ("logsumexp", "logsumexp")]
    ),
    ("(sum({0}, axis<{k}>, keepdims) / 9)", "(({0}).sum({k}, keepdim=True) / 9)"),
    ("var({0}, axis<{k}>, keepdims)", "({0}).var({k}, correction=0, keepdim=True)"),
    ("softmax({0}, axis<{k}>)", "({0}).softmax({k})"),
    ("log_softmax({0}, axis<{k}>)", "({0}).log_softmax({k})"),
    ("layer_norm({0}, 0.1)", "layer_norm({0})"),
    ("rms_norm({0}, 0.1)", "rms_norm({0})"),
    ("flip({0}, axis<{k}>)", "({0}).flip({k})"),
    ("transpose(sin(transpose({0})))", "sin({0})"),
    ("(broadcast_to({0}, c.shape()) * 1)", "({0}).expand(c.shape)"),
]
# These need an element along each axis.
NOT_EMPTY = [
    ("max({0}, axis<{k}>, keepdims)", "({0}).amax({k}, keepdim=True)"),
    ("prod(1 + sin({0}) / 9, axis<{k}>, keepdims)", "(1 + sin({0}) / 9).prod({k}, keepdim=True)"),
    ("({0})(-1, newaxis)", "({0})[-1, None]"),
    ("take_along({0} + c, argmax(c, axis<{k}>, keepdims), axis<{k}>)", "picked({0} + c, c, {k})"),
    ("Categorical(logits({0})).entropy()(all, newaxis)", "categorical({0}).entropy()[:, None]"),
    (
        "kl_divergence(Categorical(logits({0} + c)), Categorical(logits({1} - c)))(all, newaxis)",
        "kl_divergence(categorical({0} + c), categorical({1} - c))[:, None]",
    ),
]
# A statement with one of these runs in parts.
IN_PARTS = [
    ("tanh(cumsum({0}, axis<{k}>))", "tanh(({0}).cumsum({k}))"),
    ("logcumsumexp({0}, axis<{k}>)", "({0}).logcumsumexp({k})"),
    ("sort({0} + c, axis<{k}>)", "({0} + c).sort({k}).values"),
    ("roll({0}, 2, axis<{k}>)", "({0}).roll(2, {k})"),
    ("concat({0} + c, {1} * c)(range(1, {{}}, 2))", "torch.cat([{0} + c, {1} * c])[1::2]"),
    ("reshape(transpose({0} + c), c.shape())", "({0} + c).T.reshape(c.shape)"),
    ("tanh(matmul({0} + c, m))", "tanh(({0} + c) @ m)"),
    ("take_along({0} + c, argsort(c))", "({0} + c).gather(1, c.argsort(1))"),
]
LEAVES = [("a", "a"), ("a", "a"), ("b(newaxis)", "b[None]"), ("c", "c")]

NAMES = {
    **vars(torch),
    **vars(torch.distributions),
    **{name: getattr(functional, name) for name in ("silu", "relu")},
    "torch": torch,
    "softplus": lambda x: torch.logaddexp(x, torch.zeros_like(x)),
    "gelu": lambda x: functional.gelu(x, approximate="tanh"),
    "layer_norm": lambda x: functional.layer_norm(x, x.shape[1:], eps=0.1),
    "rms_norm": lambda x: x * (x.square().mean(1, keepdim=True) + 0.1).rsqrt(),
    "picked": lambda x, c, k: x.gather(k, c.argmax(k, keepdim=True)),
    "categorical": lambda x: torch.distributions.Categorical(logits=x),
}


class Tree:
    """The loss of one seed. Every third may run in parts, and every third take an extent of 0."""

    def __init__(self, seed):
        self.seed = seed
        self.random = random.Random(seed)
        self.may_be_empty = seed % 3 == 0
        self.shaped = ALONG + NOT_EMPTY * (seed % 3 != 0) + IN_PARTS * 2 * (seed % 3 == 2)
        ours, theirs = self.grow(self.random.randint(3, 7))
        self.ours, self.theirs = f"sum({ours} * c)", f"({theirs} * c).sum()"

    def grow(self, nodes):
        if nodes == 0:
            return self.random.choice(LEAVES)
        rule = self.random.choice(self.random.choice([ELEMENTWISE, self.shaped]))
        ours, theirs = (rule, rule) if isinstance(rule, str) else rule
        second = self.random.randrange(nodes) if "{1}" in ours else 0
        first, second = self.grow(nodes - 1 - second), self.grow(second)
        k = self.random.randrange(2)
        return ours.format(first[0], second[0], k=k), theirs.format(first[1], second[1], k=k)

    def reference(self, case):
        given = {name: torch.tensor(values, requires_grad=True) for name, values in case.items()}
        value = eval(self.theirs, NAMES | given)
        slopes = torch.autograd.grad(value, [given["a"], given["b"]], materialize_grads=True)
        return [each.detach().numpy() for each in (value, *slopes)]

    def cases(self):
        numbers = np.random.default_rng(self.seed)
        frames = [(1, 1), (5, 1), (1, 37), (9, 70), (33, 4), (7, 19), (7, 19), (301, 150)]
        for rows, columns in frames + [(0, 5)] * self.may_be_empty:
            for stretches in (False, True):
                extents = [
                    1 if stretches and numbers.random() < 0.5 else extent
                    for extent in (rows, columns, columns)
                ]
                yield {
                    "a": numbers.normal(size=extents[:2]),
                    "b": numbers.normal(size=extents[2]),
                    "c": numbers.normal(size=(rows, columns)),
                    "m": numbers.normal(size=(columns, columns)) / columns,
                }


def source(trees):
    calls = "".join(
        f"  if (seed == {tree.seed}) run(folder, [&](auto a, auto b) {{\n"
        f"    return (void)a, (void)b, {tree.ours};\n  }});\n"
        for tree in trees
    )
    return (
        '#include "gradient_trees.hpp"\n\n'
        "void weft::test::run_tree(int seed, const Folder& folder) {\n"
        f"  [[maybe_unused]] const auto &c = folder.c, &m = folder.m;\n{calls}}}\n"
    )


def run(program, tree, case, folder):
    """Runs weft on a case, and gives the value."""
    for name, values in case.items():
        np.save(folder / name, values)
    subprocess.run([program, str(tree.seed), folder], check=True)
    return np.load(folder / "value.npy")


def agrees_with_differences(program, tree, case, folder):
    """Whether the gradients in `folder` give the slope of weft's value in a random direction."""
    numbers, step = np.random.default_rng(tree.seed), 1e-7
    direction = {name: numbers.normal(size=case[name].shape) for name in "ab"}
    slope = sum(np.vdot(np.load(folder / f"by_{name}.npy"), direction[name]) for name in "ab")
    above, below = (
        run(program, tree, case | {n: case[n] + way * direction[n] for n in "ab"}, folder)
        for way in (step, -step)
    )
    return abs((above - below) / (2 * step) - slope) <= 1e-5 * (1 + abs(slope) + abs(above))


def faults_of(program, tree, case, folder):
    """The names of the results that differ from PyTorch's, or from differences."""
    run(program, tree, case, folder)
    value, by_a, by_b = tree.reference(case)
    if not all(np.isfinite(each).all() for each in (value, by_a, by_b)):
        return None
    expected = {"value": value, "by_a": by_a, "by_b": by_b, "lazy_by_a": by_a}
    expected |= {"next_a": case["a"] - by_a, "next_b": case["b"] - by_b}
    faults = []
    for name, wanted in expected.items():
        got = np.load(folder / f"{name}.npy")
        scale = 1 + np.abs(wanted).max(initial=0)
        if got.shape != wanted.shape or not np.allclose(got, wanted, rtol=0, atol=1e-8 * scale):
            faults.append(name)
    # Among many elements, a step is likely to cross some kink.
    is_smooth = case["c"].size < 1000 and "stop_gradient" not in tree.ours
    if is_smooth and not agrees_with_differences(program, tree, case, folder):
        faults.append("differences")
    return faults


def check(program, trees):
    compared = failed = left_out = 0
    with tempfile.TemporaryDirectory() as folder:
        for tree in trees:
            for case in tree.cases():
                faults = faults_of(program, tree, case, Path(folder))
                left_out += faults is None
                compared += faults is not None
                if faults:
                    failed += 1
                    shapes = {name: values.shape for name, values in case.items()}
                    print(f"seed {tree.seed}: {tree.ours}\n  {shapes}: {faults}")
    print(f"{compared} cases, of which {failed} differ; in {left_out} more PyTorch is not finite")
    return failed != 0 or left_out * 10 > compared


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["write", "check"])
    parser.add_argument("path", type=Path)
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--trees", type=int, default=24)
    arguments = parser.parse_args()
    trees = [Tree(arguments.first + number) for number in range(arguments.trees)]
    if arguments.action == "check":
        return check(arguments.path, trees)
    arguments.path.write_text(source(trees))
    return False


if __name__ == "__main__":
    sys.exit(main())
