"""Checks that includes run one way between the library's folders."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# A file may include those of its own folder and of the folders before it.
ORDER = [
    "kernels",
    "kernels/simd",
    "kernels/math",
    "kernels/ops",
    "kernels/ir",
    "kernels/random",
    "kernels/cpu",
    "kernels/cuda",
    "kernels/cuda/planned",
    "kernels/cuda/nest",
    "engine/shape",
    "engine/tree",
    "engine/lower",
    "engine/nodes",
    "engine/nest",
    "engine/plan",
    "engine/cpu",
    "engine/cpu/nest",
    "engine/diagnostics",
    "engine/parts",
    "engine/passes",
    "engine/io/files",
    "engine/io/arrays",
    "engine/io/npy",
    "engine/io/archives",
    "engine/io",
    "engine/mpi",
    "engine/cuda/runtime",
    "engine/cuda",
    "engine/cuda/planned",
    "engine/cuda/nest",
    "engine/cuda/passes",
    "engine",
    "include",
]
# Nor may the GPU's back end include the CPU's: what they share is in an earlier folder.
CPU = {"kernels/cpu", "engine/cpu/nest", "engine/cpu"}
GPU = {folder for folder in ORDER if "/cuda" in folder}

INCLUDE = re.compile(r'^\s*#\s*include (?:<weft/([^>]+)>|"([^"]+)")', re.MULTILINE)


def folder_of(path: Path) -> str:
    """The folder of a path from the root of the project. All public headers count as one."""
    return path.parent.as_posix() if path.parts[0] in ("engine", "kernels") else "include"


def faults_of(path: Path, text: str) -> Iterator[str]:
    """What is wrong with the includes of one file."""
    folder = folder_of(path)
    if folder not in ORDER:
        yield f"{path}: give {folder}/ a place in tools/check_includes.py"
        return
    for header, quoted in INCLUDE.findall(text):
        if quoted:
            yield f'{path}: write "{quoted}" as <weft/...>'
            continue
        other = folder_of(Path(header))
        if other not in ORDER[: ORDER.index(folder) + 1] or (folder in GPU and other in CPU):
            yield f"{path}: {folder}/ may not include {header}"


def main() -> int:
    root = Path(sys.argv[1])
    faults = [
        fault
        for top in ("include", "engine", "kernels")
        for path in sorted((root / top).rglob("*.*"))
        for fault in faults_of(path.relative_to(root), path.read_text())
    ]
    print("\n".join(faults) or "includes run one way")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
