"""Times the operator beside eager and compiled PyTorch. Each allocates its result."""

import ctypes
import statistics
import sys
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path

import torch
import weft_ops
from torch._inductor import config, cpu_vec_isa

Operator = Callable[[torch.Tensor, torch.Tensor], torch.Tensor]


def eager(x: torch.Tensor, bias: torch.Tensor) -> torch.Tensor:
    """The same in PyTorch's own operators."""
    return torch.nn.functional.gelu(x + bias, approximate="tanh")


def microseconds(operators: list[Operator], x: torch.Tensor, bias: torch.Tensor) -> list[float]:
    """The median time of each. They take turns, and each is checked first."""
    for operator in operators:
        torch.testing.assert_close(operator(x, bias), eager(x.double(), bias.double()).to(x.dtype))
    calls = max(3, min(2000, 50_000_000 // x.numel()))
    rounds = [
        [timeit.timeit(partial(operator, x, bias), number=calls) for operator in operators]
        for _ in range(7)
    ]
    return [statistics.median(times) / calls * 1e6 for times in zip(*rounds, strict=True)]


def require_vector_code() -> None:
    """Keeps `torch.compile` from scalar loops. conda-forge's build needs SLEEF loaded for that."""
    for sleef in Path(sys.prefix).glob("lib/libsleef.so"):
        ctypes.CDLL(str(sleef), mode=ctypes.RTLD_GLOBAL)
        config.cpp.vec_isa_ok = True
    if not cpu_vec_isa.pick_vec_isa():
        sys.exit("torch.compile cannot build vector code with this compiler")


def main() -> None:
    """Prints a table."""
    require_vector_code()
    print("threads  shape          weft, us   eager  compiled")
    for threads in sorted({1, torch.get_num_threads()}):
        torch.set_num_threads(threads)
        for shape in ((1, 3072), (128, 3072), (4096, 4096)):
            torch.compiler.reset()
            operators = [weft_ops.bias_gelu, eager, torch.compile(eager, dynamic=False)]
            ours, *rivals = microseconds(operators, torch.randn(shape), torch.randn(shape[1]))
            ratios = "".join(f"{time / ours:8.2f}x" for time in rivals)
            print(f"{threads:7}  {shape!s:13}{ours:10.1f}{ratios}")


if __name__ == "__main__":
    main()
