"""The reader beside gemmi, and exact identity beside parasail."""

import gzip
import random
from collections.abc import Callable
from functools import partial

import gemmi
import parasail
from timing import Setup, agree, best, call_time, heading, once, ratio

# Scores are scaled past any length here, and a match adds 1, as abag breaks ties.
SCALE = 2048
LETTERS = "ARNDCQEGHILKMFPSTWYV"


def sequences(setup: Setup) -> list[str]:
    lines = gzip.decompress((setup.mirror / "pdb_seqres.txt.gz").read_bytes()).decode().split("\n")
    found = sorted({line for line in lines if line and set(line) <= set(LETTERS)})
    random.Random(1).shuffle(found)
    return found


def reading(setup: Setup) -> None:
    paths = []
    for packed in sorted((setup.mirror / "structures").glob("*.cif.gz")):
        paths.append(setup.scratch / packed.stem)
        paths[-1].write_bytes(gzip.decompress(packed.read_bytes()))
    paths *= 5

    def theirs() -> int:
        return sum(gemmi.read_structure(str(path))[0].count_atom_sites() for path in paths)

    ours = best(setup.kernels, "read", *paths)
    agree("atoms", int(ours.output), theirs(), 0)
    ratio(
        "Reading mmCIF",
        f"{len(paths) // 5} RCSB entries",
        ours.cpu / len(paths),
        call_time(theirs) / len(paths),
    )


def exact_counts(queries: list[str], others: list[str]) -> list[list[int]]:
    """With free end gaps the empty alignment scores 0, and parasail doesn't consider it."""
    matrix = parasail.matrix_create(LETTERS, 0, 0)
    for i in range(len(LETTERS)):
        for j in range(len(LETTERS)):
            matrix.set_value(i, j, int(parasail.blosum62.matrix[i, j]) * SCALE + (i == j))
    return [
        [
            max(0, parasail.sg_scan_32(query, other, 11 * SCALE, SCALE, matrix).score) % SCALE
            for other in others
        ]
        for query in queries
    ]


def with_match_counts(align: Callable[..., object], queries: list[str], others: list[str]) -> None:
    """Its profile functions with match counts crash in this version, so these are the plain ones."""
    for query in queries:
        for other in others:
            align(query, other, 11, 1, parasail.blosum62)


def identity(setup: Setup, label: str, pool: list[str], count: int) -> None:
    queries, others, sample = pool[:count], pool[count:], pool[:4]
    files = {name: setup.scratch / name for name in ["queries", "others", "sample"]}
    for path, lines in zip(files.values(), [queries, others, sample]):
        path.write_text("\n".join(lines))
    counts = exact_counts(sample, others)
    agree(
        "identical pairs",
        int(once(setup.kernels, "align", files["sample"], files["others"]).output),
        sum(map(sum, counts)),
        0,
    )
    nearest = [
        max(enumerate(found), key=lambda hit: hit[1] / max(len(query), len(others[hit[0]])))
        for query, found in zip(sample, counts)
    ]
    agree(
        "nearest",
        int(once(setup.kernels, "nearest", files["sample"], files["others"]).output),
        sum(map(sum, nearest)),
        0,
    )

    kernels = [parasail.sg_stats_striped_16, parasail.sg_stats_scan_16]
    seconds = min(
        call_time(partial(with_match_counts, kernel, sample, others)) for kernel in kernels
    )
    peer = seconds / sum(map(len, sample)) * sum(map(len, queries))
    for work, job in [
        ("Identity, every cell", "align"),
        ("Nearest identity, whole job", "nearest"),
    ]:
        ours = best(setup.kernels, job, files["queries"], files["others"])
        ratio(work, f"{len(queries)} x {len(others)} {label}", ours.cpu, peer)


def run(setup: Setup) -> None:
    heading("Work", "Input", "abag", "Peer", "Ratio")
    reading(setup)
    pool = sequences(setup)
    domains = list(dict.fromkeys(s[:120] for s in pool if s[1:4] in ("VQL", "IQM", "IVL", "IVM")))
    identity(setup, "variable domains", domains, 200)
    identity(setup, "whole chains", [s for s in pool if len(s) < 1500][:4100], 100)
