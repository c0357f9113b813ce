"""Draws an SVG chart from the file that `./dev bench --json=FILE` writes.

Each large and each everyday workload has a line, with a mark for each rival at its time over
weft's. There is a panel for each thread count. Only the standard library is needed.
"""

import argparse
import json
import math
import statistics
import sys
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any

LARGE = (
    *("triad", "chain", "bias_gelu", "outer", "image", "stencil", "adam", "softmax", "layer_norm"),
    *("kmeans", "kl_rows", "kl_pairs", "dropout", "monte_carlo", "next_token", "qmul"),
)
EVERYDAY = (
    *("lennard_jones", "rotate", "lattice_boltzmann", "colour_matrix", "complex_product"),
    *("mean_pool", "tiny_kmeans", "group_norm", "standardise", "by_row", "short_softmax"),
    *("one_row", "two_exponentials", "oscillators", "interpolate", "nine_point"),
)
# Each set of workloads, under the name of the line that has its geometric mean.
SETS = {"large, mean": LARGE, "everyday, mean": EVERYDAY}
# Each rival's label, colour and outline around the origin. No two outlines are alike.
RIVALS = {
    "op_by_op": ("op by op", "#999999", "m-1.5-6h3v12h-3z"),
    "numpy": ("NumPy", "#56b4e9", "m-4-4h8v8h-8z"),
    "torch": ("eager PyTorch", "#d55e00", "m0-5.5l5.5 10h-11z"),
    "torch_compile": ("torch.compile", "#e69f00", "m0 5.5l5.5-10h-11z"),
    "jax": ("JAX", "#cc79a7", "m0-6l5 6l-5 6l-5-6z"),
    "xtensor": ("xtensor", "#009e73", "m-1.5-5h3v3.5h3.5v3h-3.5v3.5h-3v-3.5h-3.5v-3h3.5z"),
    "mkl": ("MKL", "#7f3fbf", "m-5.5-4.5h11l-3 9h-5z"),
    "eigen": ("Eigen", "#003f7f", "m-4.5 0a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0-9 0z"),
    "loop": ("plain loop", "#000000", "m-5-5h10l-10 10h10z"),
}
LEFT, TOP, PANEL, GAP, LINE = 150, 98, 370, 30, 20

# For each line of a panel, each rival's time over weft's.
Ratios = dict[str, dict[str, float]]


@dataclass(frozen=True)
class Axis:
    """A logarithmic scale from 2**low to 2**high, across the panel that starts at `left`."""

    left: float
    low: int
    high: int

    def place(self, ratio: float) -> float:
        """The x coordinate of a ratio."""
        return self.left + PANEL * (math.log2(ratio) - self.low) / (self.high - self.low)


def mean_of(lines: list[dict[str, float]]) -> dict[str, float]:
    """Each rival's geometric mean, over the lines that have it."""
    seen = {who: [line[who] for line in lines if who in line] for who in RIVALS}
    return {who: statistics.geometric_mean(values) for who, values in seen.items() if values}


def ratios_of(results: list[dict[str, Any]], threads: int) -> Ratios:
    """From the results at one size. The variants of an everyday workload count as one, and there a
    rival may keep to one thread."""
    times: dict[tuple[str, str], float] = {}
    lines_of: dict[str, str] = {}
    for result in results:
        name, who = result["workload"], result["contestant"]
        is_everyday = result["group"] == "everyday"
        may_be_alone = is_everyday and who != "weft"
        if result["seconds"] and result["threads"] in (threads, 1 if may_be_alone else threads):
            times[name, who] = min(times.get((name, who), math.inf), result["seconds"])
            lines_of[name] = next((x for x in EVERYDAY if is_everyday and name.startswith(x)), name)
    variants = {
        name: {who: times[name, who] / own for who in RIVALS if (name, who) in times}
        for name in lines_of
        if (own := times.get((name, "weft")))
    }
    ratios: Ratios = {}
    for mean, names in SETS.items():
        lines = {x: mean_of([v for k, v in variants.items() if lines_of[k] == x]) for x in names}
        ratios |= lines | {mean: mean_of(list(lines.values()))}
    return {name: line for name, line in ratios.items() if line}


def text(x: float, y: float, words: str, anchor: str = "start", style: str = "") -> str:
    """A label, centred on `y`."""
    return f'<text x="{x:.1f}" y="{y + 4}" text-anchor="{anchor}" {style}>{escape(words)}</text>'


