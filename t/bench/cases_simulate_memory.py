"""The memory of a replay of ten million jobs, which come as sacct's text through a pipe."""

import json
import os
import subprocess
from pathlib import Path
from typing import Iterator, List

JOBS = int(os.environ.get("RSETS_BENCH_JOBS", 10_000_000))
MOST_MIB = 300
PARTITIONS, NODES_EACH, CORES, GPUS = 4, 64, 64, 4

# About 80% load. Submit times are up to ten minutes out of order, and half the names are unique.
SACCT = """BEGIN {
    srand(1)
    print "JobID|User|Partition|State|Submit|Start|End|TimelimitRaw|NNodes|NCPUS|AllocTRES|JobName"
    for (job = 1; job <= jobs; job++) {
        submit = 1500000000 + 14 * job + int(600 * rand())
        run = 1 + int(6000 * rand())
        nodes = rand() < 0.1 ? 2 ^ (1 + int(3 * rand())) : 1
        cores = nodes > 1 ? 64 * nodes : 2 ^ (2 + int(5 * rand()))
        gpus = cores >= 16 && job % 3 == 0 ? ",gres/gpu=" cores / 16 : ""
        user = int(500 * rand() ^ 3)
        printf "%d|u%d|p%d|COMPLETED|%d|%d|%d|%d|%d|%d|cpu=%d,mem=%dM%s|run%d\\n", job, user, job % 4,
            submit, submit + 60, submit + 60 + run, 60 * (int(run / 3600) + 1 + user % 2), nodes, cores,
            cores, cores * (500 + int(3000 * rand())), gpus, user % 2 ? job : job % 7
    }
}"""


def write_cluster(name: str) -> None:
    """Nodes as hwloc describes them, with NUMA domains, caches and threads, and a GPU in each domain."""
    cores = {"type": "core", "count": CORES // GPUS // 2, "children": [{"type": "pu", "count": 2}]}
    domain = [{"type": "l3", "children": [cores]}, {"type": "memory", "size": "64G"}, {"type": "gpu"}]
    socket = {"type": "socket", "count": 2, "children": [{"type": "numa", "count": GPUS // 2, "children": domain}]}
    nodes = [{"hosts": f"p{number}n[1-{NODES_EACH}]", "attrs": {"partition": f"p{number}"},
              "shape": {"children": [socket]}} for number in range(PARTITIONS)]
    Path(name).write_text(json.dumps({"rset": 1, "nodes": nodes}))


def row(name: str, options: List[str]) -> str:
    """It runs once, and its time is that of the processor, since it waits for the generator."""
    with subprocess.Popen(["awk", "-v", f"jobs={JOBS}", SACCT], stdout=subprocess.PIPE) as source:
        subprocess.run(["time", "-f", "%U %S %M", "-o", "used", "rsimulate", *options],
                       stdin=source.stdout, stdout=subprocess.DEVNULL, check=True)
    user, system, kib = map(float, Path("used").read_text().split())
    missed = "" if kib / 1024 <= MOST_MIB else ": MISSED"
    return (f"| replay {JOBS:,} jobs from a pipe, {name} | {(user + system) * 1000:.1f} | | | "
            f"| {kib / 1024:.1f} | {MOST_MIB} MiB{missed} |")


def cases() -> Iterator[str]:
    write_cluster("fleet")
    yield row("on a pool", ["--procs", str(PARTITIONS * NODES_EACH * CORES)])
    yield row("on a pool, to SWF", ["--procs", str(PARTITIONS * NODES_EACH * CORES), "--to", "swf"])
    yield row(f"on {PARTITIONS * NODES_EACH} GPU nodes", ["--cluster", "fleet"])
