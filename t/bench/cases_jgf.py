"""Importing Fluxion's JSON graph."""

from pathlib import Path
from typing import Iterator

from harness import Case, shell


def cases() -> Iterator[Case]:
    group = '{"hosts":"node[0-999]","holds":{"core":"0-95","gpu":"0-3"}}'
    Path("regular.json").write_text('{"rset":1,"nodes":[%s]}\n' % group)
    shell("rconvert --to jgf regular.json >regular.jgf")
    yield Case("import a JGF of 1,000 nodes", ["rconvert", "regular.jgf"],
               ["jq", "-c", ".", "regular.jgf"], "jq -c .", 1)
