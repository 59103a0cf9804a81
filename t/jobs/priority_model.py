"""A naive Slurm, which visits every second and recounts everything, and rsimulate's check against it.

Usage: priority_model.py POLICY SEED...

Odd seeds have limits on running jobs. With those, a policy that plans is only checked to keep them.
"""

import json
import math
import random
import subprocess
import sys
from dataclasses import dataclass, field
from typing import Dict, Iterator, List, Optional, Tuple

EPOCH = 1_700_000_100
PERIOD, HALF_LIFE, MAX_AGE = 60, 600, 300
CORES = {"n1": 8, "n2": 4}
PARTITIONS = {"a": ("n1", 1, 1), "b": ("n2", 1, 4), "c": ("n1", 2, 2)}  # node, tier, job factor
QOS = {"normal": (1, 1.0), "high": (5, 2.0)}  # priority, usage factor
Booking = Tuple[str, float, float, int]


@dataclass(eq=False)
class Share:
    account: str
    user: str
    parent: Optional["Share"]
    shares: int
    max_jobs: float = math.inf
    group_cpus: float = math.inf
    usage: float = 0
    factor: float = 1

    def line(self) -> List["Share"]:
        return [self] + (self.parent.line() if self.parent else [])


@dataclass(eq=False)
class Job:
    index: int
    share: Share
    partition: str
    qos: str
    submit: int
    runtime: int
    limit: int
    cores: int
    priority: int = 0
    start: int = -1

    @property
    def node(self) -> str:
        return PARTITIONS[self.partition][0]


