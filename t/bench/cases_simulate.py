"""Replaying traces: a real one if the data folder is there, and large ones that are made here."""

import os
import random
from pathlib import Path
from typing import Iterator, Union

from harness import Case, shell, skipped

DATA = Path(os.environ.get("RSETS_TEST_DATA", Path(__file__).resolve().parents[3] / "shared/data"))


def write_trace(name: str, jobs: int, cores: int, load: float) -> None:
    """Mostly narrow jobs and a few wide ones, which ask for up to five times what they use."""
    chance = random.Random(1)
    widths = [1, 1, 2, 4, 8, 16, 16, 32, 64] * 20 + [256, 512, 1024, 2048]
    longest = 20_000
    gap = sum(widths) / len(widths) * longest / 2 / (cores * load)
    submit = 0.0
    with open(name, "w", encoding="ascii") as trace:
        print(f"; MaxProcs: {cores}", file=trace)
        for job in range(1, jobs + 1):
            submit += chance.expovariate(1 / gap)
            width, run = chance.choice(widths), chance.randint(1, longest)
            limit = -(-run * chance.randint(1, 5) // 1800) * 1800
            user = chance.randint(1, 200)
            print(job, int(submit), -1, run, width, -1, -1, width, limit, -1, 1, user, *[-1] * 6,
                  file=trace)


def cases() -> Iterator[Union[Case, str]]:
    kth = DATA / "jobs/swf/KTH-SP2.swf.zst"
    if kth.exists():
        os.symlink(kth, "kth.swf.zst")
        shell("zstd -dcq <kth.swf.zst >kth.swf")
        # The log has 104 processors busy at its peak, and with fewer rmetrics warns on each run.
        yield Case("EASY on KTH-SP2", ["rsimulate", "kth.swf"],
                   ["rmetrics", "--procs", "104", "kth.swf"], "rmetrics", 5)
    else:
        yield skipped("EASY on KTH-SP2", "set RSETS_TEST_DATA to a folder with jobs/swf/KTH-SP2.swf.zst")

    for percent in 95, 200:
        write_trace("small.swf", 50_000, 80_640, percent / 100)
        write_trace("large.swf", 500_000, 80_640, percent / 100)
        yield Case(f"easy, 500,000 jobs on 80,640 cores at {percent}% load",
                   ["rsimulate", "large.swf"], ["rsimulate", "small.swf"], "a tenth of it", 13)
