"""Plant violations in real repositories, and count the rules that still pass. See docs/figures.md.

    python -m tests.accuracy.planting CLONES [--subject dependency] [--only NAME…]

CLONES is a folder of git clones. Nothing is fetched, and the clones are never written to. Exit
status 1 means that a planted violation passed, or that 2% of the other rules were not-checkable.

A subject is a module `plant_SUBJECT.py` beside this one, with two functions of a `Clone`: `rules`
gives sentences that a project might keep, and `plantings` gives edits that each break one.
"""

from __future__ import annotations

import argparse
import subprocess
import sys
import tempfile
from collections import Counter
from importlib import import_module
from pathlib import Path
from random import Random
from typing import NamedTuple

from agent_journal import Journal

SUBJECTS = [path.stem.removeprefix("plant_") for path in Path(__file__).parent.glob("plant_*.py")]
MAX_NOT_CHECKABLE = 0.02


class Planting(NamedTuple):
    spelling: str
    rule: str
    edits: dict[str, str]  # the new text of each path


class Clone:
    """A scratch copy of one repository."""

    def __init__(self, source: Path, scratch: Path) -> None:
        self.name, self.root = source.name, scratch / source.name
        subprocess.run(["git", "clone", "-qn", "--shared", source, self.root], check=True)
        self.git("reset", "-q")
        # A partial clone lacks some large files, which are then as good as deleted.
        subprocess.run(["git", "-C", self.root, "checkout-index", "-au"], capture_output=True)
        self.paths = self.git("ls-files", "-z").split("\0")[:-1]
        self._reasons: dict[str, dict] = {}

    def git(self, *words: str) -> str:
        return subprocess.check_output(["git", "-C", self.root, *words], text=True)

    def read(self, path: str) -> str:
        file = self.root / path
        return file.read_text(encoding="utf-8-sig") if file.is_file() else ""

    def sample(self, paths: list[str], most: int) -> list[str]:
        return sorted(Random(self.name).sample(paths, min(most, len(paths))))

    def unplanted(self, rule: str) -> dict:
        if rule not in self._reasons:
            self._reasons[rule] = self._finding(rule)
        return self._reasons[rule]

    def planted(self, planting: Planting) -> dict:
        files = {self.root / path: text for path, text in planting.edits.items()}
        before = {file: file.read_bytes() for file in files if file.exists()}
        for file, text in files.items():
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text, encoding="utf-8")
        try:
            return self._finding(planting.rule)
        finally:
            for file in files:
                file.write_bytes(before[file]) if file in before else file.unlink()

    def _finding(self, rule: str) -> dict:
        return Journal(self.root).rule(rule)["findings"][0]


def measure(clone: Clone, subject: str) -> Counter[str]:
    module, counts = import_module(f"tests.accuracy.plant_{subject}"), Counter[str]()
    for rule in module.rules(clone):
        finding = clone.unplanted(rule)
        # A rule that the repository breaks is not one that it would keep.
        if finding["status"] != "failing":
            counts["rules"] += 1
        if finding["status"] == "not-checkable":
            counts["not-checkable"] += 1
            print(f"  not-checkable in {clone.name}: {rule[:100]}: {finding['detail']}")
    for planting in module.plantings(clone):
        if clone.unplanted(planting.rule)["status"] == "passing":
            status = clone.planted(planting)["status"]
            counts["planted"] += 1
            counts[{"passing": "PASSED", "not-checkable": "in doubt"}.get(status, "caught")] += 1
            if status == "passing":
                print(f"  PASSED in {clone.name}: {planting.spelling}: {planting.rule}")
    return counts


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path)
    parser.add_argument("--subject", choices=SUBJECTS, nargs="+", default=sorted(SUBJECTS))
    parser.add_argument("--only", nargs="+", metavar="NAME")
    arguments = parser.parse_args()
    sources = sorted(each.parent for each in arguments.clones.glob("*/.git"))
    totals = {subject: Counter[str]() for subject in arguments.subject}
    for source in (each for each in sources if each.name in (arguments.only or [each.name])):
        with tempfile.TemporaryDirectory() as scratch:
            clone = Clone(source, Path(scratch))
            for subject, total in totals.items():
                total.update(counts := measure(clone, subject))
                commit = clone.git("rev-parse", "--short=8", "HEAD").strip()
                print(clone.name, commit, subject, dict(counts), flush=True)
    for subject, total in totals.items():
        print("all", subject, dict(total))
    return any(
        total["PASSED"] or total["not-checkable"] >= MAX_NOT_CHECKABLE * total["rules"]
        for total in totals.values()
    )


if __name__ == "__main__":
    sys.exit(main())
