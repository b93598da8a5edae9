"""Scoring, beside dockq-rs, foldmetrics and TMscore."""

import csv
import io
import re
import sys
from functools import partial
from pathlib import Path
from typing import Any

import dockq_rs
import foldmetrics
import models
from models import Case
from timing import REPEATS, Cost, Setup, agree, best, call_time, heading, once, ratio, row

CASES = [
    Case("8aok", ["B"], ["A"], 200),
    Case("8say", ["H", "I"], ["F"], 200),
    Case("8e8y", ["H", "L"], ["1", "2", "3"], 200),
]
WITH_PAE = 40
PEER_SAMPLE = 20


def compare(
    setup: Setup, case: Case, inputs: Path, *options: object, threads: int = 1
) -> list[object]:
    """Whole chains, which is what the peers score, and more work than abag's default."""
    folder = setup.scratch / case.entry
    reference = folder / ("reference.pdb" if "pdb" in inputs.name else "reference.cif")
    sides = ["--antibody", ",".join(case.antibody), "--antigen", ",".join(case.antigen)]
    command: list[object] = [setup.abag, "compare", inputs, "--reference", reference, *sides]
    return [*command, "--region", "chain", "--quiet", "--threads", threads, *options]


def rows(cost: Cost) -> list[dict[str, str]]:
    return list(csv.DictReader(io.StringIO(cost.output)))


def peer_dockq(folder: Path, kind: str) -> list[dict[str, Any]]:
    reference = folder / ("reference.pdb" if kind == "pdb" else "reference.cif")
    paths = [str(folder / f"{kind}/{index}.{kind}") for index in range(PEER_SAMPLE)]
    return dockq_rs.score_one_vs_many(str(reference), paths)


def dockq(setup: Setup, case: Case, kind: str, label: str) -> float:
    """dockq-rs has no value for the antibody as one side, so each chain pair is checked."""
    folder, table = setup.scratch / case.entry, setup.scratch / "pairs.csv"
    once(*compare(setup, case, folder / kind, "--metrics", "dockq", "--per-chain", table))
    theirs = [found["result"]["best_result"] for found in peer_dockq(folder, kind)]
    with table.open() as lines:
        pairs = [pair for pair in csv.DictReader(lines) if pair["status"] == "ok"]
    for pair in pairs:
        index, chains = (
            int(pair["model"].split(".")[0]),
            pair["antibody_chain"] + pair["antigen_chain"],
        )
        if index < PEER_SAMPLE:
            value = theirs[index].get(chains) or theirs[index][chains[::-1]]
            agree(
                f"DockQ of {case.entry} {pair['model']}",
                float(pair["dockq"]),
                value["DockQ"],
                0.001,
            )
    ours = best(*compare(setup, case, folder / kind, "--metrics", "dockq"))
    peer = call_time(partial(peer_dockq, folder, kind)) / PEER_SAMPLE
    ratio(f"DockQ, {kind}", label, ours.cpu / case.count, peer)
    return peer


def all_metrics(setup: Setup, case: Case, label: str, dockq_time: float) -> None:
    folder = setup.scratch / case.entry
    ours = best(*compare(setup, case, folder / "af3"))
    sample, found = range(5), rows(ours)
    searches = [
        best("TMscore", "-c", folder / f"pdb/{i}.pdb", folder / "reference.pdb") for i in sample
    ]
    for search, scores in zip(searches, found):
        theirs = float(re.findall(r"TM-score\s+= ([\d.]+)", search.output)[0])
        agree(f"TM-score of {scores['model']}", float(scores["tm_score"]), theirs, 0.005)
    samples = [folder / f"af3/seed-1_sample-{index}" for index in sample]
    if len(case.antibody + case.antigen) == 2:
        for (_, peer), scores in zip(foldmetrics.evaluate(samples).iterrows(), found):
            for column in ["ipsae", "pdockq", "pdockq2", "lis"]:
                agree(f"{column} of {scores['model']}", float(scores[column]), peer[column], 0.005)
    others = call_time(lambda: foldmetrics.evaluate(samples)) + sum(
        search.cpu for search in searches
    )
    ratio("All metrics", label, ours.cpu / WITH_PAE, dockq_time + others / len(sample))


def one_model(setup: Setup, case: Case, label: str) -> None:
    model, reference = (
        setup.scratch / case.entry / name for name in ["pdb/0.pdb", "reference.pdb"]
    )
    peer = best(
        sys.executable,
        "-c",
        "import dockq_rs, sys; dockq_rs.score(*sys.argv[1:])",
        model,
        reference,
    )
    ratio(
        "One model, whole process",
        label,
        best(*compare(setup, case, model, "--metrics", "dockq")).cpu,
        peer.cpu,
    )


def run(setup: Setup) -> None:
    heading("Work", "Complex", "abag", "Peer", "Ratio")
    for case in CASES:
        folder = setup.scratch / case.entry
        models.write(setup.mirror, case, folder, WITH_PAE)
        label = f"{case.entry}, {(folder / 'pdb/0.pdb').read_text().count(' CA ')} residues"
        times = {kind: dockq(setup, case, kind, label) for kind in ["pdb", "cif", "cif.gz"]}
        all_metrics(setup, case, label, times["cif"])
        one_model(setup, case, label)
        ours = best(*compare(setup, case, folder / "pdb", "--metrics", "consensus"))
        ratio(
            "Consensus, per pair", label, ours.cpu / (case.count * (case.count - 1)), times["pdb"]
        )

    heading("Work", "Two threads against one")
    case, many = CASES[1], setup.scratch / "many"
    for name, kind, copies, options in [
        ("DockQ", "cif", 10, ["--metrics", "dockq"]),
        ("All metrics", "af3", 20, []),
    ]:
        (many / kind).mkdir(parents=True)
        for copy in range(copies):
            (many / kind / str(copy)).symlink_to(setup.scratch / case.entry / kind)
        commands = [
            compare(setup, case, many / kind, *options, threads=threads) for threads in (1, 2)
        ]
        one, two = (min(once(*command).wall for _ in range(REPEATS)) for command in commands)
        row(name, f"{one / two:.2f}x")
