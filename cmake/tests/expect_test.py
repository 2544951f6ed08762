"""Each part of an expectation can fail."""

import unittest
from subprocess import CompletedProcess

from expect import check_all, each_seed, shortfalls

CRASH = CompletedProcess([], 1, '{"kind":"crash","executions":7}\n', "a warning")
SAMPLED = CompletedProcess([], 0, '{"executions":7}\n', "")
SILENT = CompletedProcess([], 1, "", "")


class Expectations(unittest.TestCase):
    def test_what_is_true_holds(self) -> None:
        everything = "fails:deadlock,crash within 7 lacking an error matching a warning"
        for expectation in ("fails", "not-passed", everything):
            self.assertEqual(list(shortfalls(expectation, CRASH)), [])

    def test_each_falsehood_is_one_shortfall(self) -> None:
        for expectation, done in (
            ("passes matching crash", CRASH),
            ("not-failed", CRASH),
            ("fails:deadlock", CRASH),
            ("fails within 6", CRASH),
            ("fails lacking warning", CRASH),
            ("fails matching error", CRASH),
            ("complete", SAMPLED),
            ("fails:crash", SILENT),
            ("fails within 7", SILENT),
        ):
            self.assertEqual(len(list(shortfalls(expectation, done))), 1, expectation)

    def test_a_misspelt_or_missing_expectation_is_no_pass(self) -> None:
        self.assertRaises(SystemExit, list, shortfalls("fails matches crash", CRASH))
        self.assertEqual(check_all([]), 1)

    def test_a_span_of_seeds_includes_both_ends(self) -> None:
        self.assertEqual(each_seed("--seed 1..2 -x"), ["--seed 1 -x", "--seed 2 -x"])


if __name__ == "__main__":
    unittest.main()
