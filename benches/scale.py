"""Time and memory of score and report, at one size and at ten times that."""

import csv
import gzip
import os

import building
from timing import Setup, duration, heading, once, row

SIZES = [22_000, 220_000]


def run(setup: Setup) -> None:
    """Every model is a link to its target's reference, which is as much work as any other."""
    release = setup.scratch / "release"
    building.build(setup, release)
    with (release / "targets.csv").open() as table:
        targets = [target["target"] for target in csv.DictReader(table)]
    for target in targets:
        (setup.scratch / f"{target}.cif").write_bytes(
            gzip.decompress((release / f"references/{target}.cif.gz").read_bytes())
        )
    heading("Command", "Size", "CPU time", "Each", "Peak memory")

    def measure(name: str, size: int, *arguments: object) -> None:
        # A child of this process would start out with Python's own peak.
        peak = setup.scratch / "peak"
        cost = once("time", "-f", "%M", "-o", peak, setup.abag, "--quiet", *arguments)
        row(
            name,
            f"{size:,}",
            duration(cost.cpu),
            duration(cost.cpu / size),
            f"{int(peak.read_text()) / 1024:.0f} MB",
        )

    out = setup.scratch / "scores.csv"
    for size in SIZES:
        folder, out = setup.scratch / f"models-{size}", setup.scratch / f"scores-{size}.csv"
        for index in range(size):
            target = targets[index % len(targets)]
            (folder / target).mkdir(parents=True, exist_ok=True)
            os.link(setup.scratch / f"{target}.cif", folder / f"{target}/model_{index}.cif")
        measure("score", size, "score", release, folder, "--out", out)
        measure("score again", size, "score", release, folder, "--out", out)

    header, *lines = out.read_text().splitlines(keepends=True)
    for methods in [1, 10]:
        tables = [setup.scratch / f"method-{method}.csv" for method in range(methods)]
        for path in tables:
            path.write_text(header + "".join(path.stem + line[line.index(",") :] for line in lines))
        measure(
            "report",
            methods * len(lines),
            "report",
            *tables,
            "--out",
            setup.scratch / f"report-{methods}",
        )
