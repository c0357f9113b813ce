"""A run that compares too little must fail. Only the model runs here, so nothing is compiled."""

import contextlib
import io
import random
import unittest
from collections import Counter
from types import SimpleNamespace

import numpy as np
from cases import Case, series
from coverage_cap import add_tree
from laws import conclude
from programs import HOST
from statements import random_statement
from values import UNKNOWN


def accept_anything(node):
    compute = node.compute
    node.compute = lambda *arguments: compute(*arguments).flagged(UNKNOWN)


def counts_of(statement, error=""):
    source, counts = random.Random(statement.name), Counter()
    for _ in range(4):
        case = Case(statement, series(source, 100)[0], HOST, None)
        counts.update(case.tally(SimpleNamespace(error=error or case.must_throw, route="")))
    return counts


def statements(count, blind=0):
    """So many that need no values from the library, of which `blind` accept any value."""
    found = [x for x in map(random_statement, range(3 * count)) if not x.singles][:count]
    for statement in found[:blind]:
        for store in statement.stores:
            accept_anything(store.source)
    return found


def verdict(trees):
    """The exit status and the output of a run in which no law was broken."""
    counts = Counter()
    for tree in trees:
        add_tree(counts, tree)
    with contextlib.redirect_stdout(io.StringIO()) as output:
        return conclude(counts, failed=0), output.getvalue()


class Cap(unittest.TestCase):
    def assert_passes(self, trees):
        status, output = verdict(trees)
        self.assertEqual(status, 0, output)

    def assert_fails(self, trees, words):
        status, output = verdict(trees)
        self.assertEqual(status, 1, output)
        self.assertIn(words, output)

    def test_an_honest_run_passes(self):
        self.assert_passes(map(counts_of, statements(200)))

    def test_one_blind_tree_in_twenty_fails(self):
        self.assert_fails(map(counts_of, statements(200, blind=10)), "above the cap of 3.5%")

    def test_a_short_run_survives_one_blind_tree(self):
        self.assert_passes(map(counts_of, statements(6, blind=1)))

    def test_a_short_run_of_blind_trees_fails(self):
        self.assert_fails(map(counts_of, statements(6, blind=6)), "above the cap")

    def test_a_huge_case_counts_as_any_other(self):
        huge = Counter(cases=1, storing_cases=1, case_shares=1, elements=10**9, unknown=10**9)
        self.assert_passes([huge, *map(counts_of, statements(20))])

    def test_a_run_that_only_throws_fails(self):
        trees = [counts_of(each, error="ValueError") for each in statements(6)]
        self.assert_fails(trees, "only 0 of 24 cases")


if __name__ == "__main__":
    np.seterr(all="ignore")
    unittest.main()
