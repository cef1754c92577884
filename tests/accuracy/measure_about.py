"""Measure `about` on a folder of real code. See docs/figures.md for the method.

    measure_about.py FOLDER .ts

What should happen is worked out from Pygments' tokens and from indentation, so the engine has no
say in it. The folder is never written to. Exit status 1 means that a change was missed.
"""

from __future__ import annotations

import argparse
import random
import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from measure import add_sample_arguments, sample
from pygments.lexers import get_lexer_for_filename
from pygments.token import Comment, Keyword, Name, Number, String

from agent_journal.code import outline
from agent_journal.code.fingerprint import changes
from agent_journal.code.symbols import Excerpt, Wanted

MAX_FILE_SIZE = 60_000
MIN_LINES = 8
MAX_SHOWN = 12
KINDS = ("statement", "if", "guard", "elsewhere")
IF = re.compile(r"(?:\} *)?(?:if|else if|elif|elsif|elseif|unless)\b")
GUARD = re.compile(rf"{IF.pattern}|(?:while|until|for|foreach|switch|match|case)\b|when ")
# A line that starts or ends like this is not a whole simple statement.
PARTIAL = re.compile(
    rf"^(?:{GUARD.pattern}|(?:else|end|fi|do|then|done|esac|default)\b|[^\w$])"
    r"|(?:[^\w;)\]}\"'?]|\b(?:do|then|and|or|in))$"
)


class Line(NamedTuple):
    number: int
    indent: int
    code: str  # without comments, and with strings emptied
    text: str  # without comments
    tokens: list[tuple[int, str]]  # the names and numbers, each with the offset of its end
    is_whole: bool  # it closes the brackets that it opens, and no `(` or `[` is open before it


def lines_of(path: Path, source: str) -> list[Line]:
    rows: dict[int, list[tuple[int, object, str]]] = {}
    number = 1
    for offset, kind, token in get_lexer_for_filename(path.name).get_tokens_unprocessed(source):
        for index, part in enumerate(token.split("\n")):
            if part and kind not in Comment and kind not in String.Doc:
                rows.setdefault(number + index, []).append((offset + len(token), kind, part))
        number += token.count("\n")
    lines, brackets = [], []
    for number, row in rows.items():
        text = "".join(part for _, _, part in row)
        code = "".join('"' if kind in String else part for _, kind, part in row).strip()
        before = brackets[:]
        for bracket in re.findall(r"[(\[{}\])]", code):
            brackets[-1:] = [*brackets[-1:], bracket] if bracket in "([{" else []
        tokens = [
            (end, part)
            for end, kind, part in row
            if (kind in Name and kind not in Name.Builtin and re.fullmatch(r"\$?\w+", part))
            or (kind in Number and part.isdigit())
            if kind not in Keyword and source.endswith(part, 0, end)
        ]
        is_whole = before[-1:] in ([], ["{"]) and brackets[: len(before)] == before
        is_whole = is_whole and brackets[len(before) :] in ([], ["{"])
        if code:
            indent = len(text[: -len(text.lstrip())].expandtabs())
            lines.append(Line(number, indent, code, text, tokens, is_whole))
    return lines


def is_statement(lines: list[Line], at: int) -> bool:
    """Whether a line is a simple statement, all of it and nothing else."""
    before, line, after = lines[at - 1 : at + 2]
    starts = not re.search(r"(?:[,\\.+|&=(?]|=>|->)$", before.code) or before.indent > line.indent
    ends = after.indent <= line.indent and not re.match(r"[.?:&|{+]", after.code)
    return line.is_whole and starts and ends and not PARTIAL.search(line.code)


def above(lines: list[Line], at: int) -> Iterator[int]:
    """The lines under which a line is indented, without the function's own first."""
    indent = lines[at].indent
    for index in range(at - 1, 0, -1):
        if lines[index].indent < indent and lines[index].code != "{":
            indent = lines[index].indent
            yield index


def trials(lines: list[Line]) -> Iterator[tuple[str, str, Line]]:
    """What is expected, the word that is cited, and the line on which a token is then changed."""
    inner = range(1, len(lines) - 1)
    statements = [at for at in inner if is_statement(lines, at)]
    words = {word.lstrip("$") for at in inner for _, word in lines[at].tokens if len(word) > 4}
    for word in sorted(words):
        holding = [at for at, line in enumerate(lines) if word.lower() in line.text.lower()]
        for at in (at for at in statements if at in holding):
            # Inside brackets, the piece may be just one argument.
            if word in re.sub(r"[(\[{].*[)\]}]", "", lines[at].code):
                yield "statement", word, lines[at]
            for guard in (lines[index] for index in above(lines, at)):
                if guard.is_whole and GUARD.match(guard.code):
                    yield "guard", word, guard
        for at in statements:
            heads = [lines[index] for index in above(lines, at)]
            if any(IF.match(head.code) and word in head.code for head in heads):
                yield "if", word, lines[at]
            elif at not in holding and set(holding) <= set(statements):
                yield "elsewhere", word, lines[at]


def excerpt(path: Path, source: str, name: str, word: str) -> Excerpt | None:
    return outline(path.name, source.encode()).interior.excerpt(name, Wanted(word))


def try_file(path: Path, rng: random.Random) -> Iterator[tuple[str, bool, str]]:
    """One trial of each kind that the file allows: the kind, whether it went right, and where."""
    source = path.read_text(errors="replace").removeprefix("\ufeff")
    found, lines = outline(path.name, source.encode()), lines_of(path, source)
    possible: dict[str, list[tuple[str, str, Line]]] = {kind: [] for kind in KINDS}
    for symbol in map(found.lazy, found.names()):
        (first, last), is_function = symbol.spans[0], symbol.kind in ("function", "method")
        if is_function and len(symbol.spans) == 1 and last - first >= MIN_LINES:
            own = [line for line in lines if first <= line.number <= last]
            for kind, word, line in trials(own):
                if line.tokens and word.lower() not in symbol.name.lower():
                    possible[kind].append((symbol.name, word, line))
    for kind, choices in possible.items():
        for name, word, line in rng.sample(choices, min(len(choices), 2)):
            end, token = rng.choice(line.tokens)
            edited = source[:end] + ("1" if token.isdigit() else "q") + source[end:]
            old, new = (excerpt(path, text, name, word) for text in (source, edited))
            is_caught = bool(old) and (not new or changes(old.fingerprint, new.fingerprint) != ())
            where = f"{path}:{line.number}: {name} about {word}, {token} changed"
            yield kind, bool(old) and is_caught == (kind != "elsewhere"), where


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    add_sample_arguments(parser, files=150)
    args = parser.parse_args()

    rng = random.Random(args.seed)
    tried, wrong = Counter[str](), Counter[str]()
    for path in sample(args, rng, MAX_FILE_SIZE):
        for kind, is_right, where in try_file(path, rng):
            tried[kind] += 1
            wrong[kind] += not is_right
            if not is_right and wrong[kind] <= MAX_SHOWN:
                print(f"{kind}: {where}")
    if not tried:
        sys.exit("nothing was measured")
    print("; ".join(f"{kind}: {wrong[kind]} of {tried[kind]} wrong" for kind in KINDS))
    return int(wrong.total() > wrong["elsewhere"])


if __name__ == "__main__":
    sys.exit(main())
