"""Prints each function in a repository's history that a commit left `equivalent`, with its diff.

    python -m tests.accuracy.equivalents REPOSITORY [MOST_FILES]

Only commits whose subjects speak of names, logs or annotations are read, the newest first.
"""

import difflib
import re
import subprocess
import sys
from itertools import islice

from agent_journal import code
from agent_journal.citations.drift import harmless_edits
from agent_journal.citations.parsed_files import FileReader, Focus
from agent_journal.code.fingerprint import changes
from agent_journal.git.repository import Repository
from agent_journal.model.records import Pin
from agent_journal.store.cache import Cache

ENTRY = {"kind": "decision", "question": "Why?", "chosen": "So"}
SUBJECTS = r"renam|\blog(s|ging)?\b|typo|naming|variable|shadow|pyupgrade|annotation|spelling"


def edited_files(folder):
    log = ["git", "log", "--no-merges", "--raw", "--no-abbrev", "--no-renames", "--format=%h %s"]
    lines = subprocess.check_output(
        [*log, "-i", "-E", f"--grep={SUBJECTS}"], cwd=folder, errors="replace"
    )
    commit, files = "", 0
    for line in filter(None, lines.split("\n")):
        if not line.startswith(":"):
            commit, files = line, 0
            continue
        facts, path = line.split("\t")
        _, _, old, new, status = facts.split()
        is_wanted = status == "M" and re.search(SUBJECTS, commit, re.IGNORECASE)
        if is_wanted and code.formats.language(path) and (files := files + 1) <= 4:
            yield commit, path, old, new


def changed_functions(old, new):
    for name, kind, _ in old.listing():
        if kind in ("function", "method") and new.spans(name):
            then, now = (each.source_at(each.spans(name)) for each in (old, new))
            kinds = then != now and changes(*(f.symbol(name).fingerprint for f in (old, new)))
            if kinds:
                yield name, kinds, list(difflib.unified_diff(then, now, n=0, lineterm=""))[2:]


def main(folder, most=150):
    reader, changed, equal = FileReader(Repository(folder), Cache(None)), 0, 0
    for commit, path, *oids in islice(edited_files(folder), int(most)):
        old, new = (reader.blob(path, oid) for oid in oids)
        for name, kinds, diff in changed_functions(old, new) if old and new else ():
            pin = Pin(path, name, old.oid, old.symbol(name).fingerprint)
            respelled = "annotations" in kinds
            edits = harmless_edits(reader, new, pin, Focus(name), ENTRY, respelled=respelled)
            changed, equal = changed + 1, equal + bool(edits)
            if edits:
                print(f"## {commit[:50]} | {path}:{name} | {'; '.join(edits)}", *diff, sep="\n")
    print(f"{equal} of {changed} changed functions are equivalent")


if __name__ == "__main__":
    main(*sys.argv[1:])
