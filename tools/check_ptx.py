"""check_ptx.py FOLDER SOURCE PTXAS checks the PTX files in a folder.

Each kernel must write to memory, since nvcc compiles one that reaches host-only code to an empty
one, at times without a word. The PTX of SOURCE must have the nests that its comments list.
Compiled for sm_90, no kernel may spill, or take more registers than its budget.
"""

import os
import re
import subprocess
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

# A definition, as opposed to a declaration, has a body, which ends on a brace in the first column.
DEFINITION = re.compile(
    r"\.(?P<kind>entry|func)\s+(?:\([^)]*\)\s*)?(?P<name>[\w$]+)[^;{]*\{(?P<body>.*?)^\}$",
    re.DOTALL | re.MULTILINE,
)
CALL = re.compile(r"\bcall(?:\.uni)?\s+(?:\([^)]*\)\s*,\s*)?([\w$]+)")
# A write that names no state space goes through a generic pointer, which may be a global one.
GLOBAL_WRITE = re.compile(r"(?<![\w.%])(?:st|atom|red)\.(?!\S*(?:param|local|shared))")
WIDE = r"\b{}(?:\.global)?\.(?:v4\.[busf]32|v2\.[busf]64)\b"
LISTED = re.compile(r"^ *// kernel: (\d+) registers(?:, (\d+) loads, (\d+) stores)?$", re.MULTILINE)
USED = re.compile(r"Compiling entry function '([\w$]+)'.*?Used (\d+) registers", re.DOTALL)
# CUB never launches this one: it only asks which architecture it was compiled for.
CUB_PROBE = re.compile(r"_ZN3cub\w*11EmptyKernel")
# For the kernels that have no budget of their own. Without a bound, ptxas takes up to 255.
MOST_REGISTERS = 128


@dataclass(frozen=True)
class Kernel:
    """What matters of one `.entry`."""

    name: str
    writes: bool
    wide: tuple[int, int]  # Its 128-bit loads and stores.
    registers: int


def registers_in(file: Path, ptxas: str) -> dict[str, int]:
    """The registers that each kernel of a PTX file takes. Exits if one spills."""
    command = [ptxas, "-arch=sm_90", "-v", "-warn-spills", "-Werror", "-o", os.devnull, str(file)]
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    if run.returncode != 0:
        sys.exit(run.stderr)
    return {name: int(count) for name, count in USED.findall(run.stderr)}


def writes(name: str, bodies: dict[str, str]) -> bool:
    """Whether the function `name`, or one that it calls, writes to global memory."""
    body = bodies.get(name, "")
    others = {other: text for other, text in bodies.items() if other != name}
    return bool(GLOBAL_WRITE.search(body)) or any(writes(f, others) for f in CALL.findall(body))


def kernels(file: Path, ptxas: str) -> list[Kernel]:
    """The kernels in a PTX file."""
    definitions = list(DEFINITION.finditer(re.sub(r"//.*", "", file.read_text())))
    bodies = {found["name"]: found["body"] for found in definitions}

    def wide(name: str, instruction: str) -> int:
        return len(re.findall(WIDE.format(instruction), bodies[name]))

    names = [found["name"] for found in definitions if found["kind"] == "entry"]
    used = registers_in(file, ptxas)
    return [Kernel(n, writes(n, bodies), (wide(n, "ld"), wide(n, "st")), used[n]) for n in names]


def unmet(source: Path, found: list[Kernel]) -> list[str]:
    """How the nests differ from those that the comments of `source` list."""
    listed = LISTED.findall(source.read_text())
    wanted = Counter((int(loads), int(stores)) for _, loads, stores in listed if loads)
    have = Counter(kernel.wide for kernel in found)
    faults = [f"no kernel has the wide accesses {pair}, of {list(have)}" for pair in wanted - have]
    if len(found) != len(listed):
        faults.append(f"{source.name} lists {len(listed)} kernels, but has {len(found)}")
    # Which kernel a comment means is not known, so kernels and budgets are paired by rank.
    budgets = sorted(int(registers) for registers, _, _ in listed)
    for kernel, budget in zip(sorted(found, key=lambda k: k.registers), budgets, strict=False):
        if kernel.registers > budget:
            faults.append(f"{kernel.registers} registers, with {budget} allowed: {kernel.name}")
    return faults


def main() -> int:
    """Checks the folder and the source that are named on the command line."""
    folder, source, ptxas = Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3]
    found = {file.name.split(".")[0]: kernels(file, ptxas) for file in folder.glob("*.ptx")}
    every = [kernel for in_file in found.values() for kernel in in_file]
    nests = [kernel for kernel in found.get(source.stem, []) if "NestBody" in kernel.name]
    idle = [k for k in every if not k.writes and not CUB_PROBE.match(k.name)]
    faults = [f"this kernel stores nothing: {k.name}" for k in idle]
    faults += [f"this nest has no 128-bit load: {k.name}" for k in nests if k.wide[0] == 0]
    faults += [
        f"this kernel takes {k.registers} registers: {k.name}"
        for k in every
        if k.registers > MOST_REGISTERS
    ]
    faults += unmet(source, nests)
    print(*faults, f"{len(every)} kernels, {len(faults)} faults", sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
