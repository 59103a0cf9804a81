"""Usage: hostile_names.py inputs | check

"inputs" writes sets, jobs, samples and listings whose names would be code if an output let them. "check" runs
each line "FORM COMMAND" of standard input, and has the output read by that form's real consumer.
A question mark after FORM allows the command to refuse.
"""

import csv
import io
import json
import re
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

# Each, if it were obeyed, would leave the file "pwned", an element or a line of that name.
HOSTS = [
    "$(touch${IFS}pwned)",
    "`touch${IFS}pwned`",
    "a';touch${IFS}pwned;'",
    'a";touch${IFS}pwned;"',
    "../pwned",
    "<script>pwned()</script>",
    '"><pwned/>',
    "=pwned()",
    "-pwned",
    "a#b",
    "a%sb%n",
    "a\\",
]
TEXTS = [
    *HOSTS,
    "a\npwned=1 1",
    "a\rpwned",
    "a\x1b[2J\x1b]0;pwned\x07",
    "a\x9b2J",
    "a\u2028pwned",
    'a,=pwned(),"b',
    "a\t=pwned()",
    "]]>--><pwned/>&amp;",
    "a: {b} # c\ufffe",
]
CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def a_set(number, text, host):
    device = {"type": "gpu", "attrs": {"name": text, "model": text, text: 1}}
    cores = {"type": "core", "count": 2, "children": [{"type": "pu"}]}
    numa = {"type": "numa", "children": [{"type": "memory", "size": "1G"}, cores, device]}
    shape = {
        "children": [{"type": "socket", "children": [numa]}, {"type": "pool", "size": 2, "unit": text}],
        "os": {"pu": "0-1", "numa": "0"},
        "edges": [{"type": "link", "name": text, "ends": ["gpu:0", "core:0"], "attrs": {text: text}}],
    }
    attrs = {"partition": text, "features": [text], "note": text, text: True}
    node = {"hosts": host, "ranks": str(number), "shape": shape, "attrs": attrs}
    node["slots"] = {str(number): {"holds": {"core": "0"}}}
    node["in"] = [f"rack:{text}", f"switch:{text}"]
    return {"rset": 1, "job": text, "attrs": {"cluster": text, text: text}, "nodes": [node]}


def a_job(number, text, host):
    names = dict.fromkeys(["id", "cluster", "user", "group", "account", "partition", "qos", "name"], text)
    times = {"submit": 1000 + number, "start": 1100, "end": 1400, "runtime": 300, "limit": 600}
    machine = {"cores": 64, "zone": text}
    return {"rjob": 1, **names, **times, "hosts": host, "state": "completed", "cores": 1, "nodes": 1, "machine": machine}


def a_sample(time, text, host):
    metrics = {
        "load": {"unit": "", "kind": "gauge", "values": {"node": 1}},
        "ib_sent": {"unit": "B", "kind": "counter", "values": {f"nic@{text}": time}},
        text: {"unit": text, "kind": "gauge", "values": {"node": 2}},
    }
    return {"rsample": 1, "host": host, "job": text, "time": time, "metrics": metrics}


def write_inputs():
    named = [(i, text, HOSTS[i] if i < len(HOSTS) else f"n{i}") for i, text in enumerate(TEXTS)]
    streams = {
        "sets": [a_set(*names) for names in named],
        "jobs": [a_job(*names) for names in named],
        "samples": [a_sample(time, *names[1:]) for time in range(1100, 1401, 60) for names in named],
    }
    for name, records in streams.items():
        Path(name).write_text("".join(json.dumps(record) + "\n" for record in records), "ascii")
    Path("texts").write_text("".join(text + "\0" for text in TEXTS), "utf-8")
    write_listings()


def a_fabric(text):
    """Two leaves, of which one has this name, with a slow cable, as ibnetdiscover lists them."""
    lines = []
    for own, other, name, other_name in (1, 2, text, "leaf"), (2, 1, "leaf", text):
        lines += [
            f'Switch\t8 "S-{own:016x}"\t\t# "{name}"',
            f'[1]\t"H-{own}{0:015x}"[1]({own}{1:015x}) \t\t# "n{own} mlx5_0" lid 1{own} 4xEDR',
            f'[2]\t"S-{other:016x}"[2]\t\t# "{other_name}" lid {other} 4xEDR',
            f'[3]\t"S-{other:016x}"[3]\t\t# "{other_name}" lid {other} 1xEDR',
            "",
            f'Ca\t1 "H-{own}{0:015x}"\t\t# "n{own} mlx5_0"',
            f'[1]({own}{1:015x}) \t"S-{own:016x}"[1]\t\t# "{name}" lid {own} 4xEDR',
            "",
        ]
    return "\n".join(lines) + "\n"


