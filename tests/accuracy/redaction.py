"""Measure masking both ways: `python -m tests.accuracy.redaction [CLONE…]`.

It counts the made-up secrets that are masked whole, and lists each distinct thing that would be
masked in the documents of the clones, for a reader to judge.
"""

import random
import subprocess
import sys

from agent_journal.masking import Redactor
from tests.support import made_up_secrets

DOCUMENTS = (".md", ".mdx", ".rst", ".adoc")
SAMPLES = 20


def made_up():
    seeded = random.Random(1)
    for group, (shapes, places) in made_up_secrets.GROUPS.items():
        whole = [
            Redactor("").text(place.format(made_up_secrets.make(shape, seeded)))
            == place.format("[REDACTED]")
            for shape in shapes
            for place in places
            for _ in range(SAMPLES)
        ]
        print(f"{group}: {len(shapes)} shapes, {len(places)} places:", sum(whole), "of", len(whole))


def lines_of(clone):
    patterns = [f"*{ending}" for ending in DOCUMENTS]
    command = ["git", "-C", clone, "grep", "-hI", "-e", "[^ ]", "HEAD", "--", *patterns]
    listed = subprocess.run(command, capture_output=True, check=True).stdout
    return listed.decode(errors="replace").splitlines()


def real_prose(clones):
    lines = {line.strip() for clone in clones for line in lines_of(clone)}
    changed = sorted(line for line in lines if Redactor("").text(line) != line)
    for line in changed:
        print(f"- {line[:300]}\n+ {Redactor('').text(line)[:300]}")
    words = sum(len(line.split()) for line in lines)
    print(f"{len(changed)} of {len(lines):,} distinct lines ({words:,} words) would change")


if __name__ == "__main__":
    made_up()
    real_prose(sys.argv[1:])
