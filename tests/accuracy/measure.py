"""Measure fingerprints on a folder of real code. See docs/languages.md for the method.

    measure.py reformat FOLDER .ts -- prettier --write --print-width 50
    measure.py mutate FOLDER .ts
    measure.py damage FOLDER .ts

The folder is never written to. Exit status 1 means that the target was missed.
"""

from __future__ import annotations

import argparse
import random
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from pygments.lexers import get_lexer_for_filename
from pygments.token import Number, Operator, Punctuation, String, Text

from agent_journal.code import Outline, Symbol, outline
from agent_journal.code.fingerprint import changes

MAX_FILE_SIZE = 150_000
MAX_SHOWN = 15
DRIFT_TARGET = 0.005
NOT_TEXT = (String.Doc, String.Affix, String.Escape)
WORD = re.compile(r"(?<![\\\w])[a-z]{2}")
SWAPS = {
    "+": "-",
    "-": "+",
    "*": "/",
    "/": "*",
    "%": "*",
    "&&": "||",
    "||": "&&",
    "==": "!=",
    "!=": "==",
    "===": "!==",
    "!==": "===",
    "<=": ">=",
    ">=": "<=",
    "+=": "-=",
    "-=": "+=",
    "<": ">",
    ">": "<",
    "&": "|",
    "|": "&",
    "and": "or",
    "or": "and",
}
DAMAGED_KINDS = ("function", "method", "prototype", "class", "block", "rule", "element")
HALF_TYPED = {
    ".py": ["def half(a,", "x = [1, 2", "class Half", "if half(:"],
    ".js .ts .tsx .vue .svelte": ["function half(a,", "half(1, [2", "function half() {"],
    ".go": ["func half(a int,", "var x = f(1", "func half() {"],
    ".rs": ["fn half(a: u8,", "const X: u8 = f(1", "fn half() {"],
    ".java .cs .c .h .cc .cpp": ["void half(int a,", "int x = f(1", "void half() {"],
    ".rb": ["def half(a,", "x = [1, 2", "def half"],
    ".php": ["function half($a,", "const X = [1, 2", "function half() {"],
    ".kt": ["fun half(a: Int,", "val x = f(1", "fun half() {"],
    ".tf": ['resource "half" "a" {', "x = [1, 2", "x = f(1,"],
    ".swift": ["func half(a: Int,", "let x = f(1", "func half() {"],
    ".scala": ["def half(a: Int,", "val x = f(1", "def half() = {"],
    ".dart": ["void half(int a,", "final x = f(1", "void half() {"],
    ".lua": ["function half(a,", "local x = f(1", "function half()"],
    ".ex .exs": ["def half(a,", "@x [1, 2", "def half do"],
    ".css": [".half {", ".half { color: rgb(1,", "@media (min-width: 1px) {"],
    ".xml": ["<half>", '<half a="1"', "<half>1</"],
    ".sh .bash": ["half() {", "if half; then", "half=(1 2"],
}


def read(path: Path, source: bytes | None = None) -> Outline:
    found = outline(path.name, path.read_bytes() if source is None else source)
    return found or sys.exit(f"{path} has no syntax support")


def symbols(found: Outline) -> list[Symbol]:
    return [symbol for name in found.names() if (symbol := found.symbol(name))]


def verdict(pinned: Symbol, now: Outline) -> str:
    """What `decay` would say of a citation."""
    current = now.symbol(pinned.name)
    if current is None:
        return "not-checkable" if now.in_doubt(pinned.name) else "failing"
    if changes(pinned.fingerprint, current.fingerprint) == ():
        return "passing"
    return "not-checkable" if current.broken else "drifted"


def reformat(files: list[Path], command: list[str]) -> Iterator[tuple[str, str]]:
    """Each symbol's verdict after formatting, in the files that the formatter changed."""
    with tempfile.TemporaryDirectory() as scratch:
        copies = [Path(scratch, f"f{index}{file.suffix}") for index, file in enumerate(files)]
        for file, copy in zip(files, copies, strict=True):
            shutil.copyfile(file, copy)
        done = subprocess.run([*command, *copies], cwd=scratch, capture_output=True, check=False)
        if done.returncode:
            print(f"the formatter exited {done.returncode}", file=sys.stderr)
        for file, copy in zip(files, copies, strict=True):
            if file.read_bytes() != copy.read_bytes():
                after = read(copy)
                for symbol in symbols(read(file)):
                    yield verdict(symbol, after), f"{file}:{symbol.name}"


def tokens(path: Path, text: str) -> Iterator[tuple[int, object, str]]:
    if path.suffix not in (".vue", ".svelte"):
        yield from get_lexer_for_filename(path.name, text).get_tokens_unprocessed(text)
        return
    for script in re.finditer(r"(?s)<script[^>]*>(.*?)</script>", text):
        for offset, kind, token in get_lexer_for_filename("a.ts").get_tokens_unprocessed(script[1]):
            yield script.start(1) + offset, kind, token


