"""`gelu(x + bias)` in one pass, with the tanh approximation, for a matrix and a vector."""

from pathlib import Path

import torch
from torch.autograd.function import FunctionCtx

torch.ops.load_library(Path(__file__).with_name("liboperators.so"))

bias_gelu = torch.ops.weft_ops.bias_gelu.default
"""`bias_gelu(x, bias)` gives a new tensor."""

bias_gelu_ = torch.ops.weft_ops.bias_gelu_.default
"""`bias_gelu_(x, bias)` overwrites `x`, and has no gradient."""


def _shape_of_result(x: torch.Tensor, _bias: torch.Tensor) -> torch.Tensor:
    return x.new_empty(x.shape)


def _no_result(_x: torch.Tensor, _bias: torch.Tensor) -> None:
    pass


def _save(ctx: FunctionCtx, inputs: tuple[torch.Tensor, ...], output: torch.Tensor) -> None:
    del output
    ctx.save_for_backward(*inputs)


def _backward(ctx: FunctionCtx, gradient: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    x, bias = ctx.saved_tensors
    of_sum = torch.ops.aten.gelu_backward(gradient, x + bias, approximate="tanh")
    return of_sum, of_sum.sum_to_size(bias.shape)


# torch.compile traces with tensors that have shapes but no elements.
torch.library.register_fake(bias_gelu, _shape_of_result)
torch.library.register_fake(bias_gelu_, _no_result)
torch.library.register_autograd(bias_gelu, _backward, setup_context=_save)
