"""The policies that reserve for every job, beside EASY."""

import json
import random
from pathlib import Path
from typing import Dict, Iterator

from cases_simulate import write_trace
from harness import Case

JOBS = 1_000_000
LOAD = 0.95
CORES = 64
# prefix, nodes, GiB and GPUs of each
KINDS = [("c", 1_800, 256, 0), ("m", 100, 1_024, 0), ("g", 200, 512, 4)]


def write_cluster(name: str) -> None:
    groups = []
    for prefix, nodes, gib, gpus in KINDS:
        socket = [{"type": "core", "count": CORES // 2}, {"type": "memory", "size": f"{gib // 2}G"}]
        if gpus:
            socket.append({"type": "gpu", "count": gpus // 2})
        shape = {"children": [{"type": "socket", "count": 2, "children": socket}]}
        groups.append({"hosts": f"{prefix}[1-{nodes}]", "shape": shape})
    Path(name).write_text(json.dumps({"rset": 1, "nodes": groups}))


def random_job(chance: random.Random) -> Dict[str, int]:
    """Over half of the jobs share a node, a fifth have GPUs, and a few need the large memory."""
    runtime = int(chance.expovariate(1 / 3_000)) + 1
    times = {"runtime": runtime, "limit": (runtime // 3_600 + chance.choice([1, 1, 2])) * 3_600}
    if chance.random() < 0.2:
        gpus = chance.choice([1, 1, 2, 4, 8])
        memory = gpus * chance.choice([32, 64, 128]) << 30
        return {**times, "nodes": -(-gpus // 4), "cores": 16 * gpus, "gpus": gpus, "memory": memory}
    nodes = chance.choice([64, 128, 256] if chance.random() < 0.005 else [1] * 6 + [2, 4, 16])
    cores = CORES * nodes if nodes > 1 else chance.choice([2, 4, 8, 16, CORES])
    gib = 16 if nodes == 1 and chance.random() < 0.03 else chance.choice([1, 2, 2, 4])
    return {**times, "nodes": nodes, "cores": cores, "memory": cores * gib << 30}


def write_jobs(name: str, count: int) -> None:
    chance = random.Random(1)
    jobs = [random_job(chance) for _ in range(count)]
    area = sum(job["cores"] * job["runtime"] for job in jobs) / count
    rate = LOAD * CORES * sum(nodes for _, nodes, _, _ in KINDS) / area
    submit = 0.0
    with open(name, "w", encoding="ascii") as out:
        for number, job in enumerate(jobs):
            submit += chance.expovariate(rate)
            print(json.dumps({"rjob": 1, "id": str(number), "submit": int(submit), **job}), file=out)


def cases() -> Iterator[Case]:
    write_trace("pool.swf", JOBS, 80_640, LOAD)
    write_cluster("nodes2100")
    write_jobs("placed", JOBS)
    inputs = {"80,640 cores": ["pool.swf"], "2,100 mixed nodes": ["--cluster", "nodes2100", "placed"]}
    for machine, arguments in inputs.items():
        for policy in "justbf", "conservative":
            yield Case(f"{policy}, {JOBS:,} jobs on {machine} at {LOAD:.0%} load",
                       ["rsimulate", "--policy", policy, *arguments],
                       ["rsimulate", "--policy", "easy", *arguments], "easy", 5, in_cpu_time=True)