def mutations(path: Path, text: str) -> Iterator[tuple[int, str, str]]:
    """Offset, old text and new text. Pygments finds them, so the engine has no say."""
    for offset, kind, token in tokens(path, text):
        spaced = text[offset - 1 : offset] == " " == text[offset + len(token) :][:1]
        is_text = kind in String or (kind is Text and path.suffix == ".xml")
        if (kind in Operator or kind in Punctuation) and token in SWAPS and spaced:
            yield offset, token, SWAPS[token]
        elif kind in Number and token.isdigit():
            yield offset, token, str(int(token) + 1)
        elif is_text and kind not in NOT_TEXT and (word := WORD.search(token)):
            yield offset + word.start(), word[0], word[0] + "q"


def mutate(files: list[Path], count: int, rng: random.Random) -> Iterator[tuple[str, str]]:
    """The verdict for one changed operator or literal: the mildest of the symbols around it."""
    for file in files:
        text = file.read_text(errors="replace")
        before = symbols(read(file, text.encode()))
        lines = {line for s in before for a, b in s.spans for line in range(a, b + 1)}
        inside = [m for m in mutations(file, text) if text.count("\n", 0, m[0]) + 1 in lines]
        for offset, old, new in rng.sample(inside, min(len(inside), -(-count // len(files)))):
            line = text.count("\n", 0, offset) + 1
            after = read(file, (text[:offset] + new + text[offset + len(old) :]).encode())
            around = [s for s in before if any(a < line < b for a, b in s.spans)]
            # A first or last line may be shared with a neighbour: one of them must notice.
            edge = [s for s in before if any(line in span for span in s.spans)]
            results = [verdict(symbol, after) for symbol in around]
            if not around or any(s.kind in ("function", "method") for s in edge):
                results.append(max((verdict(s, after) for s in edge), key=severity))
            yield min(results, key=severity), f"{file}:{line}: {old!r} to {new!r}"


def severity(result: str) -> int:
    return ["passing", "not-checkable", "drifted", "failing"].index(result)


def damage(files: list[Path], rng: random.Random) -> Iterator[tuple[str, str]]:
    """The verdict for every other symbol, with a half-typed line put before a function."""
    for file in files:
        before = symbols(read(file))
        lines = file.read_bytes().splitlines(keepends=True)
        starts = [s.spans[0][0] for s in before if s.kind in DAMAGED_KINDS]
        if not starts:
            continue
        at = rng.choice(starts)
        typed = rng.choice(next(v for k, v in HALF_TYPED.items() if file.suffix in k.split()))
        margin = lines[at - 1][: -len(lines[at - 1].lstrip())]
        lines.insert(at - 1, margin + typed.encode() + b"\n")
        after = read(file, b"".join(lines))
        for symbol in before:
            if not any(first < at <= last for first, last in symbol.spans):
                yield verdict(symbol, after), f"{file}:{symbol.name}, {typed!r} at line {at}"


def sample(args: argparse.Namespace, rng: random.Random, max_size: int) -> list[Path]:
    files = [
        path
        for path in sorted(args.folder.rglob("*"))
        if path.suffix in args.extensions.split(",")
        and path.is_file()
        and path.stat().st_size <= max_size
    ]
    return sorted(rng.sample(files, min(len(files), args.files)))


def add_sample_arguments(parser: argparse.ArgumentParser, files: int) -> None:
    parser.add_argument("folder", type=Path)
    parser.add_argument("extensions", help="separated by commas")
    parser.add_argument("--files", type=int, default=files, help="sample at most this many")
    parser.add_argument("--seed", type=int, default=1)


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("measure", choices=["reformat", "mutate", "damage"])
    add_sample_arguments(parser, files=400)
    parser.add_argument("formatter", nargs="*", help="rewrites the files named after it")
    parser.add_argument("--mutations", type=int, default=2000, help="about this many")
    args = parser.parse_args()

    rng = random.Random(args.seed)
    files = sample(args, rng, MAX_FILE_SIZE)
    if args.measure == "reformat":
        results = reformat(files, args.formatter)
    else:
        results = (
            damage(files, rng) if args.measure == "damage" else mutate(files, args.mutations, rng)
        )

    count: Counter[str] = Counter()
    wrong = 0
    for result, where in results:
        count[result] += 1
        if (result == "passing") == (args.measure == "mutate"):
            wrong += 1
            if wrong <= MAX_SHOWN:
                print(f"{result}: {where}")
    share = wrong / (count.total() or sys.exit("nothing was measured"))
    print(f"{len(files)} files: {wrong} of {count.total()} wrong ({share:.2%}); {dict(count)}")
    return int(share >= DRIFT_TARGET if args.measure == "reformat" else wrong > 0)


if __name__ == "__main__":
    sys.exit(main())
