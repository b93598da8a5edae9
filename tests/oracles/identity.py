"""Finds each query's highest identity to the others of its group by brute force, with parasail.

It reads a TSV of group, side (query or other), name and sequence. The other side of a query that
has the same name is skipped. Groups whose name starts with "antigen" go by the shorter length.
"""

import sys
from collections import defaultdict
from pathlib import Path

import parasail

# Scores are scaled past any length, and a match adds 1: the best score with the most matches wins.
SCALE = 4096
LETTERS = "ARNDCQEGHILKMFPSTWYVBZX"

matrix = parasail.blosum62.copy()
for i, a in enumerate(LETTERS):
    for j, b in enumerate(LETTERS):
        matrix.set_value(i, j, int(parasail.blosum62.matrix[i, j]) * SCALE + (a == b != "X"))


def identity(group: str, a: str, b: str) -> float:
    score = max(0, parasail.sg_scan_32(a, b, 11 * SCALE, SCALE, matrix).score)
    return score % SCALE / (min if group.startswith("antigen") else max)(len(a), len(b))


sides: dict[tuple[str, str], list[tuple[str, str]]] = defaultdict(list)
for line in Path(sys.argv[1]).read_text().splitlines():
    group, side, name, sequence = line.split("\t")
    sides[group, side].append((name, sequence))

print("group\tquery\tidentity\tnearest")
for group, side in list(sides):
    best: dict[str, tuple[float, int]] = {}
    others = sides[group, "other"]
    for name, sequence in sides[group, side] if side == "query" else []:
        for place, (other_name, other) in enumerate(others):
            if other_name != name:
                found = identity(group, sequence, other), -place
                best[name] = max(found, best.get(name, found))
    for name, (value, place) in best.items():
        print(group, name, value, others[-place][0], sep="\t")
