"""Scoring job records."""

import json
import random
from pathlib import Path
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


def write_flux_jobs(stream: str, listing: str, count: int) -> None:
    """Flux is late in the table of formats, so recognising it costs the most."""
    jobs = [{"id": job, "userid": 1000 + job % 50, "t_submit": 1767225600 + job, "t_run": 1767225605 + job,
             "t_cleanup": 1767225650 + job, "state": "INACTIVE", "ncores": 4, "nnodes": 1,
             "nodelist": f"n{job % 100}", "result": "COMPLETED"} for job in range(1, count + 1)]
    Path(stream).write_text("".join(json.dumps(job) + "\n" for job in jobs))
    Path(listing).write_text(json.dumps({"jobs": jobs}))


def cases() -> Iterator[Case]:
    write_swf("jobs1m.swf", MILLION, 80_640)
    write_swf("jobs100k.swf", MILLION // 10, 80_640)
    mawk = ["mawk", "{ sum += $4 } END { print sum }", "jobs1m.swf"]
    most_mib = round(100 * MILLION / 2**20, 1)
    yield Case("score a million jobs", ["rmetrics", "jobs1m.swf"], mawk, "a mawk sum", 1.5, most_mib)
    yield Case("the same, trimmed", ["rmetrics", "--trim", "jobs1m.swf"], mawk, "a mawk sum", 1.5, most_mib)
    yield Case("the same, by size", ["rmetrics", "jobs1m.swf"], ["rmetrics", "jobs100k.swf"], "a tenth of it", 13)
    by_user = ["rmetrics", "--by", "user"]
    yield Case("score a million jobs by user", [*by_user, "jobs1m.swf"],
               [*by_user, "jobs100k.swf"], "a tenth of it", 13)

    write_flux_jobs("stream.json", "list.json", 50_000)
    for kind, name in ("one a line", "stream.json"), ("in one document", "list.json"):
        yield Case(f"recognise 50,000 JSON jobs, {kind}", ["rmetrics", name],
                   ["rmetrics", "--from", "flux-jobs", name], "with --from", 1.5)
