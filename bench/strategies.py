#!/usr/bin/env python3
"""Executions to the first failure, for each planted bug and strategy, with generated scenarios.

Usage: bench/strategies.py build/examples/planted_explore
Each cell is the median over the seeds, then the worst, and how many seeds missed the bug.
"""

import argparse
import json
import math
import re
import statistics
import subprocess
import tempfile

BUGS = ["check_then_store", "lost_update", "torn_copy", "aba", "weak_exchange", "use_after_free",
        "lock_order", "lost_wake_up", "livelock"]


def strategies_of(program: str) -> dict[str, list[str]]:
    """The flags for each column."""
    usage = subprocess.check_output([program, "--help"], text=True)
    names = re.findall(r"--strategy (\S+)", usage)[0].split("|")
    return {"mix": [], "mix, no feedback": ["--feedback", "off"],
            **{name: ["--strategy", name] for name in names if name != "mix"}}


def executions_to_failure(command: list[str]) -> float:
    """Infinity if the budget ran out first."""
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode not in (0, 1):
        raise SystemExit(f"{' '.join(command)} exited {done.returncode}:\n{done.stdout}{done.stderr}")
    return float(json.loads(done.stdout)["executions"]) if done.returncode == 1 else math.inf


def cell(counts: list[float]) -> str:
    missed = counts.count(math.inf)
    worst = f"{missed} missed" if missed else f"{max(counts):.0f}"
    return f"{statistics.median(counts):.0f} ({worst})"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("program")
    parser.add_argument("--bugs", nargs="+", default=BUGS)
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--executions", type=int, default=200_000)
    options = parser.parse_args()
    strategies = strategies_of(options.program)

    print("| Bug | " + " | ".join(strategies) + " |\n" + "|---" * (len(strategies) + 1) + "|")
    medians: dict[str, list[float]] = {strategy: [] for strategy in strategies}
    with tempfile.TemporaryDirectory() as out:
        for bug in options.bugs:
            cells = []
            for strategy, flags in strategies.items():
                command = [options.program, "--filter", bug, "--json", "--out", out,
                           "--executions", str(options.executions), *flags]
                counts = [executions_to_failure([*command, "--seed", str(seed)])
                          for seed in range(options.seeds)]
                medians[strategy].append(min(statistics.median(counts), options.executions))
                cells.append(cell(counts))
            print(f"| {bug} | " + " | ".join(cells) + " |", flush=True)
    means = (f"{statistics.geometric_mean(medians[strategy]):.0f}" for strategy in strategies)
    print("| Geometric mean of the medians | " + " | ".join(means) + " |")


if __name__ == "__main__":
    main()