@dataclass
class Site:
    policy: str
    tree: List[Share]
    classic: bool
    small: bool
    limited: bool
    parameters: Dict[str, int]
    now: int = EPOCH
    backfill_due: bool = False
    queue: List[Job] = field(default_factory=list)
    running: List[Job] = field(default_factory=list)

    def children(self, account: Optional[Share]) -> List[Share]:
        return [share for share in self.tree if share.parent is account]

    def fraction(self, share: Share) -> float:
        return share.shares / sum(other.shares for other in self.children(share.parent))

    def fair_tree(self, account: Share, ranks: List[int], tied: bool) -> None:
        def level(share: Share) -> float:
            return share.shares / share.usage if share.usage else math.inf

        users = sum(bool(share.user) for share in self.tree)
        members = sorted(self.children(account), key=lambda share: (-level(share), not share.user))
        for place, share in enumerate(members):
            tied = level(share) == level(members[place - 1]) if place else tied
            if share.user:
                ranks.append(ranks[-1] if tied else users - len(ranks))
                share.factor = ranks[-1] / users
            else:
                self.fair_tree(share, ranks, tied)

    def effective(self, share: Share) -> float:
        used = share.usage / self.tree[0].usage if self.tree[0].usage else 0
        if share.parent is self.tree[0] or not share.parent:
            return used
        return used + (self.effective(share.parent) - used) * self.fraction(share)

    def charge(self, job: Job, since: int) -> None:
        seconds = self.now - max(job.start, since)
        billing = job.cores * (3 if job.partition == "b" else 1) * QOS[job.qos][1]
        for share in job.share.line():
            share.usage += billing * seconds * (1 - 0.693 / HALF_LIFE) ** seconds

    def reckon(self) -> None:
        for share in self.tree:
            share.usage *= (1 - 0.693 / HALF_LIFE) ** PERIOD
        for job in self.running:
            self.charge(job, self.now - PERIOD)
        self.fair_tree(self.tree[0], [], False)
        for share in self.tree if self.classic else []:
            part = math.prod(self.fraction(each) for each in share.line())
            share.factor = 2 ** (-self.effective(share) / part)
        for job in self.queue:
            self.prioritise(job)

    def prioritise(self, job: Job) -> None:
        size = (1 / len(CORES) + job.cores / sum(CORES.values())) / 2
        job.priority = int(
            1000 * min((self.now - job.submit) / MAX_AGE, 1)
            + 3000 * job.share.factor
            + 2000 * (1 - size if self.small else size)
            + 400 * PARTITIONS[job.partition][2] / 4
            + 500 * QOS[job.qos][0] / 5
            + 1e-6
        )

    def held(self, job: Job) -> bool:
        own = [other for other in self.running if other.share is job.share]
        high = [other for other in self.running if other.qos == "high"]
        if job.qos == "high":
            full = sum(other.share.user == job.share.user for other in high) >= 2
        else:
            full = len(own) >= job.share.max_jobs
        for share in job.share.line():
            cores = sum(other.cores for other in self.running if share in other.share.line())
            full = full or cores + job.cores > share.group_cpus
        return self.limited and full

    def earliest(self, job: Job, length: float, reserved: List[Booking]) -> float:
        plan = [(o.node, o.start, o.start + o.limit, o.cores) for o in self.running] + reserved
        plan = [booking for booking in plan if booking[0] == job.node]

        def fits(start: float) -> bool:
            times = [start] + [begin for _, begin, _, _ in plan if start < begin < start + length]
            return all(
                job.cores + sum(n for _, begin, end, n in plan if begin <= time < end) <= CORES[job.node]
                for time in times
            )

        return next(time for time in sorted([self.now] + [end for _, _, end, _ in plan]) if fits(time))

    def begin(self, job: Job) -> None:
        job.start = self.now
        self.backfill_due = True
        self.queue.remove(job)
        self.running.append(job)

    def candidates(self) -> Iterator[Job]:
        ranked = sorted(self.queue, key=lambda j: (-PARTITIONS[j.partition][1], -j.priority, j.index))
        return (job for job in ranked if not self.held(job))

    def main_pass(self, depth: float) -> None:
        closed = set()
        for count, job in enumerate(self.candidates()):
            if count > depth:
                return
            if job.node not in closed and self.earliest(job, job.limit, []) == self.now:
                self.begin(job)
            elif self.policy != "aggressive":
                closed.add(job.node)

    def backfill(self) -> None:
        step = self.parameters["bf_resolution"]
        horizon = (self.now + 60 * self.parameters["bf_window"]) // step * step
        reserved: List[Booking] = []
        tested: List[str] = []
        for job in self.candidates():
            if len(tested) == self.parameters["bf_max_job_test"]:
                return
            if tested.count(job.share.user) == self.parameters["bf_max_job_user"]:
                continue
            tested.append(job.share.user)
            length = ((self.now + job.limit) // step + 1) * step - self.now
            start = self.earliest(job, length, reserved)
            if start == self.now:
                self.begin(job)
            elif start <= horizon:
                reserved.append((job.node, start, start + length, job.cores))

    def justbf(self) -> None:
        reserved: List[Booking] = []
        for job in self.candidates():
            start = self.earliest(job, job.limit, reserved)
            if start == self.now:
                self.begin(job)
            else:
                reserved.append((job.node, start, start + job.limit, job.cores))

    def step(self, arrived: List[Job]) -> None:
        if self.now % PERIOD == 0:
            self.reckon()
        over = [job for job in self.running if job.start + job.runtime == self.now]
        for job in over:
            self.charge(job, self.now // PERIOD * PERIOD)
            self.running.remove(job)
        for job in arrived:
            self.prioritise(job)
            self.queue.append(job)
        changed = bool(over or arrived or self.now % PERIOD == 0)
        if changed and self.policy == "justbf":
            self.justbf()
        elif changed and self.policy != "slurm":
            self.main_pass(math.inf)
        if self.policy != "slurm":
            return
        self.backfill_due = self.backfill_due or changed
        if self.now % self.parameters["sched_interval"] == 0:
            self.main_pass(math.inf)
        elif over or arrived:
            self.main_pass(self.parameters["default_queue_depth"])
        if self.backfill_due and self.now % self.parameters["bf_interval"] == 0:
            self.backfill_due = False
            self.backfill()

    def run(self, jobs: List[Job]) -> None:
        arrivals: Dict[int, List[Job]] = {}
        for job in jobs:
            arrivals.setdefault(job.submit, []).append(job)
        while arrivals or self.queue:
            self.step(arrivals.pop(self.now, []))
            self.now += 1


def random_site(chance: random.Random, policy: str, seed: int) -> Site:
    tree = [Share("root", "", None, 1)]
    for name, parent in ("x", 0), ("y", 0), ("z", 1):
        tree.append(Share(name, "", tree[parent], chance.randint(1, 9)))
    tree[1].group_cpus = 9
    for number, account in enumerate([1, 2, 2, 3, 3, 3, 0]):
        tree.append(Share(tree[account].account, f"u{number % 5}", tree[account], chance.randint(1, 5)))
    tree[5].max_jobs = tree[7].max_jobs = 1
    parameters = {
        "sched_interval": chance.choice([20, 70]),
        "default_queue_depth": chance.choice([2, 100]),
        "bf_interval": chance.choice([7, 30]),
        "bf_resolution": chance.choice([1, 20]),
        "bf_window": chance.choice([1, 60]),
        "bf_max_job_test": chance.choice([6, 500]),
        "bf_max_job_user": chance.choice([2, 500]),
    }
    return Site(policy, tree, seed % 3 == 0, chance.random() < 0.5, seed % 2 == 1, parameters)


def random_jobs(chance: random.Random, site: Site) -> List[Job]:
    # Under these policies, queues that share a limit take their turns one after another.
    partitions = "aaaac" if site.limited and site.policy in ("fcfs", "aggressive") else "aaaabbc"
    jobs, submit = [], EPOCH
    for index in range(120):
        submit += chance.choice([0, 0, 1, 5, 20]) + (900 if index == 60 else 0)
        partition = chance.choice(partitions)
        runtime = chance.randint(1, chance.choice([10, 90]))
        cores = chance.randint(1, chance.choice([2, CORES[PARTITIONS[partition][0]]]))
        share = chance.choice([share for share in site.tree if share.user])
        qos = chance.choice(["normal", "normal", "high"])
        jobs.append(Job(index, share, partition, qos, submit, runtime, runtime + chance.randint(0, 60), cores))
    return jobs


def write(name: str, lines: List[str]) -> None:
    with open(name, "w", encoding="utf-8") as out:
        out.write("\n".join(lines) + "\n")


def write_site(site: Site) -> None:
    write("slurm.conf", [
        "ClusterName=model", "SelectType=select/cons_tres", "SelectTypeParameters=CR_CPU",
        "AccountingStorageType=accounting_storage/slurmdbd",
        "AccountingStorageEnforce=" + ("limits" if site.limited else "associations"),
        "SchedulerParameters=" + ",".join(f"{name}={value}" for name, value in site.parameters.items()),
        "PriorityType=priority/multifactor", "PriorityCalcPeriod=1", "PriorityDecayHalfLife=10",
        "PriorityMaxAge=5", "PriorityWeightAge=1000", "PriorityWeightFairshare=3000",
        "PriorityWeightJobSize=2000", "PriorityWeightPartition=400", "PriorityWeightQOS=500",
        "PriorityFavorSmall=" + ("YES" if site.small else "NO"),
        "PriorityFlags=NO_FAIR_TREE" if site.classic else "",
        *(f"NodeName={node} CPUs={cores}" for node, cores in CORES.items()),
        *(f"PartitionName={name} Nodes={node} PriorityTier={tier} PriorityJobFactor={factor}"
          + (" TRESBillingWeights=CPU=3" if name == "b" else "")
          for name, (node, tier, factor) in PARTITIONS.items()),
    ])
    write("assoc.txt", ["Cluster|Account|User|ParentName|Share|GrpTRES|MaxJobs"] + [
        "|".join([
            "model", share.account, share.user,
            share.parent.account if share.parent and not share.user else "", str(share.shares),
            f"cpu={share.group_cpus}" if share.group_cpus < math.inf else "",
            str(share.max_jobs) if share.max_jobs < math.inf else "",
        ]) for share in site.tree
    ])
    write("qos.txt", ["Name|Priority|UsageFactor|MaxJobsPU"] + [
        f"{name}|{priority}|{factor:f}|{2 if name == 'high' else ''}" for name, (priority, factor) in QOS.items()
    ])


def check_limits(site: Site, jobs: List[Job], starts: Dict[int, int]) -> None:
    """Replays the starts in order. A job of the QOS high is not bound by MaxJobs, so it comes last."""
    for job in sorted(jobs, key=lambda job: (starts[job.index], job.qos == "high")):
        job.start = starts[job.index]
        site.running = [other for other in site.running if other.start + other.runtime > job.start]
        assert not site.held(job), f"job {job.index} starts over a limit"
        site.running.append(job)


def check(policy: str, seed: int) -> None:
    chance = random.Random(seed)
    site = random_site(chance, policy, seed)
    jobs = random_jobs(chance, site)
    write_site(site)
    write("jobs.json", [json.dumps({
        "rjob": 1, "id": str(job.index), "user": job.share.user, "account": job.share.account,
        "partition": job.partition, "qos": job.qos, "submit": job.submit, "runtime": job.runtime,
        "limit": job.limit, "cores": job.cores, "nodes": 1, "state": "completed",
    }) for job in jobs])
    command = ["rsimulate", "--cluster", "slurm.conf", "--site", "assoc.txt", "--site", "qos.txt",
               "--policy", policy, "jobs.json"]
    records = map(json.loads, subprocess.check_output(command, text=True).splitlines())
    starts = {int(record["id"]): record["start"] for record in records if "id" in record}
    if site.limited and policy not in ("slurm", "fcfs", "aggressive"):
        check_limits(site, jobs, starts)
        return
    site.run(jobs)
    assert sum(job.start > job.submit for job in jobs) > 30, f"seed {seed} is too easy"
    for job in sorted(jobs, key=lambda job: min(job.start, starts[job.index])):
        assert starts[job.index] == job.start, \
            f"seed {seed}: job {job.index} starts at {starts[job.index]}, not {job.start}"


if __name__ == "__main__":
    for argument in sys.argv[2:]:
        check(sys.argv[1], int(argument))
