"""check_assembly.py ASSEMBLY SOURCE checks the vector loops in the assembly text of a source file.

No loop may fall back to scalars or to narrower registers, and each instruction that the comments of
SOURCE list for the target must occur on a whole register.
"""

import re
import sys
from dataclasses import dataclass
from pathlib import Path

LABEL = re.compile(r"^(_Z[\w.]+):", re.MULTILINE)
INSTRUCTION = re.compile(r"^\t([a-z][\w.]*)[ \t]*(.*)$", re.MULTILINE)
# By their mangled names. A fold on one lane is for rows that are shorter than a register.
LOOP = re.compile(
    r"8map_loopI|FoldLoopsI.*Li(?!1E)\d+EE(5along|6across)E|14BatchRejectionI.*7attemptE"
)


@dataclass(frozen=True)
class Target:
    """Patterns of one instruction set's assembly, each on a mnemonic, a space and operands."""

    name: str
    whole: str  # Names a whole register.
    partial: str  # Is arithmetic on less than that.
    lane: str  # Moves a single lane.


AVX512 = Target(
    "AVX-512",
    whole=r"%zmm",
    partial=r"^v(add|sub|mul|div|sqrt|min|max|fn?m(add|sub)\d+|rndscale|round|cmp\w*)[sp][sd] "
    r"(?!.*%zmm)|^v(cvtts[sd]2|cvts[sd]2|u?comis)|^i?div",
    lane=r"^(vpinsr|vpextr|vinsertps|vextractps)",
)
NEON = Target(
    "NEON",
    whole=r"\bv\d+\.(16b|8h|4s|2d)\b",
    partial=r"^f(add|sub|mul|div|sqrt|n?madd|n?msub|rint\w|cmpe?|csel|cvt\w*) [hsdwx]\d|^[su]div",
    lane=r"^(ins|umov|smov) |^(mov|ld1|st1) .*\[\d+\]",
)
# A loop's arguments may be unpacked from a vector; a pack taken apart has more lanes than this.
MOST_LANE_MOVES = 3


def loops(text: str) -> dict[str, list[str]]:
    """The instructions of each vector loop, by its name."""
    pieces = LABEL.split(text)
    return {
        name: [" ".join(parts) for parts in INSTRUCTION.findall(body)]
        for name, body in zip(pieces[1::2], pieces[2::2], strict=True)
        if LOOP.search(name) and ".cold" not in name
    }


def matching(pattern: str, instructions: list[str]) -> list[str]:
    """Those of `instructions` that have `pattern`."""
    return [instruction for instruction in instructions if re.search(pattern, instruction)]


def faults_of(instructions: list[str], target: Target) -> list[str]:
    """What is wrong with one loop."""
    faults = [f"has {found}" for found in matching(target.partial, instructions)[:1]]
    if not matching(rf"{target.whole}|\bq\d", instructions):
        faults.append("has no whole register")
    if len(moves := matching(target.lane, instructions)) > MOST_LANE_MOVES:
        faults.append(f"moves {len(moves)} single lanes")
    return faults


def main() -> int:
    """Checks the two files that are named on the command line."""
    text, source = (Path(name).read_text() for name in sys.argv[1:])
    target = AVX512 if "%rdi" in text else NEON
    found = loops(text)
    faults = [f"{name} {f}" for name, loop in found.items() for f in faults_of(loop, target)]
    whole = [each for loop in found.values() for each in matching(target.whole, loop)]
    listed = " ".join(re.findall(rf"^// {target.name}: (.*)$", source, re.MULTILINE)).split()
    faults += [f"no loop has {name}" for name in listed if not matching(f"^({name}) ", whole)]
    print(*faults, f"{target.name}: {len(found)} loops, {len(faults)} faults", sep="\n")
    return 1 if faults or not listed else 0


if __name__ == "__main__":
    sys.exit(main())
