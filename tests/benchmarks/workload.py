"""Repositories of Django's source, with journals whose citations are really pinned."""

import json
import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

from agent_journal import code

DJANGO = "django==5.2.7"
DOCPIN = "docpin==1.0.0"
CITATIONS = 3

ENV = {key: value for key, value in os.environ.items() if not key.startswith("GIT_")} | {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    **{f"GIT_{who}_NAME": "bench" for who in ("AUTHOR", "COMMITTER")},
    **{f"GIT_{who}_EMAIL": "bench@example.com" for who in ("AUTHOR", "COMMITTER")},
}
ENV.pop("PYTHONDONTWRITEBYTECODE", None)


def call(cwd, *command, stdin=None):
    done = subprocess.run(command, cwd=cwd, env=ENV, input=stdin, text=True, capture_output=True)
    if done.returncode:
        sys.exit(f"{' '.join(map(str, command))} exited {done.returncode}: {done.stderr[-2000:]}")
    return done.stdout


def commit(repo):
    call(repo, "git", "add", "-A")
    call(repo, "git", "-c", "gc.auto=0", "commit", "-qm", "bench", "--no-verify")


class Workload:
    def __init__(self, folder, kueue=None):
        self.folder = folder
        self.kueue = kueue  # a clone of kubernetes-sigs/kueue
        self._recorded = set()
        self.source = folder / "source"
        if not self.source.exists():
            flags = ("-q", "--no-deps", "--no-compile", "--target", self.source)
            call(folder, sys.executable, "-m", "pip", "install", *flags, DJANGO)
        self.files = sorted(p.relative_to(self.source) for p in self.source.glob("django/**/*.py"))
        self.symbols = [
            f"{path.as_posix()}:{name}"
            for path in self.files
            for outline in [code.outline(path.name, (self.source / path).read_bytes())]
            for name in outline.names()
            if outline.symbol(name).kind in ("function", "method", "class")
        ]
        random.Random(0).shuffle(self.symbols)

    def refs(self, count):
        """The same symbols for every size, repeated once they run out."""
        return [self.symbols[n % len(self.symbols)] for n in range(count)]

    def repository(self, citations):
        """A new copy each time, of one that is recorded once."""
        repo = self.folder / f"journal-{citations}"
        if citations not in self._recorded:
            self._record(citations)
            self._recorded.add(citations)
        shutil.rmtree(repo, ignore_errors=True)
        shutil.copytree(self.folder / f"recorded-{citations}", repo)
        call(repo, "git", "status")  # settles the index, as any use of git does
        call(repo, "agent-journal", "hooks", "install")
        return repo

    def _record(self, citations):
        repo = self.checkout(f"recorded-{citations}")
        refs = self.refs(citations)
        lines = (
            json.dumps(self._entry(start // CITATIONS, refs[start : start + CITATIONS])) + "\n"
            for start in range(0, citations, CITATIONS)
        )
        call(repo, "agent-journal", "record", "--from", "-", stdin="".join(lines))
        commit(repo)
        call(repo, "git", "gc", "-q")

    def docpin(self, citations):
        """The same symbols pinned by docpin. Gives the repository and the program."""
        venv = self.folder / "docpin-venv"
        if not (venv / "bin/docpin").exists():
            call(self.folder, sys.executable, "-m", "venv", venv)
            call(self.folder, venv / "bin/pip", "install", "-q", DOCPIN)
        repo = self.checkout("docpin")
        pins = (f"[pin:{ref.replace(':', '#')}]\n\n" for ref in self.refs(citations))
        (repo / "pins.md").write_text("".join(pins))
        # It exits 1 on the few symbols that it cannot resolve, and pins the rest.
        subprocess.run([venv / "bin/docpin", "record"], cwd=repo, capture_output=True)
        assert (repo / "pins.md").read_text().count(" @") > 0.9 * citations
        return repo, venv / "bin/docpin"

    def checkout(self, name):
        repo = self.folder / name
        shutil.rmtree(repo, ignore_errors=True)
        for path in self.files:
            (repo / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(self.source / path, repo / path)
        call(repo, "git", "init", "-q")
        commit(repo)
        return repo

    @staticmethod
    def _entry(number, refs):
        path, _, symbol = refs[0].partition(":")
        return {
            "id": f"d-{number}",
            "kind": "decision",
            "question": f"Why does {symbol} behave as it does?",
            "chosen": f"Keep the logic in {path} and leave its callers unchanged",
            "rationale": f"Callers rely on the order in which {symbol} does its work, and a "
            "change would show only under load, where it is hardest to find.",
            "rejected": ["Moving it behind a setting, which doubles the cases to test"],
            "influences": [{"type": "codebase", "role": "decisive", "ref": ref} for ref in refs],
        }
