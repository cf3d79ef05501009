#!/usr/bin/env python3
"""usage: scripts/check_arm_metrics.py FOLDER

Checks the event codes and the formulas of skopa's Arm cores against Arm's
telemetry specifications, the files neoverse-*.json in FOLDER. Two formulas
agree when they give the same results for random counts. A metric that only one
side has is listed, and is no fault.
"""

import ast
import json
import math
import operator
import random
import re
import sys
from dataclasses import dataclass
from pathlib import Path

METRICS = Path(__file__).resolve().parent.parent / "metrics"
# Each core, and the name of Arm's file for it.
SPECIFICATIONS = {
    "neoverse-n1": "neoverse-n1",
    "neoverse-v1": "neoverse-v1",
    "neoverse-n2-r0p0": "neoverse-n2",
    "neoverse-n2": "neoverse-n2-r0p3",
    "neoverse-v2": "neoverse-v2",
    "neoverse-n3": "neoverse-n3",
    "neoverse-v3": "neoverse-v3",
}
OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}
NAME = re.compile(r"[A-Za-z_]\w*")
TRIALS = 20


@dataclass
class Core:
    codes: dict[str, int]
    formulas: dict[str, str]


def read_arm(path: Path) -> Core:
    content = json.loads(path.read_text(encoding="utf-8"))
    events, metrics = content["events"], content["metrics"]
    return Core(
        {name: int(event["code"], 16) for name, event in events.items()},
        {name: metric["formula"] for name, metric in metrics.items()},
    )


def read_statements(
    name: str, codes: dict[str, int], terms: dict[str, str]
) -> set[str]:
    """Adds a file's events and formulas, and returns its metrics' names."""
    metrics = set()
    path = METRICS / f"{name}.metrics"
    for line in path.read_text(encoding="utf-8").splitlines():
        words = line.split() or [""]
        if words[0] == "include":
            metrics |= read_statements(words[1], codes, terms)
        elif words[0] == "event":
            codes[words[1]] = int(words[2], 0)
        elif words[0] in ("define", "formula"):
            terms[words[1]] = line.partition("=")[2].strip()
        elif words[0] == "missing":
            terms.pop(words[1], None)
        elif words[0] == "metric":
            metrics.add(words[1])
    return metrics


def expand(formula: str, terms: dict[str, str]) -> str:
    def replace(match: re.Match[str]) -> str:
        name = match[0]
        return f"({expand(terms[name], terms)})" if name in terms else name

    return NAME.sub(replace, formula)


def read_ours(name: str) -> Core:
    """Only the metrics whose events the core has."""
    codes: dict[str, int] = {}
    terms: dict[str, str] = {}
    metrics = read_statements("catalog", codes, terms)
    metrics |= read_statements(name, codes, terms)
    core = Core(codes, {})
    for metric in metrics & terms.keys():
        formula = expand(terms[metric], terms)
        if set(NAME.findall(formula)) <= codes.keys():
            core.formulas[metric] = formula
    return core


def evaluate(node: ast.expr, counts: dict[str, float]) -> float:
    """An event that has no count yet is given a random one."""
    if isinstance(node, ast.BinOp):
        left, right = evaluate(node.left, counts), evaluate(node.right, counts)
        return float(OPERATORS[type(node.op)](left, right))
    if isinstance(node, ast.Name):
        return counts.setdefault(node.id, random.uniform(1, 1000))
    return float(ast.literal_eval(node))


def agree(one: str, other: str) -> bool:
    trees = [ast.parse(text, mode="eval").body for text in (one, other)]
    for _ in range(TRIALS):
        counts: dict[str, float] = {}
        if not math.isclose(*(evaluate(tree, counts) for tree in trees)):
            return False
    return True


def check(name: str, ours: Core, arm: Core) -> bool:
    faults = [
        f"{event} is {code:#x}, and Arm's is {arm.codes[event]:#x}"
        if event in arm.codes
        else f"Arm has no {event}"
        for event, code in ours.codes.items()
        if code != arm.codes.get(event)
    ]
    shared = ours.formulas.keys() & arm.formulas.keys()
    faults += [
        f"{metric} is {ours.formulas[metric]}, "
        f"and Arm's is {arm.formulas[metric]}"
        for metric in sorted(shared)
        if not agree(ours.formulas[metric], arm.formulas[metric])
    ]
    print(
        f"{name}: {len(ours.codes)} codes and {len(shared)} formulas, "
        f"{len(faults)} wrong"
    )
    for fault in faults:
        print(f"  {fault}")
    print("  only skopa's:", *sorted(ours.formulas.keys() - shared))
    print("  only Arm's:", *sorted(arm.formulas.keys() - shared))
    return not faults


def main() -> int:
    if len(sys.argv) != 2 or not Path(sys.argv[1]).is_dir():
        print(__doc__, file=sys.stderr, end="")
        return 2
    is_right = True
    for name, specification in SPECIFICATIONS.items():
        path = Path(sys.argv[1], f"{specification}.json")
        try:
            arm = read_arm(path)
        except (OSError, ValueError, KeyError) as error:
            print(f"cannot read {path}: {error}", file=sys.stderr)
            return 2
        is_right &= check(name, read_ours(name), arm)
    return 0 if is_right else 1


if __name__ == "__main__":
    sys.exit(main())
