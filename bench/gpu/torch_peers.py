"""Times the sixteen workloads in eager PyTorch and under torch.compile.

Prints a line for each: its name and the two median times in milliseconds, or nan for a failure.
"""

import argparse
import math
import statistics
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

R = 4096
Shape = tuple[int, ...]


@dataclass(frozen=True)
class Workload:
    """A function, and the shapes of its inputs. The first `byte_inputs` are uint8."""

    function: Callable[..., object]
    shapes: list[Shape]
    byte_inputs: int = 0


def stencil(out: Tensor, u: Tensor) -> None:
    """One step of the heat equation."""
    centre = u[1:-1, 1:-1]
    around = u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:]
    out[1:-1, 1:-1] = centre + 0.1 * (around - 4 * centre)


def adam(w: Tensor, m: Tensor, v: Tensor, g: Tensor) -> None:
    """One update, in place."""
    m.lerp_(g, 0.1)
    v.mul_(0.999).addcmul_(g, g, value=0.001)
    w.addcdiv_(m, v.sqrt().add_(1e-8), value=-0.01)


def kl(p: Tensor, q: Tensor) -> Tensor:
    """The divergence of categorical distributions that are given by logits, with no guards."""
    log_p = p.log_softmax(-1)
    return (log_p.exp() * (log_p - q.log_softmax(-1))).sum(-1)


def qmul(a: Tensor, b: Tensor) -> Tensor:
    """The product of uint8 codes. PyTorch's own kernel for it is for the CPU only."""
    steps = ((a.float() - 120) * (b.float() - 100) * (0.02 * 0.03 / 0.05)).round()
    return (steps + 128).clamp(0, 255).to(torch.uint8)


def workloads(factor: float, device: str) -> dict[str, Workload]:
    """The CPU's workloads, with `factor` times the leading extent."""

    def times(extent: int) -> int:
        return max(3, int(factor * extent))

    def monte_carlo() -> Tensor:
        return ((0.03 + 0.2 * torch.randn(line, device=device)).exp() - 1).relu().mean()

    line = (times(1 << 24),)
    square = (times(R), R)
    return {
        "triad": Workload(lambda b, c: torch.add(b, c, alpha=3), [line] * 2),
        "chain": Workload(lambda a, b, c, d: (a * b + c) * (a - d) + 0.5 * b * b - c, [line] * 4),
        "bias_gelu": Workload(
            lambda x, bias: functional.gelu(x + bias, approximate="tanh"), [square, (R,)]
        ),
        "outer": Workload(lambda row, col: row.exp() * col + col.sin(), [(R,), (times(R), 1)]),
        "image": Workload(
            lambda x, mean, spread: (x / 255 - mean) / spread,
            [(times(64), 224, 224, 3), (3,), (3,)],
            byte_inputs=1,
        ),
        "stencil": Workload(stencil, [square] * 2),
        "adam": Workload(adam, [line] * 4),
        "dropout": Workload(lambda x: functional.dropout(x, 0.1), [line]),
        "qmul": Workload(qmul, [square, (R,)], byte_inputs=2),
        "softmax": Workload(lambda x: x.softmax(-1), [square]),
        "layer_norm": Workload(
            lambda x, g, b: functional.layer_norm(x, (R,), g, b), [square, (R,), (R,)]
        ),
        "kmeans": Workload(
            lambda x, c: (x - c).square().sum(-1).argmin(-1), [(times(16384), 1, 32), (64, 32)]
        ),
        "monte_carlo": Workload(monte_carlo, []),
        "kl_rows": Workload(kl, [(1, R), square]),
        "kl_pairs": Workload(kl, [(times(256), 1, 1024), (256, 1024)]),
        "next_token": Workload(
            lambda z: torch.multinomial((z / 0.8).softmax(-1), 1), [(times(64), 50257)]
        ),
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
