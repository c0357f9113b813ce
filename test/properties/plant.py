"""Shows that the property tests find faults. Each is planted in a copy of one of the library's
files, which is linked in its place. See docs/contributing/random-trees.md."""

import argparse
import subprocess
import sys
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from laws import BATCH, build_singles, failures_in, parse_options, singles_of
from process import Library
from statements import random_statement
from toolchain import HERE

ROOT = HERE.parent.parent


@dataclass(frozen=True)
class Fault:
    """`right` must occur once in the file. A race or a read past a buffer `may_hide` from a printed
    program, which runs once and has no guard pages."""

    name: str
    file: str
    right: str
    wrong: str
    may_hide: bool = False


FAULTS = [
    Fault(
        "overlap is seen only within 256 bytes",
        "engine/plan/overlap.cpp",
        "first.start + first.length <= second.start",
        "first.start + std::min<index_t>(first.length, 256) <= second.start",
    ),
    Fault(
        "overlap ignores negative strides",
        "engine/plan/overlap.cpp",
        "range.start += std::min<index_t>(stride * (extent - 1), 0);",
        "",
    ),
    Fault(
        "stores share a loop despite overlap",
        "engine/plan/program.cpp",
        " || have_hazard(loop, last, true)",
        "",
    ),
    Fault(
        "checks do not run first",
        "engine/plan/program.cpp",
        "!assignment.is_fresh && put_checks_first(",
        "false && put_checks_first(",
    ),
    Fault(
        "stages merge whatever they read",
        "engine/plan/graph.cpp",
        " && a.inputs == b.inputs",
        "",
    ),
    Fault(
        "a stage forgets the step of its slice",
        "engine/plan/window.cpp",
        "{index.start, index.step, varies",
        "{index.start, index.step > 1 ? 1 : index.step, varies",
    ),
    Fault(
        "a let is computed by each reader",
        "engine/plan/placement.cpp",
        "placement.has_own_loop = stage.is_shared || placement.is_optional;",
        "placement.has_own_loop = placement.is_optional;",
    ),
    Fault(
        "a kept plan keeps its constants",
        "engine/cpu/kept_plans.cpp",
        "*use.place = bindings.constants[use.index];",
        "static_cast<void>(use);",
    ),
    Fault(
        "a plan is kept for another overlap",
        "engine/cpu/signature.cpp",
        "add_each(index, gap);",
        "",
    ),
    Fault(
        "a tail repeats an update",
        "engine/cpu/tiling.cpp",
        " && std::ranges::count(call.operands, call.operands.back()) == 1",
        "",
    ),
    Fault(
        "a tail repeats a call after a later store",
        "engine/cpu/tiling.cpp",
        "return operand.is_loaded && operand.is_stored;\n               });\n  is_large",
        "return false; });\n  is_large",
    ),
    Fault(
        "a tail writes one element too few",
        "engine/cpu/sweep.cpp",
        "std::memcpy(cursor.at(begin), tail, static_cast<std::size_t>(count *",
        "std::memcpy(cursor.at(begin), tail, static_cast<std::size_t>((count - 1) *",
    ),
    Fault(
        "a tail reads one element too many",
        "engine/cpu/sweep.cpp",
        "copy_padded(tail, cursor.at(begin), cursor.skip, count,",
        "copy_padded(tail, cursor.at(begin), cursor.skip, count + 1,",
        may_hide=True,
    ),
    Fault(
        "the last short block runs as a whole one",
        "engine/cpu/traversal.cpp",
        "loop.shorter && position[",
        "false && position[",
    ),
    Fault(
        "threads share their scratch",
        "engine/cpu/traversal.cpp",
        "thread_ * movement.per_thread + ",
        "",
        may_hide=True,
    ),
    Fault(
        "a sum loses its last split",
        "engine/cpu/traversal.cpp",
        "split != blocked.totals.sets; ++split",
        "split < blocked.totals.sets - 1; ++split",
    ),
]


