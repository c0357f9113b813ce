"""PyTorch on the CPU, eager and compiled: the natural statements, or faster forms of them."""

import ctypes
import sys
from functools import cache, partial
from pathlib import Path

import torch
from torch import Tensor
from torch._inductor import config, cpu_vec_isa

import constants as k
from task import Form, Statement, Task
from torch_statements import LOSSES, STATEMENTS


def chain(a: Tensor, b: Tensor, c: Tensor, d: Tensor, out: Tensor) -> Tensor:
    torch.addcmul(c, a, b, out=out)
    return out.mul_(a - d).addcmul_(b, b, value=0.5).sub_(c)


def bias_gelu(x: Tensor, bias: Tensor, out: Tensor) -> Tensor:
    return torch.ops.aten.gelu_(torch.add(x, bias, out=out), approximate="tanh")


def image(pixels: Tensor, mean: Tensor, spread: Tensor, out: Tensor) -> Tensor:
    """The channels' values are repeated along a line, so that the inner loops are long."""
    width = pixels.shape[-2]
    lines = out.copy_(pixels).view(-1, width * len(mean))
    return lines.div_(255).sub_(mean.repeat(width)).div_(spread.repeat(width))


def image_by_lines(pixels: Tensor, mean: Tensor, spread: Tensor) -> Tensor:
    width = pixels.shape[-2]
    return STATEMENTS["image"](pixels.flatten(-2), mean.repeat(width), spread.repeat(width))


def stencil(u: Tensor, out: Tensor) -> Tensor:
    centre = u[1:-1, 1:-1]
    torch.add(u[:-2, 1:-1], u[2:, 1:-1], out=out)
    out.add_(u[1:-1, :-2]).add_(u[1:-1, 2:]).sub_(centre, alpha=4)
    return torch.add(centre, out, alpha=k.HEAT_RATE, out=out)


def kl(p: Tensor, q: Tensor) -> Tensor:
    log_p = p.log_softmax(-1)
    return (log_p - q.log_softmax(-1)).mul_(log_p.exp()).sum(-1)


def dropout(x: Tensor, out: Tensor) -> Tensor:
    return out.uniform_().lt_(k.KEEP_RATE).mul_(x).div_(k.KEEP_RATE)


def monte_carlo(draws: int) -> Tensor:
    return torch.empty(draws).normal_(k.DRIFT, k.VOLATILITY).exp_().sub_(1).relu_().mean()


def repeated(parameter: float, draws: int) -> Tensor:
    """PyTorch's samplers take a parameter for each draw."""
    return torch.tensor(float(parameter)).expand(draws)


def binomial(trials: int, draws: int) -> Tensor:
    return torch.binomial(repeated(trials, draws), repeated(k.CHANCE, draws))


def next_token(z: Tensor) -> Tensor:
    """One uniform value for each row, where `multinomial` would draw one for each logit."""
    totals = (z / k.TEMPERATURE).softmax(-1).cumsum_(-1)
    return torch.searchsorted(totals, torch.rand(len(z), 1) * totals[:, -1:])


def token_of_nucleus(ranked: Tensor, tokens: Tensor) -> Tensor:
    """A draw by top-p from logits that are in descending order."""
    totals = (ranked / k.TEMPERATURE).softmax(-1).cumsum_(-1)
    last = torch.searchsorted(totals, torch.full((len(totals), 1), k.TOP_P))
    marks = torch.rand(len(totals), 1) * totals.gather(-1, last)
    return tokens.gather(-1, torch.searchsorted(totals, marks))


def scatter_add(indices: Tensor, values: Tensor, bins: Tensor) -> None:
    bins.scatter_add_(0, indices, values)


