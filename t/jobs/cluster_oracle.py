"""Replays seeded random traces on mixed clusters, and checks the result with a naive model.

Usage: cluster_oracle.py MODE POLICY FIRST_SEED LAST_SEED [JOBS]
MODE is mixed, partitions, wide, whole-nodes, gpu-pool, one-node or one-core.
"""

import json
import random
import re
import subprocess
import sys
from collections import defaultdict
from itertools import combinations

GIB = 1 << 30
# sockets, cores of a socket, threads, GPUs of a socket, bytes of a socket
KINDS = [(1, 4, 1, 0, 8 * GIB), (2, 4, 1, 1, 8 * GIB), (2, 2, 2, 2, 16 * GIB), (1, 3, 2, 0, 5 * GIB + 1)]


def write_cluster(kinds, attrs=None):
    def shape(sockets, cores, threads, gpus, memory):
        core = {"type": "core", "count": cores}
        if threads > 1:
            core["children"] = [{"type": "pu", "count": threads}]
        parts = [core, {"type": "memory", "size": memory}] + [{"type": "gpu", "count": gpus}] * (gpus > 0)
        return {"children": [{"type": "socket", "count": sockets, "children": parts}]}

    nodes = [{"hosts": f"n{i}", "shape": shape(*kind)} for i, kind in enumerate(kinds)]
    for node, its in zip(nodes, attrs or ()):
        node["attrs"] = its
    with open("cluster.json", "w") as out:
        json.dump({"rset": 1, "nodes": nodes}, out)


def size(kind):
    sockets, cores, threads, gpus, memory = kind
    return sockets * cores * threads, sockets * gpus, sockets * memory


def random_jobs(rng, count, widen):
    time = 1000
    for number in range(count):
        time += rng.choice([0, 0, 1, 5, 20, 60])
        runtime = rng.randint(1, 200)
        yield {"rjob": 1, "id": str(number), "submit": time, "runtime": runtime, "state": "completed",
               "limit": runtime + rng.choice([0, 10, 300]), **widen(rng)}


def mixed_demand(rng):
    job = {"cores": rng.choice([1, 2, 3, 4, 7, 10, 17, 30])}
    if rng.random() < 0.6:
        job["nodes"] = rng.randint(1, min(job["cores"], 5))
    if rng.random() < 0.3:
        job["gpus"] = rng.randint(1, 5)
    if rng.random() < 0.6:
        job["memory"] = rng.randint(1, 3 * GIB * job["cores"])
    return job


def divisible_demand(rng):
    """Reservations round parts up, so a kept plan may start others later than the exact parts allow."""
    job = mixed_demand(rng)
    if "nodes" not in job:
        slots = min(job["cores"], job.get("gpus", job["cores"]))
        job.update({key: job[key] + -job[key] % slots for key in ("cores", "gpus", "memory") if key in job})
    return job


def simulate(jobs, *options):
    done = subprocess.run(["rsimulate", *options], input="".join(json.dumps(job) + "\n" for job in jobs),
                          text=True, capture_output=True, check=False)
    assert done.returncode == 0, done.stderr
    written = {job["id"]: job for job in map(json.loads, done.stdout.splitlines()) if "id" in job}
    assert len(written) == len(jobs)
    return [written[job["id"]] for job in jobs]


def ranges(text):
    return [(int(part.split("-")[0]), int(part.split("-")[-1]) + 1) for part in text.split(",")]


def ids(text):
    return [i for first, end in ranges(text) for i in range(first, end)] if text else []


def node_numbers(hosts):
    return [n for one, many in re.findall(r"n(?:(\d+)|\[(.*?)\])", hosts) for n in ids(one or many)]


