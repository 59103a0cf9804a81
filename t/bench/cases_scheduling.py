"""Placing, cutting into slots, and binding."""

from typing import Iterator

from cases_algebra import fragmented, uniform
from harness import Case, shell


def cases() -> Iterator[Case]:
    fragmented("free10k", 10_000)
    yield Case("allocate from 10,000 fragmented nodes", ["ralloc", "core=4", "free10k"],
               ["rconvert", "free10k"], "rconvert", 2)

    for name, nodes in ("slots100", 1), ("slots100k", 1_000), ("slots1m", 10_000):
        uniform(name, nodes, "0-99")
    each = ["rsplit", "--each", "core=1"]
    yield Case("write a million slots", [*each, "slots1m"], [*each, "slots100k"], "a tenth of it", 13, 16)
    yield Case("the last of a million slots", [*each, "--index", "999999", "slots1m"],
               [*each, "--index", "99", "slots100"], "the last of 100", 2)

    shell("rdiscover | rsplit --each core=1 --index 0 >one-core.json")
    yield Case("bind to a core", ["rbind", "--set", "one-core.json", "--", "true"],
               ["hwloc-bind", "core:0", "--", "true"], "hwloc-bind", 1)
