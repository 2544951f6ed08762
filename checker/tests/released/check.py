"""Opens each file that a release saved from subject.cpp. Usage: check.py EXPLORE RACES LINSIFT

A folder for each release holds them, byte for byte as they were written:

  failures/      schedules that must still show their failure
  false-alarms/  schedules of correct code, which must pass
  histories/     histories, in a folder named after their verdict
"""

import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from expect import Case, check_all

HERE = Path(__file__).resolve().parent


def saved(pattern: str) -> list[Path]:
    files = sorted(HERE.glob(f"*/{pattern}"))
    assert files, f"nothing matches {pattern}"
    return files


def field(schedule: Path, key: str) -> str:
    return re.findall(rf'^{key} "(.*)"$', schedule.read_text(), re.MULTILINE)[0]


def both_ways(expectation: str, program: str, schedule: Path, scratch: Path) -> Iterator[Case]:
    yield expectation, [program, "--json", "--replay", schedule]
    alone = tempfile.mkdtemp(dir=scratch)
    shutil.copy(schedule, alone)
    # With one execution of its own, the search that follows cannot stand in for the file.
    test = ("--filter", field(schedule, "test"), "--executions", "1")
    yield expectation, [program, "--json", "--regressions", alone, *test]


def cases(explore: str, races: str, linsift: str, scratch: Path) -> Iterator[Case]:
    for schedule in saved("failures/*.schedule"):
        kind = field(schedule, "kind")
        program = races if kind == "data-race" else explore
        yield from both_ways(f"fails:{kind}", program, schedule, scratch)
    for schedule in saved("false-alarms/*.schedule"):
        yield from both_ways("passes", explore, schedule, scratch)
    for verdict, expectation in (("linearizable", "passes"), ("not-linearizable", "fails")):
        for history in saved(f"histories/{verdict}/*.jsonl"):
            operations = len(history.read_text().splitlines()) - 1
            pattern = f'"verdict":"{verdict}".*"operations":{operations}\\b'
            yield f"{expectation} matching {pattern}", [linsift, "check", history, "--json"]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(check_all(cases(sys.argv[1], sys.argv[2], sys.argv[3], Path(folder))))
