"""Measure search on a journal and a file of questions. See docs/figures.md for the method.

    search.py REPOSITORY questions/NAME.tsv [--entries 5] [--misses]

A line holds a part of the right entry's id, a tab and the question. Commas part several right
entries, and `-` marks a question that nothing should answer. The repository's usage is not changed.
Search goes by meaning too once `git journal search --fetch-model` has been run.
"""

import argparse
import random
import shutil
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

from agent_journal import Journal


def small_journal(source, entries, size, rights, question, folder):
    """A right entry among others, which the question picks at random but the same each time."""
    right = [entry for entry in entries if is_right(entry["id"], rights)][:1]
    others = [entry for entry in entries if not is_right(entry["id"], rights)]
    shutil.rmtree(folder / ".journal", ignore_errors=True)
    for entry in right + random.Random(question).sample(others, size - len(right)):
        (folder / entry["path"]).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source / entry["path"], folder / entry["path"])
    return Journal(folder)


def is_right(entry_id, rights):
    return rights != "-" and any(right in entry_id for right in rights.split(","))


def measure(args, scratch):
    journal, counts = Journal(args.repository), Counter()
    entries = [entry for entry in journal.show()["entries"] if entry["live"]]
    for line in args.questions.read_text(encoding="utf-8").splitlines():
        rights, question = line.split("\t")
        assert rights == "-" or any(is_right(entry["id"], rights) for entry in entries), line
        if args.entries:
            journal = small_journal(
                args.repository, entries, args.entries, rights, question, scratch
            )
        result = journal.search(question, limit=5, track=False)
        hits, weak = result["hits"], any(is_right(hit["id"], rights) for hit in result["weak"])
        marks = [is_right(hit["id"], rights) for hit in hits]
        if rights == "-":
            counts.update(unrelated=1, empty=not hits)
        else:
            counts.update(asked=1, first=marks[:1] == [True], five=any(marks), weak=weak)
        if args.misses and marks[:1] != ([] if rights == "-" else [True]):
            print(f"  {rights}: {question}:", [f"{h['id'][:40]} ({h['match']})" for h in hits[:3]])
    print(
        f"{args.entries or len(entries)} entries, {counts['asked']} questions: "
        f"{counts['first']} first, {counts['five']} among five, {counts['weak']} more as weak; "
        f"{counts['empty']} of {counts['unrelated']} unrelated find nothing"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path)
    parser.add_argument("questions", type=Path)
    parser.add_argument("--entries", type=int, help="ask each question of a journal this small")
    parser.add_argument("--misses", action="store_true", help="list what went wrong")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        subprocess.run(["git", "init", "-q", scratch], check=True)
        measure(args, Path(scratch))


if __name__ == "__main__":
    main()