def mark(x: float, y: float, rival: str) -> str:
    """A rival's symbol."""
    _, colour, outline = RIVALS[rival]
    return f'<path d="M{x:.1f} {y}{outline}" fill="{colour}" stroke="white" stroke-width="0.6"/>'


def rule(x: float, y: float, step: str, colour: str) -> str:
    """A straight line."""
    return f'<path d="M{x:.1f} {y}{step}" stroke="{colour}"/>'


def panel(threads: int, ratios: Ratios, names: list[str], axis: Axis) -> list[str]:
    """The lines at one thread count. The side on which weft loses is shaded."""
    height = LINE * len(names)
    title = f"{threads} thread{'s' * (threads > 1)}"
    losses = f'x="{axis.left}" y="{TOP}" width="{axis.place(1) - axis.left:.1f}" height="{height}"'
    parts = [
        text(axis.left + PANEL / 2, TOP - 12, title, "middle", 'font-weight="bold"'),
        f'<rect {losses} fill="#fbeaea"/>',
    ]
    for power in range(axis.low, axis.high + 1):
        x = axis.place(2**power)
        parts.append(rule(x, TOP, f"v{height}", "#dddddd" if power else "black"))
        parts.append(
            text(x, TOP + height + 12, f"{2**power}" if power >= 0 else f"1/{2**-power}", "middle")
        )
    for row, name in enumerate(names):
        y = TOP + LINE * (row + 0.5)
        parts.append(rule(axis.left, y, f"h{PANEL}", "#888888" if name in SETS else "#eeeeee"))
        parts += [mark(axis.place(ratio), y, who) for who, ratio in ratios.get(name, {}).items()]
    return parts


def legend(rivals: list[str]) -> list[str]:
    """The rivals' symbols and labels, in one line."""
    parts = []
    x = 22.0
    for who in rivals:
        label = RIVALS[who][0]
        parts += [mark(x, 60, who), text(x + 10, 60, label)]
        x += 34 + 6.5 * len(label)
    return parts


def chart(panels: dict[int, Ratios], subtitle: str) -> str:
    """The whole picture."""
    lines = [line for ratios in panels.values() for line in ratios.values()]
    logs = [math.log2(ratio) for line in lines for ratio in line.values()]
    low, high = min(-1, math.floor(min(logs))), max(1, math.ceil(max(logs)))
    every = [name for mean, names in SETS.items() for name in (*names, mean)]
    names = [name for name in every if any(name in ratios for ratios in panels.values())]
    width = LEFT + max(2, len(panels)) * (PANEL + GAP) - 10
    height = TOP + LINE * len(names) + 30
    title = "Each rival's time over weft's: right of 1, weft is faster"
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="12">',
        f'<rect width="{width}" height="{height}" fill="white"/>',
        text(16, 18, title, style='font-size="15" font-weight="bold"'),
        text(16, 37, subtitle, style='fill="#555555"'),
        *legend([who for who in reversed(RIVALS) if any(who in line for line in lines)]),
    ]
    for row, name in enumerate(names):
        style = 'font-weight="bold"' if name in SETS else ""
        parts.append(text(LEFT - 12, TOP + LINE * (row + 0.5), name, "end", style))
    for i, (threads, ratios) in enumerate(panels.items()):
        parts += panel(threads, ratios, names, Axis(LEFT + i * (PANEL + GAP), low, high))
    return "\n".join([*parts, "</svg>\n"])


def draw(run: dict[str, Any], size: str) -> str:
    """The chart of one size of a run."""
    results = [result for result in run["results"] if result["size"] == size]
    panels = {
        threads: ratios_of(results, threads)
        for threads in sorted({result["threads"] for result in results})
    }
    if not any(panels.values()):
        raise ValueError(f"the run has no workload with both weft and a rival at the size {size}")
    context = run["context"]
    facts = [f"{size} size", context["processor"], f"{context['pack']} pack", context.get("python")]
    return chart(panels, "; ".join(filter(None, facts)))


def main() -> None:
    """Reads the run and writes the chart."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("json", type=Path)
    parser.add_argument("svg", type=Path)
    parser.add_argument("--size", choices=("large", "l2", "huge"), default="large")
    options = parser.parse_args()
    try:
        options.svg.write_text(draw(json.loads(options.json.read_text()), options.size))
    except (KeyError, TypeError, json.JSONDecodeError):
        sys.exit(f"chart.py: {options.json} was not written by ./dev bench --json")
    except (OSError, ValueError) as error:
        sys.exit(f"chart.py: {error}")


if __name__ == "__main__":
    main()
