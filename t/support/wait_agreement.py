"""wait_agreement.py RECORDED REPLAYED: compares the waits in two job streams, job by job.

Prints one JSON object: Spearman's rank correlation, the mean difference of a job's two waits, and
the recorded and replayed mean wait of all jobs, of each partition and of each account.
"""

import json
import statistics
import sys


def started(path: str) -> dict[str, dict]:
    with open(path, encoding="utf-8") as lines:
        return {job["id"]: job for job in map(json.loads, lines) if "start" in job}


def wait(job: dict) -> float:
    return job["start"] - max(job["submit"], job.get("eligible", 0))


def ranks(values: list[float]) -> list[float]:
    order = sorted(values)
    return [order.index(value) + order.count(value) / 2 for value in values]


def main() -> None:
    recorded, replayed = map(started, sys.argv[1:])
    pairs = [(job, replayed[name]) for name, job in recorded.items() if name in replayed]
    sides = [[wait(job) for job in side] for side in zip(*pairs)]
    groups: dict[str, list] = {}
    for pair in pairs:
        for name in "all", pair[0]["partition"], pair[0]["account"]:
            groups.setdefault(name, []).append(pair)
    figures = {
        "jobs": len(pairs),
        "correlation": round(statistics.correlation(*map(ranks, sides)), 3),
        "difference": round(statistics.mean(abs(a - b) for a, b in zip(*sides)), 1),
        "waits": {
            name: [round(statistics.mean(map(wait, side)), 1) for side in zip(*members)]
            for name, members in sorted(groups.items())
        },
    }
    print(json.dumps(figures))


main()
