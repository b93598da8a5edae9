"""Prints SciPy's tests and bootstrap interval for each pair of samples in a JSON file."""

import json
import sys
from pathlib import Path

import numpy as np
from scipy import stats


def describe(a: list[float], b: list[float]) -> list[float]:
    interval = stats.bootstrap(
        (a,), np.mean, n_resamples=50_000, method="percentile", rng=1
    ).confidence_interval
    return [
        stats.wilcoxon(a).pvalue,
        stats.mannwhitneyu(a, b).pvalue,
        interval.low,
        interval.high,
    ]


print(json.dumps([describe(a, b) for a, b in json.loads(Path(sys.argv[1]).read_text())]))
