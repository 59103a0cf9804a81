"""Summing up samples."""

import json
import random
from typing import Dict, Iterator, List, Tuple

from harness import Case

Metric = Tuple[str, str, str, List[str]]


def metrics_of(threads: int) -> List[Metric]:
    """A name, a unit, a kind and resources for each, as on a compute node."""
    pus = [f"pu@{i}" for i in range(threads)]
    return [
        *((f"cpu_{n}", "s", "counter", pus) for n in ("user", "system", "idle", "iowait", "steal")),
        *((n, "", "gauge", ["node"]) for n in ("load", "load5", "load15")),
        *((f"memory_{n}", "B", "gauge", ["node", "numa@0", "numa@1"]) for n in ("used", "free")),
        ("cpu_frequency", "Hz", "gauge", pus),
        *((f"net_{n}", "B", "counter", ["nic@eth0", "nic@ib0"]) for n in ("received", "sent")),
        *((f"disk_{n}", "B", "counter", ["disk@sda"]) for n in ("read", "written")),
        *((f"ib_{n}", "B", "counter", ["nic@mlx5_0/1"]) for n in ("received", "sent")),
        ("cpu_energy", "J", "counter", ["socket@0", "socket@1"]),
    ]


def write_samples(name: str, metrics: List[Metric], hosts: int, ticks: int) -> None:
    pick = random.Random(1)

    def value(unit: str, kind: str, tick: int) -> float:
        amount = 50_000 + tick + pick.random() if kind == "counter" else 1 + pick.random()
        return int(amount * 1e9) if unit in ("B", "Hz") else round(amount * 10, 2)

    with open(name, "w", encoding="ascii") as out:
        for tick in range(ticks):
            for host in range(hosts):
                series: Dict[str, object] = {
                    metric: {"unit": unit, "kind": kind,
                             "values": {r: value(unit, kind, tick) for r in resources}}
                    for metric, unit, kind, resources in metrics
                }
                sample = {"rsample": 1, "host": f"n{host}", "job": None,
                          "time": 1767225600 + 10 * tick, "clock": 500_000.25 + 10 * tick,
                          "metrics": series}
                out.write(json.dumps(sample, separators=(",", ":")) + "\n")


def against_jq(name: str, file: str, *options: str) -> Case:
    return Case(name, ["rmetrics", *options, file], ["jq", "-c", ".", file], "jq -c .", 1 / 3)


def cases() -> Iterator[Case]:
    write_samples("wide.json", metrics_of(128), 20, 200)
    write_samples("small.json", metrics_of(4), 100, 300)
    write_samples("tiny.json", metrics_of(1)[5:7], 1000, 200)
    yield against_jq("4,000 samples of 128 threads", "wide.json")
    yield against_jq("the same by resource", "wide.json", "--by", "resource")
    yield against_jq("30,000 samples of 4 threads", "small.json")
    yield against_jq("200,000 samples of two gauges", "tiny.json")