def kubernetes_objects(number, text):
    labels = {"nvidia.com/gpu.product": text, "topology.kubernetes.io/zone": text, text: text}
    node = {
        "kind": "Node",
        "metadata": {"name": f"n{number}", "labels": labels},
        "spec": {"taints": [{"key": text, "value": text, "effect": "NoSchedule"}] * (number % 2)},
        "status": {"allocatable": {"cpu": "2", "nvidia.com/gpu": "1"}, "conditions": [{"type": "Ready", "status": "True"}]},
    }
    containers = [{"name": text, "resources": {"requests": {"cpu": "2"}}}]
    start = "2026-03-01T00:00:00Z"
    pod = {
        "kind": "Pod",
        "metadata": {"name": text, "namespace": text, "creationTimestamp": start, "labels": labels},
        "spec": {"nodeName": f"n{number}", "containers": containers},
        "status": {"phase": "Running", "startTime": start},
    }
    return node, pod


def write_listings():
    objects = zip(*(kubernetes_objects(*named) for named in enumerate(TEXTS)))
    for name, items in zip(("nodes", "pods"), objects):
        Path(name).write_text(json.dumps({"apiVersion": "v1", "kind": "List", "items": items}) + "\n", "ascii")
    for number, text in enumerate(TEXTS):
        if not CONTROL.search(text) and "\n" not in text:
            Path(f"fabric.{number}").write_text(a_fabric(text), "utf-8")
    rules = [{"name": text, "each": "type:gpu", "must": "model=none"} for text in TEXTS]
    Path("rules").write_text(json.dumps(rules) + "\n", "ascii")


def consumer(*words, text):
    done = subprocess.run(words, input=text.encode(), capture_output=True, check=False)
    assert done.returncode == 0, f"{words[0]}: {done.stderr[:300]!r}"
    return done.stdout.decode()


def check_element(tag, attributes):
    assert "pwned" not in tag and not any("pwned" in key for key in attributes), f"element {tag}"


class Page(HTMLParser):
    in_script = False

    def handle_starttag(self, tag, attrs):
        check_element(tag, dict(attrs))
        self.in_script = tag == "script"

    def handle_endtag(self, tag):
        self.in_script = False

    def handle_data(self, data):
        assert not (self.in_script and "pwned" in data), "a name is in a script"


def check_xml(text):
    consumer("xmllint", "--noout", "--nonet", "-", text=text)
    for element in ElementTree.fromstring(text).iter():
        check_element(element.tag, element.attrib)
        assert not element.tag.endswith("script"), "a script"


def check_csv(text):
    rows = list(csv.reader(io.StringIO(text, newline=""), strict=True))
    assert len({len(row) for row in rows}) == 1, "rows differ in length"
    formulas = [cell for row in rows for cell in row if re.match("[=+@-]pwned", cell)]
    assert not formulas, f"a formula: {formulas[0]}"


def check_json(text):
    decoder = json.JSONDecoder()
    while text := text.lstrip():
        text = text[decoder.raw_decode(text)[1] :]


def check_influx(text):
    word = r"(?:[^\\, =\n]|\\.)+"
    for line in text.split("\n")[:-1]:
        form = rf"(?:[^\\, \n]|\\.)+(,{word}={word})* {word}=[-+.\deiu]+ \d+"
        assert re.fullmatch(form, line) and not line.startswith("#"), f"not a point: {line}"


def check_prometheus(text):
    # Status 3 is advice on style.
    consumer("sh", "-c", "promtool check metrics; [ $? != 1 ]", text=text)


def check_swf(text):
    for line in text.split("\n")[:-1]:
        assert re.fullmatch(r";.*|( *-?[\d.]+){18}", line), f"not a row: {line}"


def check_yaml(text):
    import yaml

    assert all(document["job"] in TEXTS for document in yaml.safe_load_all(text)), "a name changed"


CHECKS = {
    **dict.fromkeys("json clustercockpit rset rjob rsample flux jgf flux-jgf treepool".split(), check_json),
    **dict.fromkeys("svg hwloc sys-sage".split(), check_xml),
    **dict.fromkeys("csv ldms".split(), check_csv),
    "html": lambda text: Page().feed(text),
    "dot": lambda text: check_xml(consumer("dot", "-Tsvg", text=text)),
    "env": lambda text: consumer("sh", "-e", text=text),
    "influx": check_influx,
    "prometheus": check_prometheus,
    "swf": check_swf,
    "yaml": check_yaml,
}


def check(form, command):
    done = subprocess.run(["bash", "-c", command], capture_output=True, stdin=subprocess.DEVNULL, check=False)
    said, output = done.stderr.decode(), done.stdout.decode()
    assert done.returncode in ((0, 1, 2) if form.endswith("?") else (0, 1)), f"exit {done.returncode}: {said}"
    for text in said, output:
        found = CONTROL.search(text) or re.search("^pwned", text, re.MULTILINE)
        assert not found, f"raw text: {text[max(found.start() - 60, 0) : found.end() + 20]!r}"
    assert said or output, "it printed nothing"
    if output:
        CHECKS.get(form.rstrip("?"), len)(output)
    assert not Path("pwned").exists(), "a name was run"


def main():
    if sys.argv[1] == "inputs":
        return write_inputs()
    lines = sys.stdin.readlines()
    assert lines, "no command to check"
    failed = False
    for line in lines:
        try:
            check(*line.strip().split(" ", 1))
        except Exception as fault:
            print(f"{line.strip()}\n    {fault}")
            failed = True
    return failed


sys.exit(main())