def holdings(job, kinds):
    """For each node, the half-open ranges that the job's set holds of each thing."""
    held = {}
    for group in job["set"]["nodes"]:
        for node in node_numbers(group["hosts"]):
            threads, holds = kinds[node][2], group.get("holds")
            if holds is None:
                holds = {"pu": f"0-{size(kinds[node])[0] - 1}"}
                holds["gpu"] = f"0-{size(kinds[node])[1] - 1}" if size(kinds[node])[1] else ""
            things = {"cpu": [(c * threads, (c + 1) * threads) for c in ids(holds.get("core"))],
                      "gpu": [(g, g + 1) for g in ids(holds.get("gpu"))],
                      "memory": [(0, group.get("counts", {}).get("memory", 0))]}
            things["cpu"] += [(p, p + 1) for p in ids(holds.get("pu"))]
            assert node not in held
            for spans, total in zip(things.values(), size(kinds[node])):
                assert all(end <= total for _, end in spans)
            held[node] = things
    return held


def amounts(things):
    return tuple(sum(end - first for first, end in spans) for spans in things.values())


def wanted(job):
    return job["cores"], job.get("gpus", 0), job.get("memory", 0)


def fits_on(job, nodes, free):
    """Hall's condition, over every group of the parts."""
    if nodes > len(free):
        return False
    parts = [[total // nodes + (i < total % nodes) for total in wanted(job)] for i in range(nodes)]
    able = [{n for n, has in enumerate(free) if all(h >= p for h, p in zip(has, part))} for part in parts]
    return all(len(set().union(*group)) >= k for k in range(1, nodes + 1) for group in combinations(able, k))


def fits_in_slots(job, free):
    slots = min(job["cores"], job.get("gpus", job["cores"]))
    return slots <= sum(min(h * slots // w for h, w in zip(has, wanted(job)) if w) for has in free)


def fits(job, free, idle):
    if "allowed" in job:
        free, idle = ([has[node] for node in job["allowed"]] for has in (free, idle))
    if "nodes" in job:
        return fits_on(job, job["nodes"], free)
    if "gpus" in job and not fits_in_slots(job, idle):
        counts = [n for n in range(1, min(job["cores"], len(idle)) + 1) if fits_on(job, n, idle)]
        return bool(counts) and fits_on(job, counts[0], free)
    return fits_in_slots(job, free)


def check_what_each_has(asked, job):
    parts = [amounts(things) for things in job["held"].values()]
    assert tuple(map(sum, zip(*parts))) == wanted(asked), (asked, parts)
    assert all(part[0] for part in parts)
    assert job["nodes"] == len(parts) == asked.get("nodes", len(parts))
    assert "nodes" not in asked or job.get("uneven") or all(max(each) - min(each) <= 1 for each in zip(*parts))
    assert sorted(node_numbers(job["hosts"])) == sorted(job["held"])
    assert job["start"] >= asked["submit"] and job["end"] == job["start"] + asked["runtime"]
    assert [job["set"][key] for key in ("job", "starttime", "expiration")] == [job["id"], job["start"], job["end"]]


def check_nothing_is_held_twice(jobs, kinds):
    """Memory is an amount, so only its sum can be too much."""
    busy = defaultdict(list)
    for job in sorted(jobs, key=lambda job: job["start"]):
        for node, things in job["held"].items():
            for thing, spans in things.items():
                others = busy[node, thing] = [other for other in busy[node, thing] if other[2] > job["start"]]
                for first, end in spans:
                    if thing == "memory":
                        assert end + sum(b for _, b, _ in others) <= size(kinds[node])[2], (job["id"], node)
                    else:
                        assert all(end <= a or b <= first for a, b, _ in others), (job["id"], node, thing)
                    others.append((first, end, job["end"]))


def earliest_fit(asked, now, running, idle):
    """running has, for each job, when it frees its nodes."""
    for time in sorted({now, *(end for end, _ in running)}):
        free = [list(has) for has in idle]
        for end, job in running:
            for node, things in job["held"].items() if end > time else ():
                free[node] = [has - used for has, used in zip(free[node], amounts(things))]
        if fits(asked, free, idle):
            return time
    raise AssertionError(f"{asked} never fits")


def check_heads(pairs, idle, policy):
    """A job that reaches the head starts no later than what was running then allows."""
    now = 0
    for place, (asked, job) in enumerate(pairs):
        now = max(now, asked["submit"])
        running = [(other["end"] if policy == "fcfs" else other["start"] + other["predicted"], other)
                   for i, (_, other) in enumerate(pairs)
                   if i != place and other["end"] > now and (i < place or other["start"] < now)]
        if job["start"] < now:
            assert policy != "fcfs"
        elif not job["uneven"]:
            bound = earliest_fit(asked, now, running, idle)
            assert job["start"] == bound or (job["start"] < bound and policy != "fcfs"), (job["id"], bound)
        now = max(now, job["start"])


CONSTRAINTS = {
    "": lambda has: True,
    "ib": lambda has: "ib" in has,
    "ib&big": lambda has: "ib" in has and "big" in has,
    "big|new": lambda has: "big" in has or "new" in has,
    "ib|big&new": lambda has: ("ib" in has or "big" in has) and "new" in has,
    "ib|(big&new)": lambda has: "ib" in has or ("big" in has and "new" in has),
}


def random_attrs(rng, overlap):
    return {"partition": rng.sample(["a", "b", "c"], rng.randint(1, 1 + overlap)),
            "features": rng.sample(["ib", "big", "new"], rng.randint(0, 3))}


def restrict(rng, job, attrs, overlap):
    """The key "allowed" is the model's own, and rsimulate only passes it on."""
    partition = job["partition"] = rng.choice(["a", "b", "c"] + ["a,b"] * overlap)
    constraints = job["constraints"] = rng.choice(["", "", "", *CONSTRAINTS])
    job["allowed"] = [node for node, its in enumerate(attrs)
                      if set(partition.split(",")) & set(its["partition"])
                      and CONSTRAINTS[constraints](its["features"])]


def islands(groups):
    """Joins the groups of nodes that overlap. Each result has a queue of its own."""
    found = []
    for group in groups:
        touched = [island for island in found if island & group]
        found = [island for island in found if island not in touched] + [group.union(*touched)]
    return found


def check_mixed(rng, policy, count, partitions=False):
    kinds = [rng.choice(KINDS) for _ in range(rng.randint(2, 14 if partitions else 7))]
    idle = [size(kind) for kind in kinds]
    # A compressed plan keeps its promises, but makes no better one for the head.
    predictor = "exact" if policy == "conservative" and rng.random() < 0.5 else rng.choice(
        ["requested", "requested", "last2"])
    judge_heads = count <= 1000 and policy != "aggressive" and predictor == (
        "exact" if policy == "conservative" else "requested")
    keeps_plan = policy in ("justbf", "conservative")
    trace = list(random_jobs(rng, count, divisible_demand if judge_heads and keeps_plan else mixed_demand))
    overlap = partitions and rng.random() < 0.5
    attrs = [random_attrs(rng, overlap) for _ in kinds] if partitions else None
    for job in trace if partitions else ():
        restrict(rng, job, attrs, overlap)
    write_cluster(kinds, attrs)
    pairs = []
    for asked, job in zip(trace, simulate(trace, "--cluster", "cluster.json", "--policy", policy,
                                          "--predictor", predictor)):
        job["uneven"] = "nodes" in asked and not fits(asked, idle, idle)
        assert job["uneven"] or (job["state"] != "rejected") == fits(asked, idle, idle), asked
        if job["uneven"] and "gpus" not in asked and "memory" not in asked:
            cores = sorted(idle[node][0] for node in asked.get("allowed", range(len(idle))))
            enough = len(cores) >= asked["nodes"] and sum(cores[-asked["nodes"]:]) >= asked["cores"]
            assert (job["state"] != "rejected") == enough, asked
        if job["state"] != "rejected":
            job["held"] = holdings(job, kinds)
            check_what_each_has(asked, job)
            assert set(job["held"]) <= set(asked.get("allowed", job["held"])), job
            pairs.append((asked, job))
    check_nothing_is_held_twice([job for _, job in pairs], kinds)
    for nodes in islands([set(job.get("allowed", range(len(kinds)))) for job in trace]) if judge_heads else ():
        check_heads([(asked, job) for asked, job in pairs if nodes & set(job["held"])], idle, policy)


def check_like_a_pool(rng, policy, count, kinds, extra):
    trace = list(random_jobs(rng, count, lambda rng: {"cores": rng.choice([1, 2, 3, 5, 9, 16]), **extra}))
    write_cluster(kinds)
    pooled = simulate(trace, "--procs", "16", "--policy", policy)
    assert placed_soundly(trace, kinds, "--policy", policy) == [job["start"] for job in pooled]


def check_gpu_pool(rng, policy, count):
    """One node has a plan of its own, node by node, and must give the times that two counts give."""
    machine = {"cores": 16, "gpus": 4}
    trace = list(random_jobs(rng, count, lambda rng: {
        "cores": rng.choice([1, 2, 3, 5, 9, 16]), "gpus": rng.choice([0, 0, 1, 2, 3, 4]), "nodes": 1,
        "machine": machine}))
    write_cluster([(2, 4, 2, 2, GIB)])
    pooled = simulate(trace, "--policy", policy)
    for job in pooled:
        running = [other for other in pooled if other["start"] <= job["start"] < other["end"]]
        assert all(sum(other[key] for other in running) <= most for key, most in machine.items()), job
    placed = simulate(trace, "--cluster", "cluster.json", "--policy", policy)
    assert [job["start"] for job in placed] == [job["start"] for job in pooled]


def placed_soundly(trace, kinds, *options):
    placed = simulate(trace, "--cluster", "cluster.json", *options)
    for asked, job in zip(trace, placed):
        job["held"] = holdings(job, kinds)
        check_what_each_has(asked, job)
    check_nothing_is_held_twice(placed, kinds)
    return [job["start"] for job in placed]


def check_whole_nodes(rng, policy, count):
    """Where all jobs take whole nodes of one kind, no reservation loses by the nodes that it gets."""
    kinds = [KINDS[0]] * 40
    trace = list(random_jobs(rng, count, lambda rng: {"nodes": rng.choice([1, 1, 2, 5, 17, 33])}))
    for job in trace:
        job["cores"] = 4 * job["nodes"]
    write_cluster(kinds)
    pooled = simulate(trace, "--procs", "160", "--policy", policy)
    assert placed_soundly(trace, kinds, "--policy", policy) == [job["start"] for job in pooled]


def wide_demand(rng):
    nodes = rng.choice([1, 1, 1, 2, 6, 20, 35])
    cores = nodes * rng.randint(1, 4) + rng.randrange(nodes) * (nodes < 20)
    job = {"cores": cores, "memory": cores * rng.choice([1, GIB // 2, GIB])}
    return {**job, "nodes": nodes} if rng.random() < 0.7 else job


def check_wide(rng, policy, count):
    """With true estimates no plan changes, so no job's start depends on the jobs after it."""
    kinds = [rng.choice(KINDS) for _ in range(50)]
    trace = list(random_jobs(rng, count, wide_demand))
    for job in trace:
        job["submit"] //= 4
    write_cluster(kinds)
    for predictor in "requested", "last2":
        placed_soundly(trace, kinds, "--policy", policy, "--predictor", predictor)
    exact = "--policy", policy, "--predictor", "exact"
    starts = placed_soundly(trace, kinds, *exact)
    assert sum(start > job["submit"] for start, job in zip(starts, trace)) > count / 10
    assert placed_soundly(trace[:count // 2], kinds, *exact) == starts[:count // 2]


def main(mode, policy, first, last, count="80"):
    for seed in range(int(first), int(last) + 1):
        print("seed", seed, flush=True)
        rng = random.Random(f"{mode} {policy} {seed}")
        if mode in ("mixed", "partitions"):
            check_mixed(rng, policy, int(count), mode == "partitions")
        elif mode == "whole-nodes":
            check_whole_nodes(rng, policy, int(count))
        elif mode == "wide":
            check_wide(rng, policy, int(count))
        elif mode == "gpu-pool":
            check_gpu_pool(rng, policy, int(count))
        elif mode == "one-node":
            check_like_a_pool(rng, policy, int(count), [(2, 4, 2, 0, GIB)], {"nodes": 1, "memory": 1000})
        else:
            check_like_a_pool(rng, policy, int(count), [(1, 1, 1, 0, GIB)] * 16, {})


main(*sys.argv[1:])
