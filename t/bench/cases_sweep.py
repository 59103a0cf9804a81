"""Every command and mode on a fleet, and on one that is ten times as large.

To add a case, add a line to COMMANDS. It runs in the folder that fleet.py describes. {A|B} gives a
case for each choice. RSETS_BENCH_SWEEP is a regular expression that chooses among the cases.
"""

import os
import re
import shlex
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Iterator, Tuple

from fleet import write_fleet

SMALL, LARGE = 1_000, 10_000
MOST_RATIO = 13
LEAST_SECONDS = 0.01  # a shorter run is mostly the start of the process, and noise

COMMANDS = """
runion {stream|jobs|fleet jobs|stream topology|--match host jobs}
runion --hosts n[00000-00999] stream
rintersect {jobs fleet|stream fleet|fleet busy|stream busy|fleet later --skip-mismatched}
rsubtract {fleet jobs|fleet busy|stream busy|jobs fleet|stream jobs}
rfilter {has.gpu>=4|numa:1|--only type:gpu|serial~7$|'type:core near:gpu:1'|--jq .rank} {fleet|stream}
rfilter {host:n00007|edge:link|linked:switch:leaf3|rack:r7} fleet
rfilter --constraint '{"hostlist":["n[00100-00500]"]}' stream
rfilter {--drop-empty user=u7 jobs|runtime>20m sacct|load>8 samples}
rannotate {--set a=1|--where gpu:1 --set a=1|--where gpu:1 --remove|--add fpga=2} {fleet|stream}
rannotate {--table assets.csv|--samples samples} {fleet|stream}
rannotate {--unset asset|--add pdu:p1|--levels row=cabinet|--remove-edge link} fleet
rconvert --to {rset|yaml|flux|treepool|flux-jgf|sys-sage|dot|csv|prometheus} free
rconvert --to {slurm.conf|gres.conf|topology.conf|topology.yaml|hostlist|hostfile|machinefile|taskmap|rankfile} fleet
rconvert --to {rset|yaml|flux|hostlist} stream
rconvert {--sanitize|--rerank|--rerank-by switch|--remap} fleet
rconvert {--remap stream|--ids-from fleet jobs}
rconvert --to {rjob|swf|csv} sacct
rconvert {--rates|--set fleet|--set fleet --scope numa|--to prometheus|--to influx --cluster-name c} samples
rls {|--json|--json --type gpu|--csv|--tree|--hosts|--count gpu|--matrix} {fleet|stream}
rls {|--tree|--tree --unfold|--svg|--svg --unfold} free
rls --hosts adapters
rls {--expand|--edges|--edges --json|--sort asset --columns hosts,asset} fleet
rls {--path node:n00001/gpu:0 node:n00900/gpu:1|--ancestors node:n00001/gpu:0|--descendants rack:r1} fleet
rls {jobs|--as jobs jobs|sacct|--sort -runtime sacct|samples|--csv samples}
rls --svg --cluster fleet {jobs|busy}
rcompare {fleet later|--state fleet later|--json stream repaired|fleet stream}
rcompare --outliers {fleet|stream|--by partition fleet|odd}
rvalidate {|--health|--expect fleet|--disjoint} {fleet|stream}
rvalidate {--within fleet jobs|--within fleet stream|--disjoint --within fleet jobs|sacct|samples}
rsplit {--by node|--by numa|--per gpu|--each core=4,gpu=1|--parts 2} {fleet|stream}
rsplit {--by rack|--by switch|--by attr:asset|--parts 500} fleet
rsplit --each core=1 giant
ralloc {core=4,gpu=1|node=200,gpu=2|--policy spread node=200,core=2|--rest /dev/null node=200} fleet
ralloc {core=4 stream|--cluster fleet node=20,gpu=1 free}
ralloc --explain {node=200,gpu=2 fleet jobs|node=200,gpu=2 stream islands jobs|node=20,gpu=8 stream topology jobs}
rmetrics {fleet|stream|--by rack fleet|--by asset --json fleet}
rmetrics --cluster fleet {--as sets jobs|--as sets stream|busy|--by rack busy|jobs}
rmetrics {--procs 100000|--cluster fleet|--cluster fleet --by user|--cluster fleet --html} sacct
rmetrics {|--by host|--by resource --csv|--html|--cluster fleet} samples
rmetrics {--jobs jobs|--jobs jobs --cluster fleet|--jobs sacct} samples
rstat --at 2026-01-01T00:03:00Z {|--by node|--by rack|--free-at --by switch|--html|--json --by node} fleet jobs
rstat --at 2026-01-01T00:03:00Z {nodes topology|--all nodes jobs|--samples samples stream jobs}
rusage --since 2026-01 {--by account,user sacct|--by job --csv sacct|--until 2026-02 --by user jobs}
rpredict {--backtest sacct|--history sacct sacct}
rsimulate --cluster fleet --policy {fcfs|easy|conservative|justbf} sacct
"""


def expand(line: str) -> Iterator[str]:
    choices = re.search(r"{([^{}\"]*)}", line)
    if not choices:
        yield " ".join(line.split())
        return
    for choice in choices[1].split("|"):
        yield from expand(line[:choices.start()] + choice + line[choices.end():])


def run(command: str, folder: Path) -> Tuple[float, float]:
    """The CPU seconds and the peak in MiB. A child of this process would start with Python's peak."""
    with subprocess.Popen(["time", "-f", "%M", *shlex.split(command)], cwd=folder, text=True,
                          stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as child:
        assert child.stderr
        report = child.stderr.read()
        _, status, usage = os.wait4(child.pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 1):
        raise SystemExit(f"failed: {command}\n{report}")
    return usage.ru_utime + usage.ru_stime, int(report.split()[-1]) / 1024


def row(command: str, small: Path, large: Path) -> str:
    few, _ = run(command, small)
    many, mib = run(command, large)
    if many > MOST_RATIO * max(few, LEAST_SECONDS):
        many = min(many, run(command, large)[0])
    missed = ": MISSED" if many > MOST_RATIO * max(few, LEAST_SECONDS) else ""
    return (f"| `{command}`, {LARGE:,} nodes | {many * 1000:.1f} | {SMALL:,} nodes | {few * 1000:.1f} "
            f"| {many / few:.1f}x | {mib:.1f} | {MOST_RATIO}x{missed} |")


def cases() -> Iterator[str]:
    small, large = write_fleet(SMALL), write_fleet(LARGE)
    commands = [command for line in COMMANDS.strip().splitlines() for command in expand(line)
                if re.search(os.environ.get("RSETS_BENCH_SWEEP", ""), command)]
    with ThreadPoolExecutor(2) as pool:
        yield from pool.map(lambda command: row(command, small, large), commands)
