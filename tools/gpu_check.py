"""Builds and runs all that needs a GPU, the most telling first. It downloads nothing.

The workloads come first, since each is also checked against the CPU; then the tests, PyTorch and
the sanitizers. Each has the GPU to itself, and a step that runs out of time keeps what it printed.
"""

import math
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build" / "gpu-check"
TESTS: list[str | Path] = [
    BUILD / "test" / "cuda" / "weft_test_cuda",
    "--test-suite-exclude=absent",
]
# Under a sanitizer these would take minutes.
HUGE_CASES = "--test-case-exclude=indices go past*,a sum of floats does not stall"
SANITIZERS = ("memcheck", "racecheck", "synccheck")
DEADLINE = time.monotonic() + 540


class Step:
    """A command that runs in the background, with its output in a file."""

    def __init__(self, name: str, command: Sequence[str | Path]) -> None:
        """Starts it."""
        self.name = name
        self.log = BUILD / f"{name}.log"
        self.start = time.monotonic()
        with self.log.open("w") as log:
            self.process = subprocess.Popen(command, cwd=ROOT, stdout=log, stderr=subprocess.STDOUT)

    def passes(self, reserve: float = 0) -> bool:
        """Waits until `reserve` seconds are left at most, and shows the end of a failure."""
        try:
            verdict = "FAILED" if self.process.wait(DEADLINE - reserve - time.monotonic()) else "ok"
        except subprocess.TimeoutExpired:
            self.process.kill()
            verdict = "OUT OF TIME"
        print(f"{self.name}: {verdict} after {time.monotonic() - self.start:.0f} s", flush=True)
        if verdict != "ok":
            print(self.log.read_text()[-2000:], f"\nThe whole output is in {self.log}", flush=True)
        return verdict == "ok"

    def figures(self) -> dict[str, tuple[float, float]]:
        """The lines of its output that are a name and two numbers."""
        found = {}
        for line in self.log.read_text().splitlines():
            try:
                name, first, second = line.split()
                found[name] = (float(first), float(second))
            except ValueError:
                continue
        return found


def table(weft: dict[str, tuple[float, float]], peers: dict[str, tuple[float, float]]) -> str:
    """From weft's times and least bytes, and the times of eager and of compiled PyTorch."""
    copy_ms, copy_bytes = weft.get("copy", (math.nan, math.nan))
    lines = [f"{'':12}{'ms':>8}{'GB/s':>8}{'of copy':>9}{'eager/weft':>12}{'compiled/weft':>15}"]
    ratios: tuple[list[float], list[float]] = ([], [])
    for name, (ms, least_bytes) in weft.items():
        share = least_bytes / ms / (copy_bytes / copy_ms)
        lines.append(f"{name:12}{ms:8.3f}{least_bytes / ms / 1e6:8.0f}{share:9.0%}")
        for width, peer_ms, seen in zip((12, 15), peers.get(name, ()), ratios, strict=False):
            lines[-1] += f"{peer_ms / ms:{width}.2f}"
            seen.extend([] if math.isnan(peer_ms) else [peer_ms / ms])
    eager, compiled = (statistics.geometric_mean(seen) if seen else math.nan for seen in ratios)
    return "\n".join([*lines, f"{'geometric mean':37}{eager:12.2f}{compiled:15.2f}"])


def sanitize() -> bool:
    """Runs the tests under each of compute-sanitizer's tools at once."""
    if shutil.which("compute-sanitizer") is None:
        print("compute-sanitizer: NOT FOUND")
        return False
    command = ["compute-sanitizer", "--error-exitcode=1", "--report-api-errors=no"]
    steps = [Step(tool, [*command, f"--tool={tool}", *TESTS, HUGE_CASES]) for tool in SANITIZERS]
    return [step.passes() for step in steps].count(False) == 0


def main() -> int:
    """Returns 0 if every step has passed."""
    build: list[str | Path] = ["cmake", "--build", BUILD]
    if not Step("build", [*build, "--target", "weft_gpu_bench"]).passes():
        return 1
    weft = Step("workloads", [BUILD / "bench" / "gpu" / "weft_gpu_bench"])
    rest = Step("build_tests", ["nice", *build])
    results = [weft.passes(reserve=240)]
    print(weft.log.read_text().partition("\n")[0], table(weft.figures(), {}), sep="\n", flush=True)
    is_built = rest.passes(reserve=210)
    if is_built:
        results.append(Step("tests", TESTS).passes(reserve=150))
    peers = Step("pytorch", [sys.executable, ROOT / "bench" / "gpu" / "torch_peers.py"])
    results.append(peers.passes(reserve=60))
    print(table(weft.figures(), peers.figures()), flush=True)
    results.append(is_built and sanitize())
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
