"""Runs the cases of every cases_TOPIC.py beside this file, or of the one topic that is named.

A case that is not a matter of timing two commands comes as its finished row.
"""

import importlib
import os
import sys
import tempfile
from pathlib import Path

from harness import measure


def main() -> None:
    word = sys.argv[1] if len(sys.argv) > 1 else ""
    topics = sorted(path.stem for path in Path(__file__).resolve().parent.glob("cases_*.py"))
    modules = [importlib.import_module(topic) for topic in topics if word in topic]
    print("| work | ms | peer | peer's ms | ratio | MiB | target |\n|---|--:|---|--:|--:|--:|---|")
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        for module in modules:
            for case in module.cases():
                print(case if isinstance(case, str) else measure(case), flush=True)


main()
