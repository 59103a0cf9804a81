"""Whole commands beside the fastest known parse of their input, which does nothing else."""

import json
import random
from pathlib import Path
from typing import Iterator

from cases_algebra import fragmented
from cases_gather import CORES, GPUS, NODES, node_lines
from harness import Case, shell


def job_lines() -> Iterator[str]:
    """Most nodes run a few jobs, each on one GPU and some of the cores beside it."""
    dice = random.Random(1)
    near = CORES // GPUS
    for node in range(NODES):
        for gpu in dice.sample(range(GPUS), dice.randint(0, 3)):
            cores = f"{gpu * near}-{gpu * near + dice.randint(1, near - 1)}"
            group = {"hosts": f"gpu{node:05}", "holds": {"core": cores, "gpu": str(gpu)},
                     "counts": {"memory": dice.randint(1, 30) << 30}}
            job = {"rset": 1, "job": str(node * GPUS + gpu), "starttime": 1773043200 + node,
                   "attrs": {"user": f"u{dice.randrange(300)}"}, "nodes": [group]}
            yield json.dumps(job, separators=(",", ":")) + "\n"


def beside_simdjson(name: str, command: str, files: str, most: float) -> Case:
    return Case(f"{name}, in CPU time", f"{command} {files}".split(),
                f"simdjson-parse {files}".split(), "simdjson", most, in_cpu_time=True)


def cases() -> Iterator[Case]:
    Path("gathered").write_text("\n".join(node_lines()) + "\n")
    Path("running").write_text("".join(job_lines()))
    shell("runion gathered >inventory")
    fragmented("a100k", 100_000)
    fragmented("b100k", 100_000)
    yield beside_simdjson("gather 10,000 GPU nodes", "runion", "gathered", 1.5)
    yield beside_simdjson("one host from that inventory", "rfilter host:gpu05000", "inventory", 1.5)
    yield beside_simdjson("that inventory minus its jobs", "rsubtract", "inventory running", 3)
    yield beside_simdjson("intersect 100,000 fragmented nodes", "rintersect", "a100k b100k", 2)
