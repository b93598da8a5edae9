"""Sync and build of the mirror, beside an estimate for a script on ANARCI and Biopython.

Such a script numbers the antibody chains, parses each candidate's structure, and aligns each
candidate's CDRs with each earlier antibody's. Those three steps are timed on a sample, and scaled
up. The estimate is kind to it: each distinct sequence is handled once, and nothing else is counted.
"""

import csv
import gzip
import os
import random
import shutil
from datetime import date
from pathlib import Path

from anarci import anarci
from Bio.Align import PairwiseAligner, substitution_matrices
from Bio.PDB import PDBParser
from timing import REPEATS, Setup, call_time, heading, once, ratio

CUTOFF = date(2021, 9, 30)


def build(setup: Setup, out: Path) -> float:
    catalog = setup.scratch / "catalog"
    for old in [catalog, out]:
        shutil.rmtree(old, ignore_errors=True)
    abag = [setup.abag, "--offline", "--quiet", "--catalog", catalog / "catalog.sqlite"]
    sources = [
        "--summary",
        setup.mirror / "summary.tsv.gz",
        "--structures",
        setup.mirror / "structures",
    ]
    sync = once(*abag, "sync", *sources, "--sequences", setup.mirror / "pdb_seqres.txt.gz")
    return (
        sync.cpu + once(*abag, "build", "--cutoff", CUTOFF, "--allow-incomplete", "--out", out).cpu
    )


def antibody_chains(setup: Setup) -> list[tuple[str, str, bool]]:
    """Each antibody chain's entry and sequence, and whether it is a heavy chain."""
    lines = gzip.decompress((setup.mirror / "pdb_seqres.txt.gz").read_bytes()).decode().split("\n")
    sequences = {name.split()[0][1:]: sequence for name, sequence in zip(lines[::2], lines[1::2])}
    with gzip.open(setup.mirror / "summary.tsv.gz", "rt") as table:
        rows = list(csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE))
    names = [
        (row["pdb"], row[column], column == "Hchain")
        for row in rows
        for column in ("Hchain", "Lchain")
    ]
    return [
        (pdb, sequences[f"{pdb}_{chain}"], heavy)
        for pdb, chain, heavy in names
        if f"{pdb}_{chain}" in sequences
    ]


def script_time(setup: Setup, release: Path) -> float:
    chains, rng = antibody_chains(setup), random.Random(1)
    distinct = sorted({sequence for _, sequence, _ in chains})
    sample = [(str(index), sequence) for index, sequence in enumerate(rng.sample(distinct, 100))]
    before = sum(os.times()[:4])
    numbered = anarci(sample, scheme="imgt")[0]
    numbering = (sum(os.times()[:4]) - before) / len(sample) * len(distinct)

    files = sorted((setup.mirror / "structures").glob("*.gz"))
    some = rng.sample([path for path in files if path.name.endswith(".pdb.gz")], 10)

    def parse() -> None:
        for path in some:
            with gzip.open(path, "rt") as text:
                PDBParser(QUIET=True).get_structure("", text)

    limits = [range(27, 39), range(56, 66), range(105, 118)]
    cdrs = [
        "".join(
            letter
            for (place, _), letter in found[0][0]
            if letter != "-" and any(place in cdr for cdr in limits)
        )
        for found in numbered
        if found
    ]
    cdrs = [cdr for cdr in cdrs if cdr]
    matrix = substitution_matrices.load("BLOSUM62")
    aligner = PairwiseAligner(
        substitution_matrix=matrix, open_gap_score=-11, extend_gap_score=-1, end_gap_score=0
    )
    pairs = [(rng.choice(cdrs), rng.choice(cdrs)) for _ in range(2000)]
    each = call_time(lambda: [aligner.align(a, b)[0].counts().identities for a, b in pairs]) / len(
        pairs
    )
    with (release / "ledger.csv").open() as ledger:
        later = {row["pdb"]: row["rule"] for row in csv.DictReader(ledger)}
    judged = {
        s
        for pdb, s, heavy in chains
        if heavy and later.get(pdb) not in (None, "no-data", "method", "resolution", "antigen")
    }
    prior = {s for pdb, s, heavy in chains if heavy and pdb not in later}
    return numbering + call_time(parse) / len(some) * len(files) + each * len(judged) * len(prior)


def run(setup: Setup) -> None:
    heading("Work", "Input", "abag", "Peer, estimated", "Ratio")
    release = setup.scratch / "release"
    ours = min(build(setup, release) for _ in range(REPEATS))
    ratio("Sync and build", "the mirror", ours, script_time(setup, release))
