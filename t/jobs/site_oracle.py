"""Replays seeded random traces under random rules of a Slurm site, and checks every rule naively.

Usage: site_oracle.py POLICY FIRST_SEED LAST_SEED [JOBS]

Under fcfs each job must also start at the very first moment at which the rules let it.
"""

import json
import random
import re
import subprocess
import sys
from collections import Counter, namedtuple
from datetime import datetime, timezone
from fractions import Fraction

ZERO = 1_700_000_000
NEVER = float("inf")
SHARDS = 4
MIB = 1 << 20
Node = namedtuple("Node", "cores threads gpus memory weight leaf")
Span = namedtuple("Span", "nodes first end name cpus maintenance", defaults=(None, None, False))
Part = namedtuple("Part", "cpus gpus shared memory")


class Site:
    def __init__(self, rng):
        def some(chance):
            return rng.random() < chance

        kinds = [[], [], ["a100"] * 2, ["v100"] * 2] + [["a100", "a100", "v100"]] * some(0.5)
        weights = [1, 2, 3, 5] if some(0.4) else [1]
        self.threads = rng.choice([1, 2])
        self.nodes = [Node(rng.choice([4, 4, 6]), self.threads, rng.choice(kinds), 8000, rng.choice(weights), i // 3)
                      for i in range(rng.randint(4, 9))]
        self.topology = rng.choice([None, None, "joined", "apart", "blocks"])
        self.counts_memory = some(0.7)
        self.shards = some(0.5)
        self.limit = rng.choice([None, 4])
        self.partitions = ["all"] + ["whole"] * some(0.5) + ["part"] * bool(self.limit)
        self.outages = [self.span(rng, some(0.1)) for _ in range(rng.choice([0, 2, 6]))]
        self.reservations = []
        for number in range(rng.choice([0, 1, 3])):
            span = self.span(rng, False)._replace(name=f"r{number}", maintenance=some(0.3))
            if not span.maintenance and some(0.3):
                span = span._replace(cpus=2)
            if not any(span.nodes & other.nodes and overlap(span, other.first, other.end)
                       for other in self.reservations):
                self.reservations.append(span)
        if some(0.25):
            self.keep_nodes_alike()

    def keep_nodes_alike(self):
        """Such a site's nodes are planned by their kinds, and not by name."""
        self.nodes = [node._replace(gpus=node.gpus[:2]) for node in self.nodes]
        self.topology, self.shards, self.limit = self.topology and "joined", False, None
        self.reservations = [span for span in self.reservations if not span.cpus]
        self.partitions = ["all", "whole"]

    def span(self, rng, forever):
        first = ZERO + rng.randint(0, 1500)
        nodes = frozenset(rng.sample(range(len(self.nodes)), rng.randint(1, 3)))
        return Span(nodes, first, NEVER if forever else first + rng.randint(1, 600))

    def cpus(self, node):
        return self.nodes[node].cores * self.threads

    def leaves(self):
        return [{i for i, node in enumerate(self.nodes) if node.leaf == leaf}
                for leaf in range(self.nodes[-1].leaf + 1)]

    def bounds(self, count):
        """The groups of nodes within one of which a job must lie."""
        if self.topology == "apart" and count > 1 or self.topology == "blocks" and 1 < count <= 3:
            return self.leaves()
        if self.topology == "blocks" and 3 < count <= 6:
            return [set().union(*self.leaves()[i:i + 2]) for i in (0, 2)]
        return [set(range(len(self.nodes)))]


def overlap(span, first, end):
    return span.first < end and first < span.end


def names(nodes):
    return ",".join(f"n{node}" for node in sorted(nodes))


def date(time):
    return "Unknown" if time == NEVER else datetime.fromtimestamp(time, timezone.utc).strftime("%Y-%m-%dT%H:%M:%S")


def write(name, lines):
    with open(name, "w") as out:
        out.write("".join(line + "\n" for line in lines))


def write_site(site):
    conf = ["ClusterName=test", "SelectType=select/cons_tres", "GresTypes=gpu,shard",
            "SelectTypeParameters=CR_Core" + "_Memory" * site.counts_memory]
    for i, node in enumerate(site.nodes):
        gres = [f"gpu:{kind}:{count}" for kind, count in Counter(node.gpus).items()]
        gres += [f"shard:{SHARDS * len(node.gpus)}"] * bool(gres and site.shards)
        conf.append(f"NodeName=n{i} Sockets=1 CoresPerSocket={node.cores} ThreadsPerCore={node.threads} "
                    f"RealMemory={node.memory} Weight={node.weight}" + f" Gres={','.join(gres)}" * bool(gres))
    conf += ["PartitionName=all Nodes=ALL Default=YES", "PartitionName=whole Nodes=ALL OverSubscribe=EXCLUSIVE"]
    conf += [f"PartitionName=part Nodes=ALL MaxCPUsPerNode={site.limit}"] * bool(site.limit)
    word = "Block" if site.topology == "blocks" else "Switch"
    lines = [f"{word}Name=s{i} Nodes={names(leaf)}" for i, leaf in enumerate(site.leaves())]
    if site.topology == "joined":
        lines.append(f"SwitchName=top Switches=s[0-{len(lines) - 1}]")
    write("topology.conf", lines)
    if site.topology:
        conf.append("TopologyPlugin=topology/" + ("block" if site.topology == "blocks" else "tree"))
    write("slurm.conf", conf)
    write("events", ["Cluster|NodeName|TimeStart|TimeEnd|State|Reason|User"] + [
        f"test|n{node}|{date(span.first)}|{date(span.end)}|DOWN|broken|root(0)"
        for span in site.outages for node in span.nodes])
    write("reservations", ["Cluster|Name|TRES|TimeStart|TimeEnd|Flags|NodeName"] + [
        f"test|{span.name}|cpu={sum(span.cpus or site.cpus(node) for node in span.nodes)}|{date(span.first)}|"
        f"{date(span.end)}|{'MAINT' * span.maintenance}|{names(span.nodes)}" for span in site.reservations])
    return ["--site", "events"] * bool(site.outages) + ["--site", "reservations"] * bool(site.reservations)


def random_jobs(rng, site, count):
    time = ZERO
    for number in range(count):
        time += rng.choice([0, 1, 5, 20, 60])
        runtime, nodes = rng.randint(1, 150), rng.choice([1, 1, 1, 2, 2, 3, 4])
        job = {"rjob": 1, "id": str(number), "submit": time, "runtime": runtime, "state": "completed",
               "limit": runtime + rng.choice([0, 10, 300]), "nodes": nodes, "cores": nodes * rng.randint(1, 5),
               "memory": nodes * rng.choice([100, 3000, 5000]) * MIB, "partition": rng.choice(site.partitions)}
        if rng.random() < 0.3:
            job["gpus"] = nodes * rng.randint(1, 2)
            job["gpu_type"] = rng.choice(["a100", "v100"])
            job["requested_gpu_type"] = rng.choice(["any", "", ""])
        elif site.shards and any(node.gpus for node in site.nodes) and rng.random() < 0.4:
            job["tres"] = f"gres/shard={nodes * rng.randint(1, 3)}"
        if site.reservations and rng.random() < 0.2:
            job["reservation"] = rng.choice(site.reservations).name
        yield job


def ids(text):
    return [i for part in text.split(",") if part for i in range(int(part.split("-")[0]), int(part.split("-")[-1]) + 1)]


def parts_of(site, job):
    parts = {}
    for group in job["set"]["nodes"]:
        for one, many in re.findall(r"n(?:(\d+)|\[(.*?)\])", group["hosts"]):
            for node in ids(one or many):
                whole = {"core": f"0-{site.nodes[node].cores - 1}",
                         "gpu": ",".join(map(str, range(len(site.nodes[node].gpus))))}
                holds = group.get("holds", whole)
                assert "pu" not in holds, "part of a core"
                shared = {int(key[4:]): Fraction(text) for key, text in group.get("shares", {}).items()}
                parts[node] = Part(set(ids(holds["core"])), set(ids(holds.get("gpu", ""))), shared,
                                   group.get("counts", {}).get("memory", 0))
    return parts


def wanted_type(site, job):
    known = any(node.gpus for node in site.nodes)
    return job["gpu_type"] if known and job.get("gpu_type") and not job["requested_gpu_type"] else None


def wanted_share(job):
    return Fraction(int(job["tres"].split("=")[1]) // job["nodes"], SHARDS) if "tres" in job else 0


def cores_on_each(site, job):
    cores = max(-(-job["cores"] // site.threads), job["nodes"])
    return [cores // job["nodes"] + (i < cores % job["nodes"]) for i in range(job["nodes"])]


def is_open(site, job, node, time, cores, others):
    """Whether outages, reservations and the partition's limit let the job have so many cores there."""
    def used(belongs):
        return site.threads * (cores + sum(len(part.cpus) for other, part in others if belongs(other)))

    own = job.get("reservation")
    if any(node in span.nodes and span.first <= time < span.end for span in site.outages):
        return False
    if job["partition"] == "part" and used(lambda other: other["partition"] == "part") > site.limit:
        return False
    mine = next((span for span in site.reservations if span.name == own), None)
    if mine and not (node in mine.nodes and mine.first <= time < mine.end):
        return False
    if mine and mine.cpus and used(lambda other: other.get("reservation") == own) > mine.cpus:
        return False
    for span in site.reservations:
        if span is mine or node not in span.nodes or not overlap(span, time, time + job["limit"]):
            continue
        if not (mine and mine.maintenance) and (not span.cpus or (not mine and used(
                lambda other: "reservation" not in other and other["start"] + other["limit"] > span.first)
                > site.cpus(node) - span.cpus)):
            return False
    return True


def lent(others):
    load = Counter()
    for _, part in others:
        load.update({**dict.fromkeys(part.gpus, 1), **part.shared})
    return load


def check_part(site, job, node, part, others):
    has, kind, load = site.nodes[node], wanted_type(site, job), lent(others)
    assert is_open(site, job, node, job["start"], len(part.cpus), others), "closed node"
    assert not any(part.cpus & other.cpus for _, other in others) and max(part.cpus) < has.cores, "core"
    assert all(load[gpu] + amount <= 1 for gpu, amount in lent([(job, part)]).items()), "GPU"
    assert part.memory + sum(other.memory for _, other in others) <= has.memory * MIB, "memory"
    assert part.memory == job["memory"] // job["nodes"] * site.counts_memory
    if job["partition"] == "whole":
        assert (len(part.cpus), len(part.gpus)) == (has.cores, len(has.gpus))
        assert not kind or has.gpus.count(kind) >= job["gpus"] // job["nodes"]
    else:
        assert len(part.gpus) == job.get("gpus", 0) // job["nodes"]
        assert not kind or all(has.gpus[gpu] == kind for gpu in part.gpus), "type"
        assert list(part.shared.values()) == [wanted_share(job)] * ("tres" in job)


def serves(site, job, node, time, cores, others):
    has, kind, load = site.nodes[node], wanted_type(site, job), lent(others)
    gpus = [gpu for gpu, its in enumerate(has.gpus) if kind in (None, its) and load[gpu] + (wanted_share(job) or 1) <= 1]
    if job["partition"] == "whole" and others or cores + sum(len(part.cpus) for _, part in others) > has.cores:
        return False
    memory = job["memory"] // job["nodes"] + sum(part.memory for _, part in others)
    return ((not site.counts_memory or memory <= has.memory * MIB)
            and len(gpus) >= job.get("gpus", 0) // job["nodes"] + ("tres" in job)
            and is_open(site, job, node, time, has.cores if job["partition"] == "whole" else cores, others))


def running_on(started, node, time):
    return [(job, job["parts"][node]) for job in started if node in job["parts"] and job["start"] <= time < job["end"]]


def able_nodes(site, job, time, started):
    """Those that serve its largest part."""
    return {node for node in range(len(site.nodes))
            if serves(site, job, node, time, cores_on_each(site, job)[0], running_on(started, node, time))}


def fits(site, job, nodes):
    return any(len(nodes & group) >= job["nodes"] for group in site.bounds(job["nodes"]))


def check_choice(site, job, started):
    """The lowest weights that serve, and of those one leaf switch if there is one."""
    able = able_nodes(site, job, job["start"], started)
    for weight in 1, 2, 3, 5:
        light = {node for node in able if site.nodes[node].weight <= weight}
        if fits(site, job, light):
            assert all(site.nodes[node].weight <= weight for node in job["parts"]), "weight"
            if site.topology == "joined" and max(site.nodes[node].weight for node in job["parts"]) == weight and any(
                    len(light & leaf) >= job["nodes"] for leaf in site.leaves()):
                assert any(leaf >= set(job["parts"]) for leaf in site.leaves()), "switch"
            return


def check_not_late(site, job, jobs, started):
    """Once all before it have gone, a job starts at the first moment at which it fits."""
    before = jobs[:jobs.index(job)]
    if any(other["state"] == "rejected" and fits(site, other, able_nodes(site, {**other, "reservation": None}, 0, []))
           for other in before):
        return
    first = max([job["submit"]] + [other.get("start", 0) for other in before])
    times = [other["end"] for other in started] + [time for span in site.outages + site.reservations
                                                  for time in (span.first, span.end)]
    for time in [first] + times:
        if first <= time < job.get("start", NEVER):
            assert not fits(site, job, able_nodes(site, job, time, started)), f"could start at {time}"


def check(rng, policy, count):
    site = Site(rng)
    # cluster_oracle.py checks the jobs that fit only if they are spread unevenly.
    jobs = [job for job in random_jobs(rng, site, count)
            if job["nodes"] == 1 or fits(site, job, able_nodes(site, {**job, "reservation": None}, 0, []))]
    done = subprocess.run(["rsimulate", "--cluster", "slurm.conf", *write_site(site), "--policy", policy, "--order",
                           "arrival"], input="".join(json.dumps(job) + "\n" for job in jobs), text=True,
                          capture_output=True, check=False)
    assert done.returncode == 0, done.stderr
    written = {job["id"]: job for job in map(json.loads, done.stdout.splitlines()) if "id" in job}
    started = []
    for job in jobs:
        job.update({key: written[job["id"]][key] for key in ("state", "start", "end") if key in written[job["id"]]})
        if "start" in job:
            job["parts"] = parts_of(site, written[job["id"]])
            started.append(job)
    started.sort(key=lambda job: job["start"])
    for job in jobs:
        try:
            if policy == "fcfs":
                check_not_late(site, job, jobs, [other for other in started if other is not job])
            if "start" not in job:
                assert job["state"] == "rejected"
                assert not fits(site, job, able_nodes(site, job, ZERO + 10**6, [])), "rejected in vain"
                continue
            assert job["start"] >= job["submit"] and len(job["parts"]) == job["nodes"]
            assert fits(site, job, set(job["parts"])), "across fabrics"
            sizes = sorted((len(part.cpus) for part in job["parts"].values()), reverse=True)
            assert job["partition"] == "whole" or sizes == cores_on_each(site, job)
            for node, part in job["parts"].items():
                check_part(site, job, node, part, running_on(started[:started.index(job)], node, job["start"]))
            if policy == "fcfs":
                check_choice(site, job, [other for other in started if other is not job])
        except AssertionError:
            print(job)
            raise
    return len(started)


def main(policy, first, last, count="50"):
    started = 0
    for seed in range(int(first), int(last) + 1):
        print("seed", seed, flush=True)
        started += check(random.Random(f"{policy} {seed}"), policy, int(count))
    assert started


main(*sys.argv[1:])
