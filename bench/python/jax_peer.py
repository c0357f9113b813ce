"""The sixteen workloads and the gradients under `jax.jit`, on the CPU."""

from functools import partial

import jax
from jax import Array
from jax import numpy as jnp

import constants as k
from task import Form, Statement, Task

jax.config.update("jax_platforms", "cpu")
# A call is then run by the caller, which saves two wake-ups.
jax.config.update("jax_cpu_enable_async_dispatch", False)


def stencil(u: Array) -> Array:
    centre = u[1:-1, 1:-1]
    around = u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:]
    return centre + k.HEAT_RATE * (around - 4 * centre)


def adam(g: Array, m: Array, v: Array, w: Array) -> list[Array]:
    m = k.BETA1 * m + (1 - k.BETA1) * g
    v = k.BETA2 * v + (1 - k.BETA2) * g * g
    return [m, v, w - k.ADAM_RATE * m / (jnp.sqrt(v) + k.ADAM_EPSILON)]


def kl(p: Array, q: Array) -> Array:
    log_p = jax.nn.log_softmax(p)
    return (jnp.exp(log_p) * (log_p - jax.nn.log_softmax(q))).sum(-1)


def dropout(key: Array, x: Array) -> Array:
    return x * jax.random.bernoulli(key, k.KEEP_RATE, x.shape) / k.KEEP_RATE


def monte_carlo(key: Array, draws: int) -> Array:
    growth = jnp.exp(k.DRIFT + k.VOLATILITY * jax.random.normal(key, (draws,)))
    return jnp.maximum(growth - 1, 0).mean()


def next_token(key: Array, z: Array) -> Array:
    """One uniform value for each row, where `categorical` would draw one for each logit."""
    totals = jax.nn.softmax(z / k.TEMPERATURE).cumsum(-1)
    marks = jax.random.uniform(key, (len(z),)) * totals[:, -1]
    return jax.vmap(jnp.searchsorted)(totals, marks)


def qmul(a: Array, b: Array) -> Array:
    product = (a.astype(jnp.float32) - k.A_ZERO) * (b.astype(jnp.float32) - k.B_ZERO)
    return (jnp.round(product * k.MULTIPLIER) + k.PRODUCT_ZERO).clip(0, 255).astype(jnp.uint8)


STATEMENTS: dict[str, Statement] = {
    "triad": lambda b, c: b + 3 * c,
    "chain": lambda a, b, c, d: (a * b + c) * (a - d) + 0.5 * b * b - c,
    "bias_gelu": lambda x, bias: jax.nn.gelu(x + bias),
    "outer": lambda row, col: jnp.exp(row) * col + jnp.sin(col),
    "image": lambda pixels, mean, spread: (pixels / 255 - mean) / spread,
    "stencil": stencil,
    "softmax": lambda x: jax.nn.softmax(x),
    "layer_norm": lambda x, g, b: jax.nn.standardize(x, epsilon=k.NORM_EPSILON) * g + b,
    "kmeans": lambda x, c: jnp.square(x - c).sum(-1).argmin(-1),
    "kl_rows": kl,
    "kl_pairs": kl,
    "dropout": dropout,
    "monte_carlo": monte_carlo,
    "next_token": next_token,
    "qmul": qmul,
}


def regression(w: Array, b: Array, x: Array, labels: Array) -> Array:
    return -jnp.take_along_axis(jax.nn.log_softmax(x @ w + b), labels[:, None], -1).mean()


def mixture(means: Array, log_spreads: Array, z: Array, x: Array) -> Array:
    terms = -jnp.square((x[:, None] - means) / jnp.exp(log_spreads)) / 2 - log_spreads
    joint = jax.nn.log_softmax(z) + (terms - k.LOG_ROOT_TWO_PI).sum(-1)
    return jax.nn.logsumexp(joint, -1).mean()


LOSSES: dict[str, Statement] = {
    "grad_bias_gelu": lambda x, bias: jax.nn.gelu(x + bias).sum(),
    "grad_layer_norm": lambda x, g, b, y: jnp.square(STATEMENTS["layer_norm"](x, g, b) - y).mean(),
    "grad_kl_rows": lambda p, q: kl(p, q).sum(),
    "grad_regression": regression,
    "grad_mixture": mixture,
}


def gradient_form(task: Task) -> Form:
    """The value, and a gradient by each of the first inputs."""
    both = jax.value_and_grad(LOSSES[task.name], argnums=range(len(task.written) - 1))
    start = partial(jax.jit(both), *map(jax.device_put, task.inputs))
    return Form(lambda: jax.block_until_ready(start()), lambda pair: [pair[0], *pair[1]])


def adam_form(task: Task) -> Form:
    """Each step is given the buffers of the last, so that it can update them in place."""
    step = jax.jit(adam, donate_argnums=(1, 2, 3))
    g, *state = map(jnp.array, task.inputs)

    def call() -> object:
        state[:] = step(g, *state)
        return state[-1].block_until_ready()

    return Form(call, lambda _: state)


def form(task: Task) -> Form:
    """JAX's form of a task."""
    if task.name == "adam":
        return adam_form(task)
    if task.name in LOSSES:
        return gradient_form(task)
    statement = STATEMENTS[task.name]
    keywords = task.keywords(statement, jnp.asarray)
    key = [jax.random.key(0)] if task.draws else []
    inputs = map(jax.device_put, task.inputs)
    start = partial(jax.jit(statement, static_argnames=list(keywords)), *key, *inputs, **keywords)
    return Form(lambda: start().block_until_ready())
