"""Times commands and calls, and prints the table of ratios."""

import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

REPEATS = 3


@dataclass
class Setup:
    abag: Path
    kernels: Path
    mirror: Path
    scratch: Path


@dataclass
class Cost:
    cpu: float
    wall: float
    output: str


def once(*command: object) -> Cost:
    """Runs a command, which must succeed."""
    with tempfile.TemporaryFile("w+") as output:
        start = time.perf_counter()
        child = subprocess.Popen([str(word) for word in command], stdout=output)
        _, status, usage = os.wait4(child.pid, 0)
        wall = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode != 0:
            raise RuntimeError(f"{command[:4]} exited with {child.returncode}")
        output.seek(0)
        return Cost(usage.ru_utime + usage.ru_stime, wall, output.read())


def best(*command: object) -> Cost:
    return min((once(*command) for _ in range(REPEATS)), key=lambda cost: cost.cpu)


def call_time(work: Callable[[], object]) -> float:
    """The least CPU time of a call in this process, so that no peer pays for starting Python."""
    times = []
    for _ in range(REPEATS):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def agree(what: str, ours: float, theirs: float, tolerance: float) -> None:
    if not abs(ours - theirs) <= tolerance:
        raise AssertionError(f"{what}: abag has {ours}, and the peer {theirs}")


def heading(*columns: str) -> None:
    print(f"\n| {' | '.join(columns)} |\n{'|---' * len(columns)}|", flush=True)


def row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def duration(seconds: float) -> str:
    scale, unit = next(
        (pair for pair in [(1, "s"), (1e-3, "ms"), (1e-6, "µs")] if seconds >= pair[0]),
        (1e-9, "ns"),
    )
    return f"{float(f'{seconds / scale:.3g}'):g} {unit}"


def ratio(work: str, case: str, ours: float, theirs: float) -> None:
    row(work, case, duration(ours), duration(theirs), f"{float(f'{theirs / ours:.3g}'):g}x")
