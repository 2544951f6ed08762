"""Checks the coverage figures, files and corpus of subject.cpp. Usage: check.py PROGRAM COMPILER"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
PROGRAM, COMPILER = sys.argv[1:3]
ALONE = ["--scenario", "push(1) push(2) pop() ; ;", "--executions", "1"]
ALONE_IN_CPP = """#include "stack.h"
int main(int argc, char**) {
  Stack stack;
  stack.push(1), stack.push(2), stack.pop();
  if (argc > 1) stack.peek();
}
"""


def line_of(comment: str, file: str = "stack.h") -> int:
    lines = (HERE / file).read_text().splitlines()
    return next(n for n, text in enumerate(lines, 1) if f"// {comment}" in text)


class Coverage(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def call(self, *command: str, code: int = 0) -> str:
        env = {name: value for name, value in os.environ.items()
               if not name.startswith(("LINSIFT_", "GITHUB_"))}
        done = subprocess.run(command, cwd=self.folder, env=env, capture_output=True, text=True,
                              check=False)
        self.assertEqual(done.returncode, code, done.stdout + done.stderr)
        return done.stdout if code == 0 else done.stderr

    def result(self, *flags: str) -> Any:
        return json.loads(self.call(PROGRAM, "--json", *flags))

    def record(self, *flags: str, file: str = "stack.h") -> str:
        self.call(PROGRAM, "--coverage", "out.info", *flags)
        records = (self.folder / "out.info").read_text().split("end_of_record")
        return next(record for record in records if f"SF:{HERE / file}\n" in record)

    def counts(self, *flags: str, file: str = "stack.h") -> dict[int, int]:
        found = re.findall(r"^DA:(\d+),(\d+)$", self.record(*flags, file=file), re.M)
        return {int(line): int(count) for line, count in found}

    def test_the_pass_line_tells_alone_from_overlapped(self) -> None:
        alone = self.result(*ALONE)["coverage"]
        raced = self.result("--executions", "3000")["coverage"]
        self.assertEqual((alone["overlapped"], alone["last_new"]), (0, 1))
        self.assertTrue(0 < alone["ran"] < raced["ran"] < raced["lines"], (alone, raced))
        self.assertTrue(0 < raced["overlapped"] <= raced["ran"] and raced["last_new"] > 1, raced)
        self.assertIn(f"Coverage: {alone['ran']} of {alone['lines']} lines ran",
                      self.call(PROGRAM, *ALONE))

    def test_exhaustive_search_has_it_too(self) -> None:
        counts = self.counts("--mode", "exhaustive", "--scenario", "push(1) | push(2)")
        self.assertGreater(counts[line_of("retry")], 0)

    def test_lines_are_counted(self) -> None:
        counts = self.counts(*ALONE)
        expected = {"uncontended": 2, "thrice": 3, "retry": 0, "empty": 0, "never called": 0,
                    "only in peek": 0}
        self.assertEqual({comment: counts[line_of(comment)] for comment in expected}, expected)
        self.assertNotIn(line_of("set-up", "subject.cpp"), self.counts(*ALONE, file="subject.cpp"))

    @unittest.skipIf("clang" in COMPILER or not shutil.which("gcov"), "it needs g++ and gcov")
    def test_it_agrees_with_gcov(self) -> None:
        (self.folder / "alone.cpp").write_text(ALONE_IN_CPP)
        self.call(COMPILER, "-std=c++20", "--coverage", f"-I{HERE}", "alone.cpp", "-o", "alone")
        self.call("./alone")
        files = json.loads(self.call("gcov", "--json-format", "--stdout", "alone.gcda"))["files"]
        lines = next(file["lines"] for file in files if file["file"].endswith("stack.h"))
        theirs = {line["line_number"]: line["count"] > 0 for line in lines}
        ours = {line: count > 0 for line, count in self.counts(*ALONE).items()}
        self.assertEqual({line: ours.get(line) for line in theirs}, theirs)

    @unittest.skipIf(not shutil.which("genhtml"), "it needs lcov")
    def test_genhtml_opens_it(self) -> None:
        self.record("--executions", "500")
        self.assertIn("branches", self.call("genhtml", "--branch-coverage", "out.info", "-o", "html"))

    def test_a_compare_exchange_that_never_failed_is_marked(self) -> None:
        record = self.record("--executions", "3000")
        self.assertRegex(record, rf"BRDA:{line_of('contended')},0,1,[1-9]")
        self.assertIn(f"BRDA:{line_of('uncontended')},0,1,0\n", record)
        self.assertIn(f"BRDA:{line_of('always fails')},0,0,0\n", record)
        self.call(PROGRAM, "--executions", "3000", "--coverage", "deep/page.html")
        page = (self.folder / "deep/page.html").read_text()
        self.assertRegex(page, r"class=unfailed.*never failed.*// uncontended")
        self.assertRegex(page, r"class=unreached.*&lt;unreached&gt; &amp;")
        self.assertRegex(page, r"class=ran.*// retry")

    def test_any_number_of_jobs_gives_the_same(self) -> None:
        def run(jobs: str) -> tuple[Any, str, list[str]]:
            result = self.result("--executions", "12000", "--jobs", jobs, "--corpus", jobs,
                                 "--coverage", "out.info")
            return result, (self.folder / "out.info").read_text(), sorted(os.listdir(self.folder / jobs))

        self.assertEqual(run("1"), run("5"))

    def test_a_corpus_carries_on(self) -> None:
        for shard in ("1/2", "2/2"):
            first = self.result("--executions", "6000", "--corpus", "kept", "--shard", shard)
        files = len(os.listdir(self.folder / "kept"))
        (self.folder / "kept/damaged.corpus").write_text("linsift-schedule 2\n")
        again = self.result("--executions", str(2 * files), "--corpus", "kept")
        self.assertEqual(again["executions"], 2 * files)
        self.assertEqual(again["coverage"]["ran"], first["coverage"]["ran"])
        self.assertLessEqual(again["coverage"]["last_new"], files)
        self.assertRegex(" ".join(again["notes"]), rf"Corpus: {files} executions read.*: 1 file")
        narrow = self.result("--executions", str(2 * files), "--corpus", "kept", "--threads", "2")
        self.assertIn("up to 2 threads", narrow["message"])

    def test_bad_paths_are_refused(self) -> None:
        (self.folder / "file").touch()
        self.assertIn("cannot write", self.call(PROGRAM, "--coverage", "file/out.info", code=2))
        self.assertIn("as a corpus", self.call(PROGRAM, "--corpus", "file", code=2))


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
