#!/usr/bin/env python3
"""Measures how long weft takes to compile, beside Eigen, by the size of a tree and for gradients.

Times are the compiler's CPU seconds at -O2, the least of several runs.
"""

import argparse
import os
import random
import resource
import shlex
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
OPERANDS = "abcd"
FURTHER_EXPRESSIONS = 10


@dataclass(frozen=True)
class Library:
    """How a file includes a library, makes a view, and assigns to one."""

    name: str
    header: str
    view: str
    assignment: str
    flags: tuple[str, ...] = ()

    def source(self, formulas: list[str]) -> str:
        """A file with one function for each formula."""
        names = f"y{OPERANDS}"
        parameters = ", ".join(f"float* p{name}" for name in names)
        views = "".join(f"  auto {name} = {self.view.format(f'p{name}')};\n" for name in names)
        return f"#include <{self.header}>\n" + "".join(
            f"void f{i}({parameters}, long n) {{\n{views}  {self.assignment.format(text)};\n}}\n"
            for i, text in enumerate(formulas)
        )


EIGEN = Library("Eigen", "Eigen/Core", "Eigen::Map<Eigen::ArrayXf>({}, n)", "y = {}")
PORTABLE = Library("weft, portable", "weft/weft.hpp", "weft::view({}, n)", "assign(y, {})")
VC = Library("weft, Vc", PORTABLE.header, PORTABLE.view, PORTABLE.assignment, ("-DWEFT_USE_VC",))
GRADIENTS = Library("gradients", "weft/grad.hpp", PORTABLE.view, "{}")

# Each is a function of `x`, a matrix, and of the vectors `u` and `v`. `m` is a constant matrix.
LOSSES = {
    "bias_gelu": "sum(gelu(x + u))",
    "layer_norm": "mean(square(layer_norm(x) * u + v - m))",
    "kl_rows": "sum(kl_divergence(Categorical(logits(u)), Categorical(logits(x))))",
    "regression": "-mean(Categorical(logits(matmul(m, x) + u)).log_prob(cast<long>(d)))",
    "mixture": "mean(logsumexp(log_softmax(v)"
    " + sum(Normal(x, exp(u)).log_prob(m(all, newaxis)), axis<-1>), axis<-1>))",
}


def formula(nodes: int, rng: random.Random, *, is_chain: bool = False) -> str:
    """A random tree with this many nodes, leaves included. A chain is as deep as a tree can be."""
    if nodes == 1:
        return rng.choice(OPERANDS)
    if nodes == 2:
        return f"(-{rng.choice(OPERANDS)})"
    right = 1 if is_chain else (nodes - 1) // 2 | 1
    parts = [formula(count, rng, is_chain=is_chain) for count in (nodes - 1 - right, right)]
    return f"({parts[0]} {rng.choice('+-*/')} {parts[1]})"


class Compiler:
    """Compiles sources in a folder that has weft's headers as they are installed."""

    def __init__(self, folder: Path, options: argparse.Namespace) -> None:
        (folder / "weft").mkdir()
        for layer in ("engine", "kernels"):
            (folder / "weft" / layer).symlink_to(options.root.resolve() / layer)
        self.file = folder / "source.cpp"
        self.runs: int = options.runs
        self.command = [
            *shlex.split(options.compiler),
            *("-std=c++20", "-O2", "-DNDEBUG", *shlex.split(options.flags)),
            *(f"-I{options.root / 'include'}", f"-I{folder}", "-isystem", str(options.eigen)),
            *("-c", str(self.file), "-o", str(folder / "source.o")),
        ]

    def seconds(self, library: Library, formulas: list[str]) -> float:
        """The CPU time for a file of these formulas."""
        self.file.write_text(library.source(formulas))
        return min(self.run_once(library) for _ in range(self.runs))

    def run_once(self, library: Library) -> float:
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        environment = os.environ | {"CCACHE_DISABLE": "1"}
        subprocess.run([*self.command, *library.flags], check=True, env=environment)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def report_files(compiler: Compiler) -> None:
    print(f"{'':16}{'one expression':>16}{'over Eigen':>12}{'each further':>14}")
    rng = random.Random(1)
    further = [formula(10, rng) for _ in range(FURTHER_EXPRESSIONS)]
    times: dict[Library, float] = {}
    for library in (EIGEN, PORTABLE, VC):
        one = times[library] = compiler.seconds(library, ["a * b + c"])
        each = (compiler.seconds(library, ["a * b + c", *further]) - one) / len(further)
        print(f"{library.name:16}{one:14.2f} s{one / times[EIGEN]:11.2f}x{each:12.3f} s")


def report_growth(compiler: Compiler, sizes: list[int]) -> None:
    print("One tree on the portable pack, less the time for a file that only copies")
    print(f"{'nodes':>6}{'balanced':>12}{'per node':>12}{'chain':>12}{'per node':>12}")
    base = compiler.seconds(PORTABLE, ["a"])
    for nodes in sizes:
        row = f"{nodes:6}"
        for is_chain in (False, True):
            text = formula(nodes, random.Random(nodes), is_chain=is_chain)
            seconds = compiler.seconds(PORTABLE, [text]) - base
            row += f"{seconds:10.2f} s{1000 * seconds / nodes:9.1f} ms"
        print(row)


def report_gradients(compiler: Compiler) -> None:
    print(f"{'':16}{'a file with the value':>22}{'with its gradients':>20}{'ratio':>8}")
    for name, loss in LOSSES.items():
        start = (
            "using namespace weft; auto w = view(pa, n, n), m = view(py, n, n);"
            f"auto f = [&](auto x, auto u, auto v) {{ return {loss}; }};"
        )
        value, both = (
            compiler.seconds(GRADIENTS, [start + statement])
            for statement in (
                "*py = f(w, b, c).item()",
                "*py = std::get<0>(value_and_grad(f, w, b, c)).item()",
            )
        )
        print(f"{name:16}{value:20.2f} s{both:18.2f} s{both / value:7.2f}x")


def positive(text: str) -> int:
    if int(text) < 1:
        message = f"{text} is less than 1"
        raise argparse.ArgumentTypeError(message)
    return int(text)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev compile-time", description=__doc__)
    add = parser.add_argument
    add("--only", choices=("files", "growth", "gradients"), help="print just one of the tables")
    add("--runs", type=positive, default=3, help="compilations of each file (default: 3)")
    add("--nodes", type=positive, nargs="+", default=[10, 25, 50, 100, 200], help="sizes of trees")
    add("--compiler", default=os.environ.get("CXX", "g++"), help="default: $CXX, or g++")
    add("--flags", default="-march=native", help="default: --flags=-march=native")
    add("--eigen", type=Path, default=Path("/usr/include/eigen3"), help="Eigen's include folder")
    add("--root", type=Path, default=ROOT, help="another checkout of weft to measure")
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    with tempfile.TemporaryDirectory() as folder:
        compiler = Compiler(Path(folder), options)
        try:
            if options.only in (None, "files"):
                report_files(compiler)
            if options.only in (None, "growth"):
                report_growth(compiler, options.nodes)
            if options.only in (None, "gradients"):
                report_gradients(compiler)
        except (OSError, subprocess.CalledProcessError) as error:
            sys.exit(f"compile-time: {error}")


if __name__ == "__main__":
    main()
