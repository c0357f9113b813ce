"""Fails unless the given PTX files hold a kernel, and each kernel writes to global memory.

nvcc compiles a kernel that reaches host-only code to an empty one, at times without a word.
"""

import re
import sys
from pathlib import Path

# A definition, as opposed to a declaration, has a body, which ends on a brace in the first column.
DEFINITION = re.compile(
    r"\.(?P<kind>entry|func)\s+(?:\([^)]*\)\s*)?(?P<name>[\w$]+)[^;{]*\{(?P<body>.*?)^\}$",
    re.DOTALL | re.MULTILINE,
)
CALL = re.compile(r"\bcall(?:\.uni)?\s+(?:\([^)]*\)\s*,\s*)?([\w$]+)")
# A write that names no state space goes through a generic pointer, which may be a global one.
GLOBAL_WRITE = re.compile(r"(?<![\w.%])(?:st|atom|red)\.(?!\S*(?:param|local|shared))")


def writes(name: str, bodies: dict[str, str]) -> bool:
    """Whether the function `name`, or one that it calls, writes to global memory."""
    body = bodies.get(name, "")
    others = {other: text for other, text in bodies.items() if other != name}
    return bool(GLOBAL_WRITE.search(body)) or any(writes(f, others) for f in CALL.findall(body))


def kernels(ptx: str) -> dict[str, bool]:
    """Maps the name of each kernel in `ptx` to whether it writes to global memory."""
    definitions = list(DEFINITION.finditer(re.sub(r"//.*", "", ptx)))
    bodies = {found["name"]: found["body"] for found in definitions}
    return {d["name"]: writes(d["name"], bodies) for d in definitions if d["kind"] == "entry"}


def main() -> int:
    """Checks the files named on the command line."""
    found = [item for path in sys.argv[1:] for item in kernels(Path(path).read_text()).items()]
    empty = [name for name, stores in found if not stores]
    for name in empty:
        print(f"this kernel stores nothing: {name}")
    print(f"{len(found)} kernels, of which {len(empty)} store nothing")
    return 0 if found and not empty else 1


if __name__ == "__main__":
    sys.exit(main())
