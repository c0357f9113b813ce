"""Turns the code of a page into C++ programs, and compares what they print with the page."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from manual.pages import CODE_SPAN, PageError, Part, parts_of, table_rows

# Each has a call of weft_add_docs() in the CMake files.
NEEDS = ("weft", "tests", "cuda", "mpi", "interop", "archives", "torch")
MAIN = re.compile(r"^int main\(", re.MULTILINE)
# What cannot stand inside a function. It starts in the first column, and so does its last brace.
FILE_SCOPE = re.compile(
    r"^#include.*\n"
    r"|^namespace .*\{\n(?:.*\n)*?\} +// namespace.*\n"
    r"|^(?:template <.*\n(?: +requires.*\n)?)?"
    r"(?!(?:if|for|while|switch|try|do)\b)"
    r"(?:(?:struct|class) [^;{\n]*|\w[^=(){};\n]*\([^;{}\[]*\)(?: ->[^;{\n]*)? )"
    r"\{(?:.*\};?(?: *//.*)?\n|.*\n(?:.*\n)*?\}.*\n)",
    re.MULTILINE,
)
SEPARATOR = "\f"
# What a plan says that follows from the processor, or from the level of optimisation.
TARGET = re.compile(r"\b\d+ lanes?\b|\b(?:SSE[24]|AVX2|AVX-512|NEON)\b|(?<=planner), since .*")


@dataclass
class Program:
    """One C++ file: a block that has `main`, or a run of a page's other blocks."""

    page: Path
    need: str
    runs: bool = True
    is_whole: bool = False
    blocks: list[Part] = field(default_factory=list)
    outputs: dict[int, Part] = field(default_factory=dict)

    def located(self, block: Part, start: int, end: int) -> str:
        """A piece of a block, whose errors point at the page."""
        text = block.text[start:end]
        return f'#line {block.line_of(start)} "{self.page}"\n{text}' if text.strip() else ""

    def source(self) -> str:
        """The file. Each block opens a scope, so it sees earlier names and may reuse them."""
        if self.is_whole:
            return self.located(self.blocks[0], 0, len(self.blocks[0].text))
        includes, definitions, statements = "", "", ""
        for block in self.blocks:
            statements += "{\n"
            position = 0
            for match in FILE_SCOPE.finditer(block.text):
                statements += self.located(block, position, match.start())
                if match[0].startswith("#include"):
                    includes += self.located(block, *match.span())
                else:
                    definitions += self.located(block, *match.span())
                position = match.end()
            statements += self.located(block, position, len(block.text)) + "std::cout << '\\f';\n"
        statements += "}" * len(self.blocks) + "\n"
        if self.need == "mpi" and "MPI_Init" not in statements:
            statements = f"MPI_Init(&argc, &argv);\n{statements}MPI_Finalize();\n"
        return (
            f"#include <iostream>\n#include <vector>\n#include <weft/weft.hpp>\n{includes}"
            f"using namespace weft;\n{definitions}"
            "int main([[maybe_unused]] int argc, [[maybe_unused]] char** argv) {\n"
            f"{statements}}}\n"
        )

    def output_faults(self, printed: str) -> list[PageError]:
        """The `output` blocks that differ from what their code printed."""
        pieces = printed.split(SEPARATOR) + [""] * len(self.blocks)
        return [
            PageError(self.page, shown.line, f"the code prints this instead:\n{pieces[index]}")
            for index, shown in self.outputs.items()
            if TARGET.sub("", pieces[index]).rstrip() != TARGET.sub("", shown.text).rstrip()
        ]


class Reader:
    """Gathers the programs of one page, part by part."""

    def __init__(self, page: Path) -> None:
        self.page = page
        self.current = Program(page, "weft")
        self.programs = [self.current]
        self.latest = self.current
        self.column: Part | None = None

    def read(self, part: Part) -> None:
        """Takes in the next part."""
        if part.kind == "cpp":
            self.add_code(part)
        elif part.kind == "output":
            self.add_output(part)
        elif part.kind == "comment":
            self.obey(part)
        elif part.kind == "prose" and self.column:
            self.add_column(part, self.column)
            self.column = None

    def add_code(self, block: Part) -> None:
        """Adds a block to the current program, unless it is one by itself."""
        self.latest = self.current
        if MAIN.search(block.text):
            self.latest = Program(self.page, self.current.need, self.current.runs, is_whole=True)
            self.programs.append(self.latest)
        self.latest.blocks.append(block)

    def add_output(self, shown: Part) -> None:
        """Notes what the latest block must print."""
        index = len(self.latest.blocks) - 1
        if index < 0 or index in self.latest.outputs or not self.latest.runs:
            raise PageError(self.page, shown.line, "no block that is run comes before this output")
        if self.latest.need == "mpi" and not self.latest.is_whole:
            cause = "ranks mix the output of their blocks, so only a whole program can show it"
            raise PageError(self.page, shown.line, cause)
        self.latest.outputs[index] = shown

    def add_column(self, prose: Part, title: Part) -> None:
        """Adds each code span under `title`, in the tables of `prose`, as a statement."""
        index, count = None, len(self.current.blocks)
        rows = table_rows(prose)
        headers = {line - 1 for line, cells in rows if set(cells) == {"---"}}
        for line, cells in rows:
            if line in headers:
                index = cells.index(title.text) if title.text in cells else None
            elif index is not None:
                for span in CODE_SPAN.findall(cells[index]):
                    self.add_code(Part("cpp", line, f"{{ {span}; }}\n"))
        if len(self.current.blocks) == count:
            raise PageError(self.page, title.line, f"no code follows in a column '{title.text}'")

    def obey(self, comment: Part) -> None:
        """Acts on a comment. One that means nothing here is refused, since it may be a typo."""
        name, _, value = comment.text.partition(":")
        if comment.text.startswith("cpp\n"):
            self.add_code(Part("cpp", comment.line + 1, comment.text.removeprefix("cpp\n")))
        elif name == "needs" and value.strip() in NEEDS:
            self.current = Program(self.page, value.strip())
            self.programs.append(self.current)
        elif name == "not run" and value.strip() and not self.current.blocks:
            self.current.runs = False
        elif name == "column":
            self.column = Part("comment", comment.line, value.strip())
        else:
            forms = f"'cpp', 'needs: {'|'.join(NEEDS)}', 'column: TITLE'"
            cause = f"a comment is {forms}, or 'not run: REASON' before a program's first block"
            raise PageError(self.page, comment.line, cause)


def programs_of(root: Path, page: Path) -> dict[str, Program]:
    """The programs of a page, by names that suit a CMake target and have the page's folder."""
    reader = Reader(page)
    for part in parts_of(page):
        reader.read(part)
    programs = [program for program in reader.programs if program.blocks]
    place = page.relative_to(root).with_suffix("").as_posix().removeprefix("docs/")
    stem = re.sub(r"\W", "_", place.lower())
    return {f"{stem}_{number}": program for number, program in enumerate(programs, 1)}
