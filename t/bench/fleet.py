"""A made-up fleet in which no two nodes are alike, with what a site keeps about it.

It has four kinds of machine. Each node has its own serials and sizes of memory, a cable to a leaf
switch, jobs and samples. write_fleet(n) makes the folder fleetN, with these files:

stream      what the nodes say of themselves, a set of one node on each line
fleet       the same as one set, with partitions, racks, switches and cables
repaired    the stream after one node in a hundred has had a GPU replaced
later       the fleet then
odd         nodes of which each has a shape of its own
giant       one node with as many cores as the fleet has nodes, times four
adapters    the names of a hundred hosts for each node, with a suffix
topology    the switches, as Slurm's topology.conf
islands     the same without the switch that joins the leaves
assets.csv  a row for each node
jobs        the running jobs, a set on each line
busy        their union
free        the fleet without them
sacct       five finished jobs for each node
samples     three samples of each node
nodes       the fleet as scontrol shows it
"""

import json
import random
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Dict, Iterable, Iterator, List

Record = Dict[str, Any]
START = 1_767_225_600
PER_LEAF, SPINES = 32, 8


@dataclass
class Kind:
    partition: str
    domains: int
    cores: int
    threads: int
    gpus: int


KINDS = [Kind("small", 2, 16, 2, 2), Kind("wide", 2, 32, 1, 4), Kind("dense", 4, 32, 2, 8), Kind("deep", 2, 16, 4, 4)]


def host(number: int) -> str:
    return f"n{number:05}"


