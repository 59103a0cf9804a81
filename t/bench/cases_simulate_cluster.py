"""Replaying jobs on 5,040 nodes of 16 cores."""

import json
import random
from pathlib import Path
from typing import Dict, Iterator

from harness import Case

NODES, CORES = 5_040, 16
LOAD = 0.9


def write_cluster(name: str) -> None:
    socket = [{"type": "core", "count": CORES // 2}, {"type": "memory", "size": "32G"}]
    shape = {"children": [{"type": "socket", "count": 2, "children": socket}]}
    Path(name).write_text(json.dumps({"rset": 1, "nodes": [{"hosts": f"n[1-{NODES}]", "shape": shape}]}))


def write_trace(name: str, count: int, with_nodes: bool) -> None:
    """Most jobs are narrow, and most of the work is in the wide ones, as on real machines."""
    rng = random.Random(1)
    time = 0.0
    widths, weights = [1, 4, 10, 16, 64, 256, 1_024, 8_192, 32_768], [200, 150, 100, 200, 150, 120, 70, 9, 1]
    mean_area = sum(w * n for w, n in zip(widths, weights)) / sum(weights) * 7_230
    with open(name, "w", encoding="ascii") as out:
        for number, cores in enumerate(rng.choices(widths, weights, k=count)):
            time += rng.expovariate(LOAD * NODES * CORES / mean_area)
            runtime = rng.randint(60, 14_400)
            job: Dict[str, object] = {"rjob": 1, "id": str(number), "submit": int(time), "runtime": runtime,
                                      "limit": runtime * rng.randint(1, 4), "cores": cores}
            if with_nodes:
                job.update(nodes=-(-cores // CORES), memory=cores * rng.choice([1, 2, 4]) << 30)
            out.write(json.dumps(job) + "\n")


def cases() -> Iterator[Case]:
    write_cluster("nodes5040")
    replay = ["rsimulate", "--policy", "easy", "--cluster", "nodes5040"]
    for kind, with_nodes in ("cores alone", False), ("nodes and memory", True):
        for name, count in ("jobs10k", 10_000), ("jobs100k", 100_000):
            write_trace(name, count, with_nodes)
        yield Case(f"replay 100,000 jobs on 5,040 nodes: {kind}", [*replay, "jobs100k"],
                   [*replay, "jobs10k"], "a tenth of it", 13)
