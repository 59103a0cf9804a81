"""Scoring job records."""

import random
from typing import Iterator

from harness import Case

MILLION = 1_000_000


def write_swf(name: str, jobs: int, cores: int) -> None:
    """Waits and run times spread over five orders of magnitude, as in real logs."""
    pick = random.Random(1)
    submit = 0
    with open(name, "w", encoding="ascii") as out:
        out.write(f"; UnixStartTime: 1767225600\n; MaxProcs: {cores}\n")
        for job in range(1, jobs + 1):
            submit += pick.randrange(60)
            wait = int(10 ** pick.uniform(0, 5)) if pick.random() < 0.7 else 0
            run = int(10 ** pick.uniform(0, 5))
            size = 1 << pick.randrange(7)
            user = pick.randrange(1, 300)
            out.write(
                f"{job} {submit} {wait} {run} {size} -1 -1 {size} {3600 * (run // 3600 + 1)} -1 1 "
                f"{user} {user // 10 + 1} -1 1 -1 -1 -1\n"
            )


def cases() -> Iterator[Case]:
    write_swf("jobs1m.swf", MILLION, 80_640)
    write_swf("jobs100k.swf", MILLION // 10, 80_640)
    yield Case("score a million jobs", ["rmetrics", "jobs1m.swf"],
               ["mawk", "{ sum += $4 } END { print sum }", "jobs1m.swf"], "a mawk sum", 1.5,
               round(100 * MILLION / 2**20, 1))
    yield Case("score a million jobs", ["rmetrics", "jobs1m.swf"],
               ["rmetrics", "jobs100k.swf"], "a tenth of it", 13)
    by_user = ["rmetrics", "--by", "user"]
    yield Case("score a million jobs by user", [*by_user, "jobs1m.swf"],
               [*by_user, "jobs100k.swf"], "a tenth of it", 13)
