"""`make bench`: whole-process times, as ratios to F. docs/figures.md gives the method."""

import argparse
import compileall
import os
import tempfile
from pathlib import Path

import agent_journal
from tests.benchmarks import (
    chains,
    editor,
    journal_size,
    mcp_server,
    missing_code,
    online,
    rules,
    scan,
    static_site,
)
from tests.benchmarks.timing import FLOOR, measure
from tests.benchmarks.workload import Workload

PARTS = {
    "small": journal_size.small,
    "large": journal_size.large,
    "meaning": journal_size.meaning,
    "rules": rules.run,
    "chains": chains.run,
    "missing": missing_code.run,
    "mcp": mcp_server.run,
    "editor": editor.run,
    "online": online.run,
    "scan": scan.run,
    "site": static_site.run,
    "huge": journal_size.huge,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; default: all")
    parser.add_argument("--runs", type=int, default=11)
    parser.add_argument("--folder", type=Path, help="keep the workload here")
    parser.add_argument("--kueue", type=Path, help="a full clone of kubernetes-sigs/kueue")
    args = parser.parse_args()
    compileall.compile_dir(os.path.dirname(agent_journal.__file__), quiet=1)
    with tempfile.TemporaryDirectory() as scratch:
        folder = (args.folder or Path(scratch)).resolve()
        folder.mkdir(exist_ok=True)
        workload = Workload(folder, args.kueue)
        print(f"F is {measure(folder, FLOOR, args.runs).seconds * 1000:.0f} ms\n")
        print("| Work | Measured | Target | | Time |\n| --- | --- | --- | --- | --- |")
        for name in args.parts or PARTS:
            PARTS[name](workload, args.runs)


main()
