"""Holds rmetrics' comparison of scenarios to a naive model. Usage: scenario_model.py REPEATS"""

import json
import math
import random
import statistics
import subprocess
import sys
from typing import Any, Dict, List, NamedTuple, Optional, Sequence

from score_model import MACHINE, Figures, Job, of_jobs, of_load

# The 97.5th percentile of Student's t by its degrees of freedom, as statistical tables print it.
T = {1: 12.706, 2: 4.303, 3: 3.182, 4: 2.776, 5: 2.571, 6: 2.447, 7: 2.365, 8: 2.306, 9: 2.262,
     10: 2.228, 11: 2.201, 12: 2.179}
KEYS = ("jobs", "wait_mean", "wait_p50", "wait_p95", "bsld", "af", "awf", "p2sf", "utilisation",
        "gpu_utilisation", "underpredicted")


class Scenario(NamedTuple):
    text: str
    cores: int
    gpus: int
    seed: int
    longest_wait: int


def gpus_of(job: Job) -> int:
    return job.cores // 4


def predicted(job: Job) -> float:
    return job.limit / 2


def replay(scenario: Scenario, repeat: int) -> List[Job]:
    """The seed and the repeat give the jobs, and the scenario adds to their waits."""
    pick, delay = random.Random(scenario.seed * 1000 + repeat), random.Random(f"{scenario}{repeat}")
    jobs = []
    for number in range(12):
        submit, runtime = pick.randrange(200000), pick.randrange(1, 60000)
        wait = pick.randrange(9000) + delay.randrange(scenario.longest_wait)
        user = "rare" if number == 0 and repeat % 2 else f"u{number % 2}"
        jobs.append(Job(submit, submit + wait, runtime, pick.randrange(1, 9), 50000, 0, user))
    return jobs


def figures(scenario: Scenario, jobs: Sequence[Job], by: str, group: Optional[str]) -> Figures:
    since: float = min(j.submit for j in jobs)
    until: float = max(j.end for j in jobs)
    own = running = [j for j in jobs if group in (None, j.user)]
    if by == "day" and group:
        dawn = (int(group[-2:]) - 1) * 86400
        own, running = [j for j in jobs if dawn <= j.submit < dawn + 86400], list(jobs)
        since, until = max(since, dawn), min(until, dawn + 86400)
    found = {**of_jobs(own), "underpredicted": sum(j.runtime > predicted(j) for j in own),
             "utilisation": 0, "gpu_utilisation": 0}
    if until > since:
        busy = of_load(running, since, until)["utilisation"] or 0
        found["utilisation"] = busy * MACHINE / scenario.cores
        until = min(until, max(j.submit for j in jobs))
        held = sum(gpus_of(j) * max(min(j.end, until) - max(j.start, since), 0) for j in running)
        found["gpu_utilisation"] = held / scenario.gpus / (until - since) if until > since else None
    return found


def interval(values: Sequence[float]) -> Optional[float]:
    if len(values) < 2:
        return None
    return T[len(values) - 1] * statistics.stdev(values) / math.sqrt(len(values))


def welch(first: Sequence[float], second: Sequence[float]) -> Optional[float]:
    if min(len(first), len(second)) < 2:
        return None
    a, b = (statistics.variance(values) / len(values) for values in (first, second))
    if not a + b:
        return 0
    freedom = (a + b) ** 2 / (a**2 / (len(first) - 1) + b**2 / (len(second) - 1))
    return T[int(freedom + 1e-9)] * math.sqrt(a + b)


def expect(what: str, got: Optional[float], wanted: Optional[float], tolerance: float) -> None:
    if got is None or wanted is None:
        same = got is wanted
    else:
        same = math.isclose(got, wanted, rel_tol=tolerance, abs_tol=1e-9)
    if not same:
        sys.exit(f"{what} is {got}, but the model has {wanted}")


def check_figure(row: Dict[str, Any], key: str, own: Sequence[Optional[float]],
                 base: Sequence[Optional[float]]) -> None:
    known, known_base = ([value for value in values if value is not None] for values in (own, base))
    pairs = [a - b for a, b in zip(own, base) if a is not None and b is not None]
    what = f"{row['scenario']}, {row.get('value')}: {key}"
    expect(what, row[key], statistics.mean(known) if known else None, 1e-9)
    expect(f"{what}'s interval", row["interval"].get(key), interval(known), 3e-4)
    if row["baseline"]:
        assert "difference" not in row
        return
    difference, spread = statistics.mean(pairs) if pairs else None, interval(pairs)
    if not row["paired"] and known and known_base:
        difference = statistics.mean(known) - statistics.mean(known_base)
        spread = welch(known, known_base)
    expect(f"{what}'s difference", row["difference"].get(key), difference, 1e-9)
    expect(f"{what}'s difference's interval", row["difference_interval"].get(key), spread, 3e-4)


def check(scenarios: Sequence[Scenario], repeats: int, by: str) -> None:
    replays = {s: [replay(s, repeat) for repeat in range(repeats)] for s in scenarios}
    stream = "".join(
        json.dumps({"rjob": 1, "id": str(number), **job._asdict(), "gpus": gpus_of(job),
                    "predicted": predicted(job), "scenario": f"{s.text} seed={s.seed}",
                    "repeat": repeat + 1, "machine": {"cores": s.cores, "gpus": s.gpus}}) + "\n"
        for s in scenarios for repeat in range(repeats) for number, job in enumerate(replays[s][repeat]))
    done = subprocess.run(["env", "TZ=UTC", "rmetrics", "--json", f"--by={by}"], input=stream.encode(),
                          stdout=subprocess.PIPE, check=True)
    rows = [json.loads(line) for line in done.stdout.splitlines()]
    assert [row["paired"] for row in rows] == [s.seed == scenarios[0].seed for s in scenarios]
    for scenario, whole in zip(scenarios, rows):
        assert len(whole["groups"]) >= 3
        for row in whole, *whole["groups"]:
            own, base = ([figures(s, jobs, by, row.get("value")) for jobs in replays[s]]
                         for s in (scenario, scenarios[0]))
            for key in KEYS:
                check_figure({"interval": {}, "difference_interval": {}, **row}, key,
                             [f[key] for f in own], [f[key] for f in base])


def main(repeats: int) -> None:
    scenarios = [Scenario("policy=easy", 120, 30, 1, 5000), Scenario("policy=fcfs", 100, 24, 1, 9000),
                 Scenario("policy=easy", 150, 30, 2, 5000)]
    check(scenarios, repeats, "day")
    check(scenarios, repeats, "user")


main(int(sys.argv[1]))
