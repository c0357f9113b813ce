"""Times the workloads in eager PyTorch and under torch.compile.

Prints a line for each: its name and the two median times in milliseconds, or nan for a failure.
"""

import argparse
import math
import statistics
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor

sys.path.append(str(Path(__file__).resolve().parent.parent / "python"))
from torch_statements import STATEMENTS

R = 4096
Shape = tuple[int, ...]


@dataclass(frozen=True)
class Workload:
    """A function, and the shapes of its inputs. The first `byte_inputs` are uint8."""

    function: Callable[..., object]
    shapes: list[Shape]
    byte_inputs: int


def stencil(u: Tensor, out: Tensor) -> None:
    """One step of the heat equation, into another grid."""
    out[1:-1, 1:-1] = STATEMENTS["stencil"](u)


EVERYDAY: dict[str, Callable[..., object]] = {
    "unit_vectors": lambda p: p / (p * p).sum(-1, keepdim=True).sqrt(),
    "by_row": lambda x, col: (x - col) * col,
    "two_exps": lambda a, b: a.exp() + b.exp(),
    "transposed": lambda a, b: a + b.T,
    "softmax_128": lambda x: x.softmax(-1),
    "softmax_197": lambda x: x.softmax(-1),
    "column_mean": lambda x: x.mean(0),
    "standardise": lambda x: (x - x.mean(0)) / x.std(0, correction=0),
    "group_norm": lambda x: torch.nn.functional.layer_norm(x, x.shape[-2:]),
}


def workloads(factor: float, device: str) -> dict[str, Workload]:
    """The CPU's workloads, with `factor` times the leading extent."""

    def times(extent: int) -> int:
        return max(3, int(factor * extent))

    line = (times(1 << 24),)
    square = (times(R), R)
    shapes: dict[str, list[Shape]] = {
        "triad": [line] * 2,
        "chain": [line] * 4,
        "bias_gelu": [square, (R,)],
        "outer": [(R,), (times(R), 1)],
        "image": [(times(64), 224, 224, 3), (3,), (3,)],
        "stencil": [square] * 2,
        "adam": [line] * 4,
        "dropout": [line],
        "qmul": [square, (R,)],
        "softmax": [square],
        "layer_norm": [square, (R,), (R,)],
        "kmeans": [(times(16384), 1, 32), (64, 32)],
        "monte_carlo": [],
        "kl_rows": [(1, R), square],
        "kl_pairs": [(times(256), 1, 1024), (256, 1024)],
        "next_token": [(times(64), 50257)],
        "unit_vectors": [(times(1 << 20), 3)],
        "by_row": [(times(1024), R), (times(1024), 1)],
        "two_exps": [(times(1 << 22),)] * 2,
        "transposed": [(times(1024), R), (R, times(1024))],
        "softmax_128": [(times(1 << 15), 128)],
        "softmax_197": [(times(1 << 15), 197)],
        "column_mean": [(times(1024), R)],
        "standardise": [(times(1 << 15), 128)],
        "group_norm": [(times(64), 32, 8, 196)],
    }
    functions: dict[str, Callable[..., object]] = {
        **STATEMENTS,
        "stencil": stencil,
        "monte_carlo": lambda: STATEMENTS["monte_carlo"](line[0], device),
    }
    functions.update(EVERYDAY)
    byte_inputs = {"image": 1, "qmul": 2}
    return {
        name: Workload(functions[name], shapes[name], byte_inputs.get(name, 0)) for name in shapes
    }


def median_ms(function: Callable[..., object], inputs: list[Tensor], device: str) -> float:
    """The median of five batches of ten calls, after those that compile and warm up."""
    times = []
    try:
        for calls in (2, 10, 10, 10, 10, 10):
            start = time.perf_counter()
            for _ in range(calls):
                function(*inputs)
            if device == "cuda":
                torch.cuda.synchronize()
            times.append(1000 * (time.perf_counter() - start) / calls)
    except RuntimeError as error:
        print(error, file=sys.stderr)
        return math.nan
    return statistics.median(times[1:])


def main() -> None:
    """Prints one line for each workload."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--factor", type=float, default=16)
    parser.add_argument("--device", default="cuda")
    options = parser.parse_args()
    device = options.device
    for name, workload in workloads(options.factor, device).items():
        if options.names and name not in options.names:
            continue
        inputs = [
            torch.randint(256, shape, dtype=torch.uint8, device=device)
            if number < workload.byte_inputs
            else torch.randn(shape, device=device)
            for number, shape in enumerate(workload.shapes)
        ]
        eager = median_ms(workload.function, inputs, device)
        compiled = median_ms(torch.compile(workload.function, dynamic=False), inputs, device)
        print(name, eager, compiled, flush=True)


if __name__ == "__main__":
    main()
