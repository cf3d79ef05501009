#!/usr/bin/env python3
"""How often `skopa diff` finds a change, among real runs.

usage: diff_rates.py SKOPA COUNT BASE... [--vs NEW...]

Draws COUNT runs for each side, 100 times, and prints how many of those diffs had any verdict on
time, how many failed --fail-above 5%, and what failed most often. Without --vs both sides come
from BASE, so every verdict is a false alarm. Runs that were made in turns must be named in order:
a draw takes neighbours, as a CI job would have them.
"""
import collections
import json
import random
import subprocess
import sys

DRAWS = 100
VERDICTS = {"grew", "shrank", "slower", "faster"}
REGRESSION = 3


def draw(base: list[str], new: list[str], count: int) -> tuple[list[str], list[str]]:
    span = 2 * count + 2
    first = random.randrange(len(base) - span + 1)
    chosen = random.sample(range(first, first + span), 2 * count)
    return [base[i] for i in chosen[:count]], [new[i] for i in chosen[count:]]


def main() -> None:
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    skopa, count, *runs = sys.argv[1:]
    split = runs.index("--vs") if "--vs" in runs else len(runs)
    base, new = runs[:split], runs[split + 1:] or runs
    if len(base) != len(new) or len(base) < 2 * int(count) + 2:
        sys.exit("both sides need as many runs, and at least twice COUNT and 2 more")
    random.seed(1)
    changed = failed = 0
    culprits: collections.Counter[str] = collections.Counter()
    for _ in range(DRAWS):
        before, after = draw(base, new, int(count))
        result = subprocess.run(
            [skopa, "diff", *before, "--vs", *after, "--format", "json", "--fail-above", "5%"],
            capture_output=True, check=False, text=True)
        if result.returncode not in (0, REGRESSION):
            sys.exit(result.stderr)
        rows = json.loads(result.stdout)["changes"]
        changed += any(row["verdict"] in VERDICTS for row in rows)
        failed += result.returncode == REGRESSION
        culprits.update(row["name"] for row in rows if row["fails"])
    print(f"of {DRAWS}: {changed} changed, {failed} failed", dict(culprits.most_common(5)))


if __name__ == "__main__":
    main()
