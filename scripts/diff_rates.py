#!/usr/bin/env python3
"""How often `skopa diff` finds a change, among real runs.

usage: diff_rates.py SKOPA COUNT [--total] BASE... [--vs NEW...]

Draws COUNT runs for each side, 100 times, and prints how many of those diffs
had any verdict on time, how many failed --fail-above 5%, and what failed most
often. Without --vs both sides come from BASE, so every verdict is a false
alarm. Name the runs in the order that they were made: a draw takes
neighbours, as a CI job would have them.
"""
import collections
import json
import random
import subprocess
import sys

DRAWS = 100
VERDICTS = {"grew", "shrank", "slower", "faster"}
REGRESSION = 3


def draw(base: list[str], new: list[str], count: int) -> list[str]:
    span = 2 * count + 2
    first = random.randrange(len(base) - span + 1)
    chosen = random.sample(range(first, first + span), 2 * count)
    return [*(base[i] for i in chosen[:count]), "--vs",
            *(new[i] for i in chosen[count:])]


def main() -> None:
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    skopa, count, *runs = sys.argv[1:]
    command = [skopa, "diff", "--format=json", "--fail-above=5%"]
    if runs[0] == "--total":
        command.append(runs.pop(0))
    split = runs.index("--vs") if "--vs" in runs else len(runs)
    base, new = runs[:split], runs[split + 1:] or runs
    if len(base) != len(new) or len(base) < 2 * int(count) + 2:
        sys.exit("both sides need as many runs: 2 * COUNT + 2 at least")
    random.seed(1)
    changed = failed = 0
    culprits: collections.Counter[str] = collections.Counter()
    for _ in range(DRAWS):
        result = subprocess.run(command + draw(base, new, int(count)),
                                capture_output=True, check=False, text=True)
        if result.returncode not in (0, REGRESSION):
            sys.exit(result.stderr)
        rows = json.loads(result.stdout)["changes"]
        changed += any(row["verdict"] in VERDICTS for row in rows)
        failed += result.returncode == REGRESSION
        culprits.update(row["name"] for row in rows if row["fails"])
    print(f"of {DRAWS}: {changed} changed, {failed} failed",
          dict(culprits.most_common(5)))


if __name__ == "__main__":
    main()
