"""Prints what SciPy and scikit-learn make of a score table, as rows of file, key, column, value."""

import csv
import itertools
import sys
from collections.abc import Iterator

import numpy as np
from scipy import stats
from sklearn.metrics import roc_auc_score

Row = dict[str, str]
CLASSES = ["incorrect", "acceptable", "medium", "high"]


def by_target(rows: list[Row]) -> list[list[Row]]:
    targets = sorted({row["target"] for row in rows})
    return [[row for row in rows if row["target"] == target] for target in targets]


def column(rows: list[Row], name: str) -> np.ndarray:
    return np.array([float(row[name] or 0) for row in rows])


def top_ranked(rows: list[Row]) -> np.ndarray:
    tops = [
        max(models, key=lambda row: (float(row["confidence"] or 0), -int(row["rank"] or 0)))
        for models in by_target(rows)
    ]
    return column(tops, "dockq")


def summary(rows: list[Row]) -> Iterator[tuple[str, float]]:
    yield "top_dockq", top_ranked(rows).mean()
    scored = [row for row in rows if row["status"] == "ok"]
    score, dockq = column(scored, "confidence"), column(scored, "dockq")
    for name, correlate in [("pearson", stats.pearsonr), ("spearman", stats.spearmanr)]:
        yield f"pooled_{name}", correlate(score, dockq).statistic
        each = [correlate(column(t, "confidence"), column(t, "dockq")) for t in by_target(scored)]
        yield f"target_{name}", float(np.mean([result.statistic for result in each]))
    classes = np.array([CLASSES.index(row["capri"]) for row in scored])
    for least in 1, 2, 3:
        kept = (classes == 0) | (classes >= least)
        yield f"auc_{CLASSES[least]}", roc_auc_score(classes[kept] > 0, score[kept])
    each_class = [roc_auc_score(classes == c, score if c else -score) for c in range(4)]
    yield "auc_multiclass", float(np.mean(each_class))


def main() -> None:
    with open(sys.argv[1]) as file:
        rows = list(csv.DictReader(file))
    names = sorted({row["method"] for row in rows})
    methods = {name: [row for row in rows if row["method"] == name] for name in names}
    print("file", "key", "column", "value", sep="\t")
    for name, own in methods.items():
        for statistic, value in summary(own):
            print("summary", f"method={name} ranker=confidence", statistic, value, sep="\t")
        kinds = [[row for row in own if row["kind"] == kind] for kind in ("nanobody", "paired")]
        p = stats.mannwhitneyu(*map(top_ranked, kinds)).pvalue
        print("group_tests", f"method={name} column=kind", "p", p, sep="\t")

    tops = {name: top_ranked(own) for name, own in methods.items()}
    pairs = list(itertools.combinations(sorted(names, key=lambda name: -tops[name].mean()), 2))
    tests = sorted((stats.wilcoxon(tops[a], tops[b]).pvalue, a, b) for a, b in pairs)
    corrected = 0.0
    for step, (p, a, b) in enumerate(tests):
        corrected = min(1.0, max(corrected, p * (len(tests) - step)))
        key = f"first={a} second={b} measure=top_dockq"
        print("comparisons", key, "p", p, sep="\t")
        print("comparisons", key, "p_holm", corrected, sep="\t")


main()
