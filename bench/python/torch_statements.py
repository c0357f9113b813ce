"""The sixteen workloads and some losses as natural statements in PyTorch, for CPU and GPU."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

import constants as k


def stencil(u: Tensor) -> Tensor:
    """The interior of a grid after one step of the heat equation."""
    centre = u[1:-1, 1:-1]
    around = u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:]
    return centre + k.HEAT_RATE * (around - 4 * centre)


def adam(g: Tensor, m: Tensor, v: Tensor, w: Tensor) -> None:
    """One update, in place."""
    m.lerp_(g, 1 - k.BETA1)
    v.mul_(k.BETA2).addcmul_(g, g, value=1 - k.BETA2)
    w.addcdiv_(m, v.sqrt().add_(k.ADAM_EPSILON), value=-k.ADAM_RATE)


def kl(p: Tensor, q: Tensor) -> Tensor:
    """The divergence of categorical distributions that are given by logits, with no guards."""
    log_p = p.log_softmax(-1)
    return (log_p.exp() * (log_p - q.log_softmax(-1))).sum(-1)


def monte_carlo(draws: int, device: str = "cpu") -> Tensor:
    """The mean payoff of a call option."""
    return ((k.DRIFT + k.VOLATILITY * torch.randn(draws, device=device)).exp() - 1).relu().mean()


def qmul(a: Tensor, b: Tensor) -> Tensor:
    """The product of uint8 codes. PyTorch's own kernel for it is for eager mode on the CPU only."""
    steps = ((a.float() - k.A_ZERO) * (b.float() - k.B_ZERO) * k.MULTIPLIER).round()
    return (steps + k.PRODUCT_ZERO).clamp(0, 255).to(torch.uint8)


STATEMENTS: dict[str, Callable[..., Any]] = {
    "triad": lambda b, c: torch.add(b, c, alpha=3),
    "chain": lambda a, b, c, d: (a * b + c) * (a - d) + 0.5 * b * b - c,
    "bias_gelu": lambda x, bias: functional.gelu(x + bias, approximate="tanh"),
    "outer": lambda row, col: row.exp() * col + col.sin(),
    "image": lambda x, mean, spread: (x / 255 - mean) / spread,
    "stencil": stencil,
    "adam": adam,
    "softmax": lambda x: x.softmax(-1),
    "layer_norm": lambda x, g, b: functional.layer_norm(x, g.shape, g, b, k.NORM_EPSILON),
    "kmeans": lambda x, c: (x - c).square().sum(-1).argmin(-1),
    "kl_rows": kl,
    "kl_pairs": kl,
    "dropout": lambda x: functional.dropout(x, 1 - k.KEEP_RATE),
    "monte_carlo": monte_carlo,
    "next_token": lambda z: torch.multinomial((z / k.TEMPERATURE).softmax(-1), 1),
    "qmul": qmul,
}


def mixture(means: Tensor, log_spreads: Tensor, z: Tensor, x: Tensor) -> Tensor:
    """The mean log-likelihood of points under normal components with diagonal covariances."""
    terms = -((x[:, None] - means) / log_spreads.exp()).square() / 2 - log_spreads
    return (z.log_softmax(-1) + (terms - k.LOG_ROOT_TWO_PI).sum(-1)).logsumexp(-1).mean()


LOSSES: dict[str, Callable[..., Any]] = {
    "grad_bias_gelu": lambda x, bias: STATEMENTS["bias_gelu"](x, bias).sum(),
    "grad_layer_norm": lambda x, g, b, y: functional.mse_loss(STATEMENTS["layer_norm"](x, g, b), y),
    "grad_kl_rows": lambda p, q: kl(p, q).sum(),
    "grad_regression": lambda w, b, x, labels: functional.cross_entropy(b.addmm(x, w), labels),
    "grad_mixture": mixture,
}
