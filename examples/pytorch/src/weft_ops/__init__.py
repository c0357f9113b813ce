"""`gelu(x + bias)` in one pass, with the tanh approximation, for a matrix and a vector."""

from pathlib import Path

import torch
from torch.autograd.function import FunctionCtx

torch.ops.load_library(Path(__file__).with_name("liboperators.so"))

bias_gelu = torch.ops.weft_ops.bias_gelu.default
"""`bias_gelu(x, bias)` gives a new tensor."""

bias_gelu_ = torch.ops.weft_ops.bias_gelu_.default
"""`bias_gelu_(x, bias)` overwrites `x`, and has no gradient."""

_gradients = torch.ops.weft_ops.bias_gelu_backward.default


def _shape_of_result(x: torch.Tensor, _bias: torch.Tensor) -> torch.Tensor:
    return x.new_empty(x.shape)


def _no_result(_x: torch.Tensor, _bias: torch.Tensor) -> None:
    pass


def _save(ctx: FunctionCtx, inputs: tuple[torch.Tensor, ...], output: torch.Tensor) -> None:
    del output
    ctx.save_for_backward(*inputs)


def _backward(ctx: FunctionCtx, gradient: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    by_x, by_bias = _gradients(gradient, *ctx.saved_tensors)
    return by_x, by_bias


def _shapes_of_gradients(
    _gradient: torch.Tensor, x: torch.Tensor, bias: torch.Tensor
) -> tuple[torch.Tensor, torch.Tensor]:
    return x.new_empty(x.shape), bias.new_empty(bias.shape)


def _refuse_second_derivative(_ctx: FunctionCtx, *_cotangents: torch.Tensor) -> None:
    message = "bias_gelu has no second derivative"
    raise RuntimeError(message)


# torch.compile traces with tensors that have shapes but no elements.
torch.library.register_fake(bias_gelu, _shape_of_result)
torch.library.register_fake(bias_gelu_, _no_result)
torch.library.register_fake(_gradients, _shapes_of_gradients)
torch.library.register_autograd(bias_gelu, _backward, setup_context=_save)
torch.library.register_autograd(_gradients, _refuse_second_derivative)
