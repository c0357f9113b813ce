"""Times the sampling, KL and qmul workloads in NumPy and eager PyTorch, at the sizes of weft_bench.

Run it with a Python that has both, right after `./dev bench sampling distributions quantized`.
"""

import statistics
import sys
import time
from collections.abc import Callable

import numpy as np
import torch
from torch.distributions import Categorical, kl_divergence

N = 1 << 24
R = 4096
ROUNDS = 7

Work = Callable[[], object]
random = np.random.default_rng(0)


def dropout() -> tuple[Work, Work]:
    """Keeps nine tenths of the elements, and scales them."""
    x = random.standard_normal(N, dtype=np.float32)
    t = torch.from_numpy(x)
    return (
        lambda: x * (random.random(N, dtype=np.float32) < 0.9) / np.float32(0.9),
        lambda: torch.nn.functional.dropout(t, 0.1),
    )


def monte_carlo() -> tuple[Work, Work]:
    """The mean payoff of a call option."""

    def in_numpy() -> object:
        paths = random.standard_normal(N, dtype=np.float32)
        return np.maximum(np.exp(0.03 + 0.2 * paths) - 1, 0).mean()

    return in_numpy, lambda: torch.randn(N).mul_(0.2).add_(0.03).exp_().sub_(1).relu_().mean()


def next_token() -> tuple[Work, Work]:
    """One draw from each row of logits, at a temperature."""
    z = random.standard_normal((64, 50257), dtype=np.float32)
    t = torch.from_numpy(z)

    def in_numpy() -> object:
        scaled = z / np.float32(0.8)
        totals = np.exp(scaled - scaled.max(-1, keepdims=True)).cumsum(-1)
        return (totals < random.random((64, 1), dtype=np.float32) * totals[:, -1:]).sum(-1)

    return in_numpy, lambda: Categorical(logits=t / 0.8, validate_args=False).sample()


def kl(p_shape: tuple[int, ...], q_shape: tuple[int, ...]) -> tuple[Work, Work]:
    """The KL divergence of categorical distributions that are given by logits."""
    p = random.standard_normal(p_shape, dtype=np.float32)
    q = random.standard_normal(q_shape, dtype=np.float32)

    def in_numpy() -> object:
        shifted = [z - z.max(-1, keepdims=True) for z in (p, q)]
        log_p, log_q = (z - np.log(np.exp(z).sum(-1, keepdims=True)) for z in shifted)
        return (np.exp(log_p) * (log_p - log_q)).sum(-1)

    def in_torch() -> object:
        pair = [Categorical(logits=torch.from_numpy(z), validate_args=False) for z in (p, q)]
        return kl_divergence(*pair)

    return in_numpy, in_torch


def qmul(b_shape: tuple[int, ...]) -> tuple[Work, Work]:
    """The product of two tensors of uint8 codes; PyTorch has a kernel for it."""
    a = random.integers(0, 256, (R, R), dtype=np.uint8)
    b = random.integers(0, 256, b_shape, dtype=np.uint8)
    qa = torch._make_per_tensor_quantized_tensor(torch.from_numpy(a), 0.02, 120)
    qb = torch._make_per_tensor_quantized_tensor(torch.from_numpy(b), 0.03, 100)

    def in_numpy() -> object:
        product = (a - np.float32(120)) * (b - np.float32(100))
        steps = np.rint(product * np.float32(0.02 * 0.03 / 0.05))
        return (steps + 128).clip(0, 255).astype(np.uint8)

    return in_numpy, lambda: torch.ops.quantized.mul(qa, qb, 0.05, 128)


def median_ms(work: Work) -> float:
    """The median of several runs, after one that warms the allocator."""
    work()
    times = []
    for _ in range(ROUNDS):
        start = time.perf_counter()
        work()
        times.append(1000 * (time.perf_counter() - start))
    return statistics.median(times)


def main() -> None:
    """Prints one row for each workload."""
    workloads: dict[str, Callable[[], tuple[Work, Work]]] = {
        "dropout": dropout,
        "monte_carlo": monte_carlo,
        "next_token": next_token,
        "kl_rows": lambda: kl((1, R), (R, R)),
        "kl_pairs": lambda: kl((256, 1, 1024), (256, 1024)),
        "qmul": lambda: qmul((R,)),
        "qmul_column": lambda: qmul((R, 1)),
    }
    threads = torch.get_num_threads()
    print(f"ms: NumPy {np.__version__}, PyTorch {torch.__version__} on {threads} threads")
    for name in sys.argv[1:] or workloads:
        in_numpy, in_torch = workloads[name]()
        print(f"{name:12} {median_ms(in_numpy):8.1f} {median_ms(in_torch):8.1f}")


if __name__ == "__main__":
    main()
