"""Checks that the reference has each public name.

It relies on clang-format, which starts each member of a namespace in the first column.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from manual.pages import CODE_SPAN, PageError, parts_of, table_rows

LAYERS = ("include", "engine", "kernels")
NAMESPACE_START = re.compile(r"(?:inline )?namespace ?([^={]*?) ?\{$")
NOT_A_NAME = re.compile(r"$|[\s#/{}]|template\b|static_assert\b|extern \"C\"|namespace\b|WEFT_ON_")
DECLARATION = re.compile(
    r"(?:class|struct|concept|using|enum class) (?:\[\[\w+\]\] )?(\w+)"
    r"|.*?\b(operator)\W"
    r"|.*?\b(?!decltype\b)(\w+)(?:\(|\{| =)"
)


def public_lines(header: Path) -> Iterator[tuple[int, str]]:
    """The numbered lines that are inside `weft`, but not inside `detail`."""
    namespaces: list[str] = []
    for number, line in enumerate(header.read_text(encoding="utf-8").splitlines(), 1):
        if start := NAMESPACE_START.match(line):
            namespaces.append(start[1])
        elif line.startswith("}  // namespace"):
            namespaces.pop()
        else:
            path = "::".join(namespaces).split("::")
            if path[0] == "weft" and "detail" not in path:
                yield number, line


def public_names(header: Path) -> Iterator[tuple[int, str]]:
    """The line and the name of each public declaration, operators and members aside."""
    for number, line in public_lines(header):
        if NOT_A_NAME.match(line):
            continue
        declaration = DECLARATION.match(line)
        if declaration is None:
            raise PageError(header, number, "cannot tell which name this line declares")
        if name := declaration[1] or declaration[3]:
            yield number, name


def listed_names(reference: Path) -> set[str]:
    """The words in the code of the tables' first columns."""
    prose = [part for part in parts_of(reference) if part.kind == "prose"]
    cells = " ".join(row[0] for part in prose for _, row in table_rows(part))
    return set(re.findall(r"\w+", " ".join(CODE_SPAN.findall(cells))))


def name_faults(root: Path) -> list[PageError]:
    """The public names that docs/reference.md lacks."""
    listed = listed_names(root / "docs" / "reference.md")
    files = (file for layer in LAYERS for file in (root / layer).rglob("*"))
    return [
        PageError(header, line, f"'{name}' is public, but has no row in docs/reference.md")
        for header in sorted(file for file in files if file.suffix in (".hpp", ".cuh"))
        for line, name in public_names(header)
        if name not in listed
    ]
