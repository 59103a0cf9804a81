"""Folding and expanding 100,000 host names."""

import random
from pathlib import Path
from typing import Dict, Iterator, List

from harness import Case, shell

NAMES = 100_000


def name_lists() -> Dict[str, List[str]]:
    """Each is a random half of a cluster, in random order."""
    families = ["cn{:05}", "gpu{}", "bigmem-{:06}", "login{}.example.org", "io{:05}-ib"]
    clusters = {
        "one family": [f"node{number:06}" for number in range(2 * NAMES)],
        "five families": [family.format(number) for family in families for number in range(2 * NAMES // 5)],
        "racks and nodes": [f"r{rack:03}n{node:03}" for rack in range(2 * NAMES // 500) for node in range(500)],
    }
    return {kind: random.Random(kind).sample(names, NAMES) for kind, names in clusters.items()}


def cases() -> Iterator[Case]:
    hosts = ["rls", "--hosts"]
    for kind, names in name_lists().items():
        Path("names").write_text("\n".join(names) + "\n")
        yield Case(f"fold 100,000 scattered names: {kind}", hosts, ["nodeset", "-f"], "nodeset -f",
                   1 / 30, stdin="names")
        shell("rconvert --to hostlist --dialect clustershell names >folded")
        yield Case("the same, expanded", [*hosts, "--expand"], ["nodeset", "-e"], "nodeset -e", 1 / 30, stdin="folded")
    Path("million").write_text("n[1-1000000]-ib0\n")
    Path("one").write_text("n1-ib0\n")
    yield Case("convert n[1-1000000]-ib0", ["rconvert", "million"], ["rconvert", "one"], "one node", 2, 10)
    for hosts_in_a_range in ("n[1-{}]-x1", "r1.n[1-{}].example.org"):
        Path("million").write_text(hosts_in_a_range.format(1000000) + "\n")
        Path("fewer").write_text(hosts_in_a_range.format(20000) + "\n")
        yield Case(f"convert {hosts_in_a_range.format(1000000)}", ["rconvert", "million"], ["rconvert", "fewer"],
                   "20,000 such nodes", 2, 15)