def patched(fault):
    text = (ROOT / fault.file).read_text()
    if text.count(fault.right) != 1:
        raise SystemExit(f"{fault.file} has changed: update the fault '{fault.name}'")
    return text.replace(fault.right, fault.wrong)


class Parts:
    """The library, with an object for each file that gets a fault. The build's own may be a single
    object, of which no part can be replaced."""

    def __init__(self, faults, toolchain):
        self.toolchain = toolchain
        files = {ROOT / fault.file for fault in faults}
        others = [x for x in toolchain.settings["sources"] if Path(x).resolve() not in files]
        self.rest = self.compile("rest", "".join(f'#include "{x}"\n' for x in others))
        self.sound = {x: self.compile(f"sound_{x.stem}", x.read_text()) for x in files}

    def compile(self, name, text):
        source = self.toolchain.folder / f"{name}.cpp"
        source.write_text(text)
        return self.toolchain.compile_for_library(source)

    def with_fault(self, fault):
        faulty = {ROOT / fault.file: self.compile("planted", patched(fault))}
        return [self.rest, *(self.sound | faulty).values()]


class Search:
    """The trees, which are compiled when a fault first needs them."""

    def __init__(self, options, toolchain):
        self.options, self.toolchain = options, toolchain
        self.library = Library(build_singles(options), singles_of(options.seeds))
        statements = [random_statement(seed) for seed in options.seeds]
        self.batches = [statements[at : at + BATCH] for at in range(0, len(statements), BATCH)]
        self.compiled = []

    def first_failure(self, fault, faulty, counts):
        """The program that it prints, or None. A crash may need the guard pages, which that program
        lacks, so the search goes on to a wrong value unless the fault may hide."""
        toolchain = self.toolchain
        for index, batch in enumerate(self.batches):
            if index == len(self.compiled):
                self.compiled.append(toolchain.compile(f"batch_{index}", batch))
            program = toolchain.link(toolchain.folder / "planted", [self.compiled[index], *faulty])
            arguments = (program, batch, toolchain.side, self.library, self.options, counts)
            for _, text in failures_in(*arguments):
                if fault.may_hide or "it ended with status" not in text:
                    return text
        return None


def judge_program(fault, text, faulty, toolchain):
    """Whether the printed program does what it should, and words for what it does."""
    source = toolchain.folder / f"fault_{FAULTS.index(fault)}.cpp"
    source.write_text(text)
    compiled = toolchain.compile_file(source)

    def fails(objects):
        program = toolchain.link(toolchain.folder / "reproducer", [compiled, *objects])
        return subprocess.run([program], check=False).returncode != 0

    if fails([]):
        return False, f"{source} FAILS WITHOUT the fault too"
    if fails(faulty):
        return True, "its program shows it"
    if fault.may_hide:
        return True, "its program does not show it, and need not"
    return False, f"{source} DOES NOT SHOW it"


def is_found(fault, faulty, search):
    start, counts = time.monotonic(), Counter()
    text = search.first_failure(fault, faulty, counts)
    if not text:
        print(f"{fault.name}: MISSED by {counts['trees']} trees", flush=True)
        return False
    seconds = time.monotonic() - start
    is_good, words = judge_program(fault, text, faulty, search.toolchain)
    print(f"{fault.name}: caught by tree {counts['trees']} in {seconds:.0f} s; {words}")
    print(f"  {text.splitlines()[0]}", flush=True)
    return is_good


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="the faults whose names have these words")
    # The faults are in the planner, so every statement is sent there.
    options, toolchain = parse_options(parser, has_nests=False)
    faults = [each for each in FAULTS if options.only in each.name]
    if not faults:
        parser.error(f"no fault has '{options.only}' in its name")
    for fault in faults:
        patched(fault)  # One that is out of date stops the run before anything is compiled.
    toolchain.precompile()
    parts, search = Parts(faults, toolchain), Search(options, toolchain)
    found = sum(is_found(fault, parts.with_fault(fault), search) for fault in faults)
    print(f"{found} of {len(faults)} faults passed")
    return 0 if found == len(faults) else 1


if __name__ == "__main__":
    sys.exit(main())
