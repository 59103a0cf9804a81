"""Holds rmetrics to a naive model of its figures, on random jobs. Usage: score_model.py SEED"""

import json
import math
import random
import subprocess
import sys
from fractions import Fraction
from typing import Any, Dict, List, NamedTuple, Optional, Sequence

Figures = Dict[str, Optional[float]]
MACHINE = 40
ALPHAS = ("0", "0.5", "1", "2", "3.25", "12")


class Job(NamedTuple):
    submit: float
    start: float
    runtime: float
    cores: int
    limit: float
    cpu_time: float
    user: str

    @property
    def wait(self) -> float:
        return self.start - self.submit

    @property
    def end(self) -> float:
        return self.start + self.runtime

    @property
    def turnaround(self) -> float:
        return self.end - self.submit


def ratio(above: float, below: float) -> Optional[float]:
    return float(above / below) if below else None


def mean(values: Sequence[float]) -> Optional[float]:
    return ratio(math.fsum(values), len(values))


def percentile(values: Sequence[float], percent: int) -> Optional[float]:
    if not values:
        return None
    ordered = sorted(values)
    place = (len(values) - 1) * percent / 100
    low, high = ordered[math.floor(place)], ordered[math.ceil(place)]
    return low + (high - low) * (place % 1)


def psf(jobs: Sequence[Job], alpha: float) -> Optional[float]:
    def moment(power: float) -> Any:
        exponent = Fraction(power)
        return sum(j.cores * (Fraction(j.turnaround) ** exponent - Fraction(j.wait) ** exponent)
                   for j in jobs)

    return ratio(moment(alpha + 2) * Fraction(alpha + 1), moment(alpha + 1) * Fraction(alpha + 2))


def of_jobs(jobs: Sequence[Job]) -> Figures:
    area = math.fsum(j.cores * j.runtime for j in jobs)
    figures = {
        "jobs": len(jobs),
        "cpu_seconds": area,
        "makespan": max(j.end for j in jobs) - min(j.submit for j in jobs) if jobs else None,
        "wait_mean": mean([j.wait for j in jobs]),
        "af": mean([j.turnaround for j in jobs]),
        "runtime_mean": mean([j.runtime for j in jobs]),
        "bsld": mean([max(1, j.turnaround / max(j.runtime, 10)) for j in jobs]),
        "slowdown_mean": mean([j.turnaround / j.runtime for j in jobs if j.runtime]),
        "awf": ratio(math.fsum(j.cores * j.runtime * j.turnaround for j in jobs), area),
        "efficiency": ratio(math.fsum(j.cpu_time for j in jobs), area),
        "limit_accuracy": mean([min(1, j.runtime / j.limit) for j in jobs]),
    }
    for name, percent in ("p50", 50), ("p90", 90), ("p95", 95), ("p99", 99), ("max", 100):
        figures[f"wait_{name}"] = percentile([j.wait for j in jobs], percent)
        figures[f"turnaround_{name}"] = percentile([j.turnaround for j in jobs], percent)
    for alpha in ALPHAS:
        figures[f"p{alpha}sf"] = psf(jobs, float(alpha))
    return figures


def of_load(jobs: Sequence[Job], since: float, until: float) -> Figures:
    moments = {time for j in jobs for time in (j.submit, j.start, j.end) if since < time < until}
    times = sorted(moments | {since, until})
    used = lost = peak = 0.0
    for now, then in zip(times, times[1:]):
        busy = sum(j.cores for j in jobs if j.start <= now < j.end)
        queued = sum(j.cores for j in jobs if j.submit <= now < j.start)
        used += busy * (then - now)
        lost += min(queued, max(MACHINE - busy, 0)) * (then - now)
        peak = max(peak, busy)
    capacity = MACHINE * (until - since)
    return {"utilisation": used / capacity, "loss_of_capacity": lost / capacity, "peak_busy": peak}


def of_window(jobs: Sequence[Job], scored: Sequence[Job], since: float, until: float) -> Figures:
    return {**of_jobs(scored), **of_load(jobs, since, until),
            "throughput": 3600 * len(scored) / (until - since)}


def rmetrics(jobs: Sequence[Job], *options: str, whole: bool = True) -> Any:
    machine = {"machine": {"cores": MACHINE}} if whole else {}
    stream = "".join(json.dumps({"rjob": 1, "id": str(number), **job._asdict(), **machine}) + "\n"
                     for number, job in enumerate(jobs))
    command = ["env", "TZ=UTC", "rmetrics", "--json", f"--procs={MACHINE}", *options,
               *(f"--alpha={alpha}" for alpha in ALPHAS)]
    done = subprocess.run(command, input=stream.encode(), stdout=subprocess.PIPE, check=True)
    return json.loads(done.stdout)


def compare(what: str, got: Any, expected: Figures) -> None:
    for key, value in expected.items():
        if value is None or got[key] is None:
            same = value is got[key]
        else:
            same = math.isclose(value, got[key], rel_tol=1e-9, abs_tol=1e-12)
        if not same:
            sys.exit(f"{what}: {key} is {got[key]}, but the model has {value}")


def random_jobs(seed: int) -> List[Job]:
    """Coarse steps give ties; the finest give times that are closer than the sort's scale."""
    pick = random.Random(seed)
    step = (1, 3600, 2**-20)[seed % 3]

    def seconds(most: float) -> float:
        return pick.random() ** 4 * most // step * step

    jobs = []
    for _ in range(pick.randrange(100, 250)):
        submit = 1772409600 + pick.randrange(8) * 40000 + seconds(30000)
        runtime, cores = seconds(90000), pick.randrange(1, 9)
        jobs.append(Job(submit, submit + seconds(50000), runtime, cores, pick.choice((600, 86400)),
                        runtime * cores * pick.random(), f"u{pick.randrange(12)}"))
    return jobs


def check(jobs: List[Job]) -> None:
    first, last = min(j.submit for j in jobs), max(j.end for j in jobs)
    got = rmetrics(jobs, "--by=user")
    compare("all", got, of_window(jobs, jobs, first, last))
    assert {group["value"] for group in got["groups"]} == {j.user for j in jobs}
    for group in got["groups"]:
        own = [j for j in jobs if j.user == group["value"]]
        compare(group["value"], group, {**of_window(own, own, first, last), "loss_of_capacity": None})

    days = rmetrics(jobs, "--by=day")["groups"]
    assert len(days) == math.ceil(last / 86400) - first // 86400
    for number, group in enumerate(days):
        dawn = (first // 86400 + number) * 86400
        own = [j for j in jobs if dawn <= j.submit < dawn + 86400]
        compare(group["value"], group, of_window(jobs, own, max(dawn, first), min(dawn + 86400, last)))

    since, until = int(first) + 40000, int(first) + 200000
    compare("window", rmetrics(jobs, f"--since={since}", f"--until={until}"),
            of_window(jobs, [j for j in jobs if since <= j.submit < until], since, until))

    since, until = min(j.end for j in jobs), max(j.submit for j in jobs)
    arrived = [j for j in jobs if since <= j.submit < until]
    compare("dump", rmetrics(jobs, whole=False), {**of_window(jobs, arrived, since, until), **of_jobs(jobs)})

    low, high = sorted(j.end for j in jobs)[len(jobs) // 100], max(j.submit for j in jobs)
    compare("trimmed", rmetrics(jobs, "--trim"),
            of_window(jobs, [j for j in jobs if low < j.end < high], low, high))


if __name__ == "__main__":
    check(random_jobs(int(sys.argv[1])))