def shape(kind: Kind) -> Record:
    cores = {"type": "core", "count": kind.cores // kind.domains, "children": [{"type": "pu", "count": kind.threads}]}
    domain = [{"type": "memory"}, {"type": "l3", "children": [cores]},
              {"type": "gpu", "count": kind.gpus // kind.domains}, {"type": "nic"}]
    attrs = {f"memory:0-{kind.domains - 1}": {"unit": "B"},
             f"gpu:0-{kind.gpus - 1}": {"model": f"Example {kind.partition}", "vendor": "NVIDIA"},
             **{f"gpu:{i}": {"pci": f"0000:{16 + i:02x}:00.0"} for i in range(kind.gpus)},
             **{f"nic:{i}": {"pci": f"0000:{64 + i:02x}:00.0"} for i in range(kind.domains)}}
    return {"children": [{"type": "socket", "count": 2, "children": [
                {"type": "numa", "count": kind.domains // 2, "children": domain}]}],
            "os": {"socket": "0-1", "numa": f"0-{kind.domains - 1}", "pu": f"0-{kind.cores * kind.threads - 1}"},
            "attrs": attrs}


def node(number: int, kind: Kind, gpu_serial: str = "G") -> Record:
    rng = random.Random(number)
    own: Record = {"node:0": {"serial": f"S{number:08}"}}
    for i in range(kind.gpus):
        own[f"gpu:{i}"] = {"answering": True, "runtime_index": i, "serial": f"{gpu_serial}{number:08}{i}"}
        gpu_serial = "G"
    for i in range(kind.domains):
        own[f"memory:{i}"] = {"size": (128 << 30) - 4096 * rng.randrange(1000)}
        own[f"nic:{i}"] = {"guid": f"0002:c903:{number:04x}:{i:04x}", "name": f"ib{i}", "rdma": f"mlx5_{i}"}
    return {"rset": 1, "shapes": [shape(kind)], "nodes": [{"hosts": host(number), "shape": 0, "own": own}]}


def odd_node(number: int) -> Record:
    """The shapes are scattered, so that those of a small fleet are as large as those of a large one."""
    scattered = number * 7919 % 10_000
    counts = {"core": 8 + scattered % 100, "disk": 1 + scattered // 100 % 10, "nic": 1 + scattered // 1000}
    children = [{"type": kind, "count": count} for kind, count in counts.items()]
    return {"rset": 1, "nodes": [{"hosts": host(number), "shape": {"children": children}}]}


def leaves(count: int) -> List[str]:
    """The hosts under each leaf switch."""
    return [f"n[{first:05}-{min(first + PER_LEAF, count) - 1:05}]" for first in range(0, count, PER_LEAF)]


def wiring(count: int) -> Record:
    names = [f"leaf{leaf}" for leaf in range(len(leaves(count)))]
    spines = [f"spine{spine}" for spine in range(SPINES)]
    ends = [[f"node:{host(number)}/nic:0", f"switch:{names[number // PER_LEAF]}"] for number in range(count)]
    ends += [[f"switch:{name}", f"switch:{spine}"] for name in names for spine in spines]
    return {"rset": 1, "resources": [{"type": "switch", "name": name} for name in names + spines],
            "nodes": [{"hosts": hosts, "in": f"switch:{name}"} for name, hosts in zip(names, leaves(count))],
            "edges": [{"type": "link", "bandwidth": 25000, "ends": ends}]}


def job(number: int, kind: Kind) -> Record:
    gpu, share = number % kind.gpus, kind.cores // kind.gpus
    holds = {"core": f"{gpu * share}-{gpu * share + 1 + number % (share - 1)}", "gpu": str(gpu)}
    return {"rset": 1, "job": str(number + 1), "starttime": START - number, "expiration": START + 86400 + number,
            "attrs": {"user": f"u{number % 300}"},
            "nodes": [{"hosts": host(number), "holds": holds, "counts": {"memory": (1 + number % 30) << 30}}]}


def sacct(kinds: List[Kind]) -> Iterator[str]:
    rng = random.Random(1)
    yield "JobID|User|Account|Partition|State|Submit|Start|End|TimelimitRaw|NNodes|NCPUS|AllocTRES|NodeList|JobName"
    for index in range(5 * len(kinds)):
        number = index * 7 % len(kinds)
        submit, user, cpus = START + index * 3000 // len(kinds), rng.randrange(300), rng.choice([4, 8, 16, 32])
        yield (f"{index + 1}|u{user}|a{user % 40}|{kinds[number].partition}|COMPLETED|{submit}|{submit + 9}"
               f"|{submit + rng.randrange(600, 2900)}|60|1|{cpus}|cpu={cpus},mem={cpus}G,node=1|{host(number)}|run{user % 9}")


def sample(number: int, kind: Kind, tick: int) -> Record:
    def metric(unit: str, sort: str, resource: str, count: int, value: float) -> Record:
        return {"unit": unit, "kind": sort, "values": {f"{resource}@{i}": value for i in range(count)}}

    metrics = {"load": {"unit": "", "kind": "gauge", "values": {"node": number % 17}},
               "cpu_user": metric("s", "counter", "pu", 16, 1000 + tick * (number % 60)),
               "memory_used": metric("B", "gauge", "numa", kind.domains, (number + tick) << 20)}
    return {"rsample": 1, "host": host(number), "job": None, "time": START + 60 * tick,
            "clock": 5000 + 60 * tick, "metrics": metrics}


def shown_node(number: int, kind: Kind) -> str:
    cpus, used = kind.cores * kind.threads, number % 5 * 4
    return (f"NodeName={host(number)} CoresPerSocket={kind.cores // 2} CPUAlloc={used} CPUTot={cpus} "
            f"CPULoad={number % 17} Gres=gpu:{kind.gpus} RealMemory={250000 + number % 1000} AllocMem={used * 1000} "
            f"Sockets=2 Boards=1 State={'MIXED' if used else 'IDLE'} ThreadsPerCore={kind.threads} "
            f"Partitions={kind.partition}")


def write_fleet(count: int) -> Path:
    folder = Path(f"fleet{count}")
    kinds = [KINDS[number * len(KINDS) // count] for number in range(count)]
    nodes = list(enumerate(kinds))

    def write(name: str, lines: Iterable[object]) -> None:
        texts = (line if isinstance(line, str) else json.dumps(line, separators=(",", ":")) for line in lines)
        (folder / name).write_text("".join(f"{text}\n" for text in texts))

    folder.mkdir()
    write("stream", (node(number, kind) for number, kind in nodes))
    write("repaired", (node(number, kind, "G" if number % 100 else "R") for number, kind in nodes))
    write("odd", (odd_node(number) for number in range(count)))
    write("giant", [{"rset": 1, "nodes": [{"hosts": "g", "shape": {"children": [{"type": "core", "count": 4 * count}]}}]}])
    write("adapters", [f"n[1-{100 * count}]-ib0"])
    write("wiring", [wiring(count)])
    islands = [f"SwitchName=leaf{leaf} Nodes={hosts}" for leaf, hosts in enumerate(leaves(count))]
    write("islands", islands)
    write("topology", [*islands, f"SwitchName=top Switches=leaf[0-{len(islands) - 1}]"])
    write("assets.csv", ["host,asset,partition,cabinet", *(
        f"{host(number)},A{number * 7919},{kind.partition},r{number // 16}" for number, kind in nodes)])
    write("jobs", (job(number, kind) for number, kind in nodes))
    write("sacct", sacct(kinds))
    write("samples", (sample(number, kind, tick) for tick in range(3) for number, kind in nodes))
    write("nodes", (shown_node(number, kind) for number, kind in nodes))
    unite = "runion {} wiring | rannotate --table assets.csv | rannotate --levels rack=cabinet -o {}"
    steps = [unite.format("stream", "fleet"), unite.format("repaired", "later"), "runion -o busy jobs",
             "rsubtract -o free fleet jobs"]
    subprocess.run(["bash", "-eo", "pipefail", "-c", "\n".join(steps)], cwd=folder, check=True)
    return folder
