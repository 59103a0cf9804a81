"""What sampling costs, in CPU time and memory, beside node_exporter with like collectors."""

import http.client
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, Iterator, List

from harness import peak_mib, ratio, skipped

EXPORTER = "prometheus-node-exporter"
PORT = 9100
SAMPLES = 1000
SECONDS = 20
THREADS = 256

# The sources that both have, with node_exporter's names for them.
COLLECTORS = {
    "cpu": ["cpu"], "load": ["loadavg"], "memory": ["meminfo", "meminfo_numa"],
    "frequency": ["cpufreq"], "net": ["netdev"], "disk": ["diskstats"], "nfs": ["mountstats"],
    "infiniband": ["infiniband"], "rapl": ["rapl"], "hwmon": ["hwmon"], "amdgpu": ["drm"],
}


def sampled(*options: str) -> List[Any]:
    """The first and the last value of each of rsample's own metrics, and of its clock."""
    with subprocess.Popen(["rsample", *options], stdout=subprocess.PIPE) as sampler:
        assert sampler.stdout
        first = last = sampler.stdout.readline()
        for last in sampler.stdout:
            pass
    if sampler.returncode:
        sys.exit(f"failed: rsample {' '.join(options)}")
    return [
        {"clock": sample["clock"],
         **{name: metric["values"].get("node") for name, metric in sample["metrics"].items()}}
        for sample in map(json.loads, (first, last))
    ]


def cpu_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def scrape(connection: http.client.HTTPConnection) -> None:
    connection.request("GET", "/metrics")
    if b"node_cpu_seconds_total" not in connection.getresponse().read():
        sys.exit(f"{EXPORTER} gave no CPU times")


def connect() -> http.client.HTTPConnection:
    connection = http.client.HTTPConnection("127.0.0.1", PORT, timeout=60)
    for _ in range(600):
        try:
            connection.connect()
            return connection
        except ConnectionRefusedError:
            time.sleep(0.1)
    sys.exit(f"{EXPORTER} did not start")


def exporter_cost(sources: List[str]) -> float:
    """Over one connection, uncompressed and without its own metrics, which all favour it."""
    command = [EXPORTER, f"--web.listen-address=127.0.0.1:{PORT}", "--web.disable-exporter-metrics",
               "--collector.disable-defaults",
               *(f"--collector.{name}" for source in sources for name in COLLECTORS[source])]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as exporter:
        try:
            connection = connect()
            scrape(connection)
            before = cpu_seconds(exporter.pid)
            for _ in range(SAMPLES):
                scrape(connection)
            return (cpu_seconds(exporter.pid) - before) / SAMPLES
        finally:
            exporter.kill()


def compare_in_namespace() -> None:
    listing = subprocess.check_output(["rsample", "--list"], text=True).splitlines()
    sources = [name for name, state, *_ in map(str.split, listing)
               if state == "present" and name in COLLECTORS]
    first, last = sampled("--sources", ",".join(sources), "--interval=0", f"--count={SAMPLES + 1}")
    print((last["sampler_cpu"] - first["sampler_cpu"]) / SAMPLES, exporter_cost(sources))


def beside_exporter() -> str:
    """The exporter asks for no password, so it listens where only this benchmark can reach it."""
    name = "CPU for a sample"
    isolated = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "-"]
    if not shutil.which(EXPORTER) or subprocess.run([*isolated, "true"], check=False).returncode:
        return skipped(name, f"it takes {EXPORTER} and a network namespace")
    ours, peer = map(float, subprocess.check_output([*isolated, sys.executable, __file__]).split())
    return (f"| {name} | {ours * 1000:.3f} | node_exporter | {peer * 1000:.3f} "
               f"| {ratio(ours / peer)} | | {target(ratio(0.1), ours / peer <= 0.1)} |")


def target(text: str, met: bool) -> str:
    return text if met else f"{text}: MISSED"


def write_large_node(root: Path) -> None:
    """Two sockets of 64 cores with two threads each, after some months under load."""
    def put(path: str, text: str) -> None:
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text)

    draw = random.Random(1).randrange
    stat = []
    for name in ["cpu ", *(f"cpu{thread}" for thread in range(THREADS))]:
        ticks = [draw(10 ** digits) for digits in (9, 5, 7, 9, 6, 6, 6)]
        stat.append(f"{name} {' '.join(map(str, ticks))} 0 0 0\n")
    interrupts = " ".join(str(draw(10 ** 7) * (line % 4 == 0)) for line in range(2000))
    put("proc/stat", f"{''.join(stat)}intr {interrupts}\nctxt 1\nbtime 1\nprocesses 1\n")
    for path in ("loadavg", "meminfo", "net/dev", "diskstats"):
        put(f"proc/{path}", Path("/proc", path).read_text())
    cpus = "sys/devices/system/cpu"
    for thread in range(THREADS):
        put(f"{cpus}/cpufreq/policy{thread}/scaling_cur_freq", f"{draw(1500000, 3500000)}\n")
        put(f"{cpus}/cpu{thread}/online", "1\n")
        (root / cpus / f"cpu{thread}/cpufreq").symlink_to(f"../cpufreq/policy{thread}")
    meminfo = Path("/proc/meminfo").read_text().splitlines()[:36]
    for domain in range(8):
        put(f"sys/devices/system/node/node{domain}/meminfo",
            "".join(f"Node {domain} {line}\n" for line in meminfo))


def large_node() -> str:
    with tempfile.TemporaryDirectory() as root:
        write_large_node(Path(root))
        return at_one_hertz(f"the same on a recorded tree of {THREADS} threads", "--root", root)


def at_one_hertz(name: str, *options: str) -> str:
    first, last = sampled(f"--count={SECONDS + 1}", *options)
    share = (last["sampler_cpu"] - first["sampler_cpu"]) / (last["clock"] - first["clock"])
    return (f"| {name} | {share * 1000:.3f} | one core | 1000 | {share:.3%} "
               f"| | {target('0.1%', share < 0.001)} |")


def memory() -> str:
    short, long = (peak_mib(["rsample", "--rates", "--interval=0", f"--count={count}"], os.devnull)
                   for count in (1000, 100_000))
    return (f"| memory for 100,000 samples | | 1,000 samples | | {ratio(long / short)} | {long:.1f} "
               f"| {target('1.10x, 5 MiB', long < 5 and long <= 1.1 * short)} |")


def cases() -> Iterator[str]:
    yield beside_exporter()
    yield at_one_hertz("CPU for each second at 1 Hz")
    yield large_node()
    yield memory()


if __name__ == "__main__":
    compare_in_namespace()
