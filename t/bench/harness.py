"""Times one of our commands beside a peer, in turns, and prints the ratio."""

import os
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from typing import List, Optional, Sequence, Tuple

Command = Sequence[str]
SECONDS_PER_CASE = 2.5


@dataclass
class Case:
    """Commands run without a shell, in a scratch folder, with their output discarded."""

    name: str
    ours: Command
    peer: Command
    peer_name: str
    most: float  # the target, as our time over the peer's
    most_mib: Optional[float] = None
    stdin: str = os.devnull  # for both
    in_cpu_time: bool = False  # user and system, of all threads


def shell(pipeline: str) -> None:
    subprocess.run(["bash", "-o", "pipefail", "-c", pipeline], check=True)


def seconds(command: Command, stdin: str, in_cpu_time: bool = False) -> float:
    actions = [
        (os.POSIX_SPAWN_OPEN, 0, stdin, os.O_RDONLY, 0),
        (os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0),
    ]
    program = shutil.which(command[0]) or command[0]
    environment = dict(os.environ, HWLOC_COMPONENTS="-gl")
    start = time.perf_counter()
    child = os.posix_spawn(program, list(command), environment, file_actions=actions)
    _, status, usage = os.wait4(child, 0)
    elapsed = time.perf_counter() - start
    if status:
        sys.exit(f"failed: {' '.join(command)}")
    return float(usage.ru_utime + usage.ru_stime) if in_cpu_time else elapsed


def mib_and_seconds(command: Command, stdin: str, in_cpu_time: bool = False) -> Tuple[float, float]:
    """Through time(1): a child of this process would start with Python's own peak."""
    with open(stdin, "rb") as source:
        report = subprocess.run(
            ["time", "-f", "%M %e %U %S", *command],
            stdin=source, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True,
        )
    kib, elapsed, user, system = map(float, report.stderr.split()[-4:])
    return kib / 1024, user + system if in_cpu_time else elapsed


def peak_mib(command: Command, stdin: str) -> float:
    return mib_and_seconds(command, stdin)[0]


def ratio(value: float) -> str:
    return f"{value:.2f}x" if value > 0.5 else f"1/{1 / value:.1f}"


def skipped(name: str, why: str) -> str:
    return f"| {name} | | | | | | skipped: {why} |"


def measure(case: Case) -> str:
    """The least time of several runs counts, since noise only ever adds. It adds little to a long
    run, so a slow command is repeated less."""
    if not shutil.which(case.peer[0]):
        return skipped(case.name, f"{case.peer[0]} is not on PATH")
    mib, first = mib_and_seconds(case.ours, case.stdin, case.in_cpu_time)
    ours: List[float] = []
    peer: List[float] = []
    if first > SECONDS_PER_CASE:
        ours.append(first)
        peer.append(seconds(case.peer, case.stdin, case.in_cpu_time))
    while (len(ours) < 3 and sum(ours) < SECONDS_PER_CASE
           or len(ours) < 300 and sum(ours + peer) < SECONDS_PER_CASE):
        ours.append(seconds(case.ours, case.stdin, case.in_cpu_time))
        if sum(peer) < SECONDS_PER_CASE:
            peer.append(seconds(case.peer, case.stdin, case.in_cpu_time))
    share = min(ours) / min(peer)
    met = share <= case.most and (case.most_mib is None or mib <= case.most_mib)
    target = ratio(case.most) + (f", {case.most_mib:g} MiB" if case.most_mib else "")
    return (
        f"| {case.name} | {min(ours) * 1000:.1f} | {case.peer_name} | {min(peer) * 1000:.1f} "
        f"| {ratio(share)} | {mib:.1f} | {target}{'' if met else ': MISSED'} |"
    )