EAGER: dict[str, Statement] = STATEMENTS | {
    "triad": lambda b, c, out: torch.add(b, c, alpha=3, out=out),
    "chain": chain,
    "bias_gelu": bias_gelu,
    "outer": lambda row, col, out: torch.mul(row.exp(), col, out=out).add_(col.sin()),
    "image": image,
    "stencil": stencil,
    "kmeans": lambda x, c: torch.cdist(
        x[:, 0], c, compute_mode="donot_use_mm_for_euclid_dist"
    ).argmin(-1),
    "kl_rows": kl,
    "kl_pairs": kl,
    "dropout": dropout,
    "monte_carlo": monte_carlo,
    "normal": lambda out: out.normal_(),
    "gamma": lambda draws: torch._standard_gamma(repeated(k.CONCENTRATION, draws)),
    "poisson_small": lambda draws: torch.poisson(repeated(k.SMALL_RATE, draws)),
    "poisson_large": lambda draws: torch.poisson(repeated(k.LARGE_RATE, draws)),
    "binomial_small": lambda draws: binomial(k.FEW_TRIALS, draws),
    "binomial_large": lambda draws: binomial(k.MANY_TRIALS, draws),
    "permutation": lambda out: torch.randperm(len(out), out=out),
    "next_token": next_token,
    "cumsum_first": lambda x, out: torch.cumsum(x, 0, out=out),
    "cumsum_last": lambda x, out: torch.cumsum(x, 1, out=out),
    "sort": lambda x: x.sort().values,
    "argsort": lambda x: x.argsort(),
    "topk": lambda x: x.topk(k.TOP_K).indices,
    **dict.fromkeys(["top_k_p_one", "top_k_p"], lambda z: token_of_nucleus(*z.topk(k.TOP_K))),
    **dict.fromkeys(["top_p_one", "top_p"], lambda z: token_of_nucleus(*z.sort(descending=True))),
    "scatter_few": scatter_add,
    "scatter_many": scatter_add,
}
COMPILED: dict[str, Statement] = STATEMENTS | {"image": image_by_lines, "next_token": next_token}


def quantized_product(task: Task) -> Form:
    """PyTorch's own kernel, on operands that are quantized tensors already."""
    a, b = map(torch.from_numpy, task.inputs)
    a = torch._make_per_tensor_quantized_tensor(a, k.A_SCALE, k.A_ZERO)
    b = torch._make_per_tensor_quantized_tensor(b, k.B_SCALE, k.B_ZERO)
    call = partial(torch.ops.quantized.mul, a, b, k.PRODUCT_SCALE, k.PRODUCT_ZERO)
    return Form(call, lambda product: [product.int_repr()])


def bind(statement: Statement, task: Task) -> Form:
    """A statement on tensors that share the task's memory."""
    inputs = map(torch.from_numpy, task.inputs)
    return Form(partial(statement, *inputs, **task.keywords(statement, torch.from_numpy)))


def gradient_form(loss: Statement, task: Task) -> Form:
    """The value, and a gradient by each of the first inputs."""
    inputs = list(map(torch.from_numpy, task.inputs))
    varied = [each.requires_grad_() for each in inputs[: len(task.written) - 1]]

    def call() -> list[Tensor]:
        with torch.enable_grad():
            value = loss(*inputs)
            return [value.detach(), *torch.autograd.grad(value, varied)]

    return Form(call, list)


def eager_form(task: Task) -> Form:
    """Eager PyTorch's form of a task."""
    if task.name in LOSSES:
        return gradient_form(LOSSES[task.name], task)
    return quantized_product(task) if task.name == "qmul" else bind(EAGER[task.name], task)


@cache
def require_vector_code() -> None:
    """Keeps `torch.compile` from falling back to scalar loops, as it does without a word.

    conda-forge's build keeps SLEEF in a library of its own, which compiled kernels do not link.
    """
    for sleef in Path(sys.prefix).glob("lib/libsleef.so"):
        ctypes.CDLL(str(sleef), mode=ctypes.RTLD_GLOBAL)
        config.cpp.vec_isa_ok = True
    if torch.backends.cpu.get_cpu_capability().startswith("AVX") and not cpu_vec_isa.pick_vec_isa():
        message = "torch.compile cannot build vector code with this compiler"
        raise RuntimeError(message)


def compiled_form(task: Task) -> Form:
    """The form under `torch.compile`, for these extents and this many threads only."""
    require_vector_code()
    options = {"cpp.threads": torch.get_num_threads()}
    natural = (COMPILED | LOSSES)[task.name]
    statement = torch.compile(natural, dynamic=False, fullgraph=True, options=options)
    return gradient_form(statement, task) if task.name in LOSSES else bind(statement, task)
