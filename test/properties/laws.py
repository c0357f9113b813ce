"""Tests the five laws on generated statements. See docs/contributing/random-trees.md."""

import argparse
import random
import shutil
import sys
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from cases import SIZES, Case, MismatchError, series
from coverage_cap import add_tree, share_and_cap, shortfall
from process import Library, Runner, single_statement
from programs import reproducer
from statements import random_statement, runs_in_parts
from toolchain import BACK_ENDS, Toolchain, read_settings

BATCH = 100  # Statements in one file, where they share what the compiler instantiates.


@dataclass
class Trial:
    """One compiled statement."""

    statement: object
    index: int
    runner: Runner
    side: object
    library: Library

    def run_series(self, recipes, counts):
        """Returns the cases up to the first that fails and its mismatch, or None."""
        cases, earlier = [], None
        for recipe in recipes:
            cases.append(Case(self.statement, recipe, self.side, self.library))
            try:
                outcome = self.runner.run(self.index, cases[-1])
                cases[-1].judge(outcome)
                if recipe.is_rerun:
                    cases[-1].judge_rerun(outcome, earlier)
            except MismatchError as mismatch:
                return cases, mismatch
            counts.update(cases[-1].tally(outcome))
            earlier = outcome
        return None

    def search(self, count, most_elements, counts):
        """Runs about `count` cases, and yields each failure."""
        source = random.Random(f"{self.statement.name} {most_elements}")
        while count > 0:
            recipes = series(source, most_elements)
            count -= len(recipes)
            if failure := self.run_series(recipes, counts):
                yield failure

    def fails_alone(self, cases):
        """Whether they fail in a new process, which has no plans from earlier cases."""
        self.runner.stop()
        return self.run_series([case.recipe for case in cases], Counter()) is not None

    def smallest(self, failure):
        """A failure of the same statement on as few elements as a short search finds."""
        size = failure[0][-1].recipe.most_elements
        for most_elements in (each for each in SIZES if each <= min(size, 10_000)):
            for smaller in self.search(200, most_elements, Counter()):
                if self.fails_alone(smaller[0]):
                    return smaller
        return failure


def failures_in(program, statements, side, library, options, counts):
    """Yields a program for each statement that breaks a law."""
    np.seterr(all="ignore")
    runner = Runner(program)
    try:
        for index, statement in enumerate(statements):
            trial = Trial(statement, index, runner, side, library)
            own = Counter()
            failure = next(trial.search(options.cases, options.most_elements, own), None)
            add_tree(counts, own)
            if failure:
                yield statement.name, reproducer(*trial.smallest(failure))
    finally:
        runner.stop()
        library.runner.stop()


def run_batch(seeds, toolchain, singles_program, options):
    statements = [random_statement(seed) for seed in seeds]
    name = f"from_{seeds[0]}"
    compiled = toolchain.compile(name, statements)
    program = toolchain.link(toolchain.folder / name, [compiled])
    library = Library(singles_program, singles_of(options.seeds))
    counts = Counter()
    failures = list(failures_in(program, statements, toolchain.side, library, options, counts))
    compiled.unlink()
    if not failures:
        program.unlink()
    return counts, failures


def singles_of(seeds):
    return list(dict.fromkeys(x for seed in seeds for x in random_statement(seed).singles))


def build_singles(options):
    """On the portable pack at -O0: an elementwise result has the same bits on any other."""
    folder = options.folder / "singles"
    toolchain = Toolchain(options.settings, folder, "portable", options.compiler, ["-O0"])
    statements = [single_statement(*each) for each in enumerate(singles_of(options.seeds))]
    if not statements:
        return None
    return toolchain.link(folder / "singles", [toolchain.compile("singles", statements)])


def distinct_seeds(first, count, parts):
    """Passes over each seed whose statement an earlier one gave."""
    seeds = {}
    while len(seeds) < count:
        while parts is not None and runs_in_parts(first) != parts:
            first += 1
        statement = random_statement(first)
        types = [each.declaration(BACK_ENDS["portable"]) for each in statement.parameters]
        seeds.setdefault((*types, *statement.lines), first)
        first += 1
    return list(seeds.values())


def parse_options(parser, has_nests=True):
    parser.add_argument("settings", type=Path, help="the settings.txt of a build")
    parser.add_argument("--back-end", choices=BACK_ENDS, default="portable")
    parser.add_argument("--compiler", help="for the statements; by default the build's")
    parser.add_argument("-O", dest="level", help="their optimisation; by default the build's")
    parser.add_argument("--first", type=int, default=0, help="the seed of the first tree")
    parser.add_argument("--trees", type=int, default=25)
    parser.add_argument(
        "--parts",
        action=argparse.BooleanOptionalAction,
        default=None if has_nests else False,
        help="only trees with a join or a pass, or only others",
    )
    parser.add_argument("--cases", type=int, default=52, help="at least so many for each tree")
    parser.add_argument("--most-elements", type=int, default=max(SIZES), help="in any node")
    options = parser.parse_args()
    options.folder = (
        options.settings.parent / f"{parser.prog[:-3]}-{options.back_end}-{options.first}"
    )
    options.settings = read_settings(options.settings)
    options.seeds = distinct_seeds(options.first, options.trees, options.parts)
    shutil.rmtree(options.folder, ignore_errors=True)
    flags = [f"-O{options.level}"] if options.level else []
    flags.append(f"-DWEFT_NEST={int(has_nests and options.back_end != 'cuda')}")
    return options, Toolchain(
        options.settings, options.folder, options.back_end, options.compiler, flags
    )


def summary(counts):
    elements = max(counts["elements"], 1)
    exact = elements - counts["ranges"] - counts["unknown"]
    share, cap = share_and_cap(counts)
    return (
        f"{counts['trees']} trees, {counts['cases']} cases: {counts['overlapping']} with overlap,"
        f" {counts['threw']} that threw, {counts['empty']} with an extent of 0.\n"
        f"{counts['elements']} elements: {exact / elements:.1%} compared exactly,"
        f" {counts['ranges'] / elements:.1%} with a range, {counts['unknown'] / elements:.1%} not."
        f"\nThe mean tree accepts any value for {share:.1%} of its elements; the cap is {cap:.1%}."
    )


def conclude(counts, failed):
    """Prints what the run compared, and returns its exit status."""
    print(summary(counts))
    for route in sorted(x for x in counts if x.startswith("route")):
        print(f"{counts[route]:7} cases by the {route.replace('route: ', '')}")
    if reason := shortfall(counts):
        print(f"FAILED: the run compared too little: {reason}")
    return 1 if failed or reason else 0


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=1)
    options, toolchain = parse_options(parser)
    start = time.monotonic()
    batches = [options.seeds[at : at + BATCH] for at in range(0, len(options.seeds), BATCH)]
    if len(batches) > 2:
        toolchain.precompile()
    singles = build_singles(options)
    counts, failed = Counter(), 0
    with ProcessPoolExecutor(options.jobs) as pool:
        jobs = [pool.submit(run_batch, each, toolchain, singles, options) for each in batches]
        for job in jobs:
            more, failures = job.result()
            counts.update(more)
            failed += len(failures)
            for name, program in failures:
                file = options.folder / f"{name}_fails.cpp"
                file.write_text(program)
                print(f"\n{file}:\n{program}")
            seconds = time.monotonic() - start
            print(f"{counts['trees']} trees, {failed} failed, {seconds:.0f} s", flush=True)
    return conclude(counts, failed)


if __name__ == "__main__":
    sys.exit(main())
