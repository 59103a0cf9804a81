"""Checks rusage against a model that walks through each job minute by minute, in fractions."""

import json
import math
import random
import subprocess
import sys
from collections import defaultdict
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Dict, List, Tuple

ORIGIN = 1_790_000_040
RATES = {"cpu": "0.015", "memory": "0.0007", "node": "0.125", "billing": "0.01", "a100": "1.005", "gpu": "0.35"}
HEADER = "JobID|Cluster|User|Account|Partition|State|Submit|Start|End|ElapsedRaw|AllocTRES\n"
COLUMNS = {"cpu": "cpu_hours", "memory": "memory_gib_hours", "node": "node_hours", "billing": "billing_hours"}


@dataclass
class Job:
    """Times are in minutes."""

    number: int
    cluster: str
    user: str
    account: str
    partition: str
    start: int
    length: int
    suspended: int
    holds: Dict[str, Fraction]

    def row(self, now: int) -> str:
        end = self.start + self.length
        state, ended = ("COMPLETED", str(ORIGIN + 60 * end)) if end <= now else ("RUNNING", "Unknown")
        ran = min(now - self.start, self.length - self.suspended)
        held = self.holds
        tres = f"billing={held['billing']},cpu={held['cpu']},mem={held['memory'] * 1024}M,node={held['node']}"
        if held["gpu"] + held["a100"]:
            tres += f",gres/gpu={held['gpu'] + held['a100']},gres/gpu:a100={held['a100']}"
        start = ORIGIN + 60 * self.start
        return (f"{self.number}|{self.cluster}|{self.user}|{self.account}|{self.partition}|{state}|"
                f"{start}|{start}|{ended}|{60 * ran}|{tres}\n")


def make_jobs(pick: random.Random) -> List[Job]:
    """Few ids and starts, so that clusters share them."""
    jobs = {}
    for _ in range(60):
        cluster, number, start = pick.choice("xy"), pick.randrange(1, 6), 50 * pick.randrange(16)
        length = pick.randrange(1, 300)
        suspended = pick.randrange(length) if start + length < 1000 and pick.random() < 0.3 else 0
        holds = {name: Fraction(pick.randrange(1, 9)) for name in ("cpu", "node", "billing")}
        holds.update(memory=Fraction(pick.randrange(1, 9000), 1024), gpu=Fraction(pick.randrange(2)),
                     a100=Fraction(pick.randrange(3)))
        jobs[cluster, number, start] = Job(number, cluster, pick.choice("abc"), pick.choice("pq"),
                                           pick.choice(["batch", "debug"]), start, length, suspended, holds)
    return list(jobs.values())


def dump(name: str, jobs: List[Job], since: int, now: int) -> str:
    rows = [job.row(now) for job in jobs if job.start < now and job.start + job.length >= since]
    Path(name).write_text(HEADER + "".join(rows))
    return name


def model(jobs: List[Job], since: int, until: int) -> Dict[Tuple[str, str], Dict[str, Fraction]]:
    groups: Dict[Tuple[str, str], Dict[str, Fraction]] = defaultdict(lambda: defaultdict(Fraction))
    for job in jobs:
        minutes = [m for m in range(job.length) if since <= job.start + m < min(until, 1000)]
        for name, amount in job.holds.items() if minutes else []:
            held = [m for m in minutes if name != "cpu" or m < job.length - job.suspended]
            hours = amount * len(held) / 60
            rate = "0" if (name, job.partition) == ("cpu", "debug") else RATES[name]
            groups[job.account, job.user][name] += hours
            groups[job.account, job.user]["cost"] += hours * Fraction(rate)
    return groups


def check(seed: int) -> int:
    pick = random.Random(seed)
    jobs = make_jobs(pick)
    files = [dump("a", jobs, 0, 400), dump("b", jobs, 300, 700), dump("c", jobs, 500, 1000)]
    pick.shuffle(files)
    since = pick.randrange(600)
    until = since + pick.randrange(100, 600)
    command = ["rusage", "--json", "--totals", "--by", "account,user", "--rates", "rates.csv",
               "--since", str(ORIGIN + 60 * since), "--until", str(ORIGIN + 60 * until), *files]
    result = subprocess.run(command, check=False, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert not result.stderr, result.stderr
    text = result.stdout
    rows = [json.loads(line, parse_float=Fraction) for line in text.splitlines()]
    groups = {(row["account"], row["user"]): row for row in rows if row["level"] == "group"}
    expected = model(jobs, since, until)
    assert set(groups) == set(expected), (seed, set(groups), set(expected))
    for key, want in expected.items():
        got = groups[key]
        for name, column in COLUMNS.items():
            assert math.isclose(got[column], want[name]), (seed, key, column)
        assert math.isclose(got["gpu_hours"], want["gpu"] + want["a100"]), (seed, key)
        assert math.isclose(got["gpu_hours_by_type"]["a100"], want["a100"]), (seed, key)
        assert got["cost"] * 100 == math.floor(want["cost"] * 100 + Fraction(1, 2)), (seed, key)
    for row in rows:
        if row["level"] != "group":
            parts = [got["cost"] for (account, _), got in groups.items() if row.get("account", account) == account]
            assert row["cost"] == sum(parts), (seed, row)
    return len(groups)


def main() -> None:
    lines = [f"{'gpu:a100' if name == 'a100' else name},,{rate}\n" for name, rate in RATES.items()]
    Path("rates.csv").write_text("resource,partition,rate\n" + "".join(lines) + "cpu,debug,0\ngpu:untyped,,0.35\n")
    assert sum(check(seed) for seed in range(int(sys.argv[1]))) > 0
    print("agreed")


main()
