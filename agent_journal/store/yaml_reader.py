"""YAML to a tree of text, built from the parser's events.

Events are several times faster than a loader, carry line numbers, and let us cap depth and
refuse aliases before anything is built.
"""

from __future__ import annotations

import codecs
import json
import re
from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

from ruamel.yaml import events

from agent_journal.model.kinds import MAX_DEPTH
from agent_journal.model.validation import Where
from agent_journal.model.wording import clip
from agent_journal.store.yaml_engines import parse_in_c, parse_in_python

_CONFLICT = re.compile(r"^(?:<{7}|>{7})(?: |\r?$)", re.MULTILINE)
_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ufffe\uffff]")
_CORE_TAG = re.compile(r"tag:yaml\.org,2002:(?:str|int|float|bool|null|timestamp|seq|map)")
# The first ` #` of a line, where a word follows at once, or the `#12` that starts a wrapped line.
_HASH_IN_TEXT = re.compile(
    r"^[ \t]*+[^#\s](?:[^#\n]|(?<!\s)#)*+(?<= )#(?=[^\s#])|^ ++#(?=[0-9])", re.MULTILINE
)
CUT = "YAML takes what follows ' #' for a comment: put the text in quotes"
_MAX_RETRIED = 100_000  # characters that the slow parser tries again

Tree: TypeAlias = "str | list[Tree] | dict[str, Tree]"  # Every scalar is text.

_NO_ALIASES = "YAML anchors and aliases are not allowed: put text that starts with & or * in quotes"


class Unreadable(Exception):
    def __init__(self, line: int, message: str) -> None:
        super().__init__(f"line {line}: {message}")
        self.line = line
        self.message = message


class Document(NamedTuple):
    tree: Tree | None  # None for an empty file
    lines: dict[Where, int]

    def line(self, where: Where) -> int:
        """The line of `where`, or of the nearest thing around it."""
        while where and where not in self.lines:
            where = where[:-1]
        return self.lines.get(where, 1)


def encoding_of(content: bytes) -> tuple[bytes, str]:
    """The byte order mark, if any, and the encoding, told apart as the YAML standard says."""
    encoding = json.detect_encoding(content).removesuffix("-sig")
    if encoding in ("utf-16", "utf-32"):  # A file that is written back keeps its byte order.
        encoding += "-le" if content.startswith(codecs.BOM_LE) else "-be"
    mark = "\ufeff".encode(encoding)
    return mark if content.startswith(mark) else b"", encoding


def decode(content: bytes) -> str:
    try:
        mark, encoding = encoding_of(content)
        return content.removeprefix(mark).decode(encoding)
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise Unreadable(line, "not valid UTF-8 or UTF-16 text: save it as UTF-8") from None


def load(text: str) -> Document:
    if ("<<<" in text or ">>>" in text) and (marker := _CONFLICT.search(text)):
        raise Unreadable(_line_at(text, marker), "an unresolved merge conflict")
    if control := _UNPRINTABLE.search(text):
        message = f"binary data: the control character U+{ord(control[0]):04X}"
        raise Unreadable(_line_at(text, control), message)
    try:
        if fast := parse_in_c(text):
            return _build(fast)
    except Unreadable:
        raise
    except Exception as error:
        # The C parser rejects some valid YAML, above all `[a.py:f]`. The other one is slow.
        if len(text) > _MAX_RETRIED and "unexpected ':'" not in str(error):
            raise _syntax_error(error) from None
    try:
        return _build(parse_in_python(text))
    except Unreadable:
        raise
    except Exception as error:  # Bad input raises all sorts, not YAMLError alone.
        raise _syntax_error(error) from None


def cut_lines(text: str) -> list[int]:
    """The lines of a readable text where YAML takes `see #12` for `see` and a comment."""
    starts = [match.end() for match in _HASH_IN_TEXT.finditer(text)] if " #" in text else []
    if not starts:
        return []
    # A mark after each `#` shows which of them reach the values, as those in quotes do.
    ends = [*starts[1:], len(text)]
    marked = "".join(f"\ue000{at}.{text[at:end]}" for at, end in zip(starts, ends, strict=True))
    kept = set(re.findall(r"\\ue000(\d+)\.", ascii(load(text[: starts[0]] + marked).tree)))
    return [text.count("\n", 0, at) + 1 for at in starts if str(at) not in kept][:20]


def _line_at(text: str, match: re.Match[str]) -> int:
    return text.count("\n", 0, match.start()) + 1


def _syntax_error(error: Exception) -> Unreadable:
    problem = getattr(error, "problem", None) or "it cannot be parsed"
    context = getattr(error, "context", None) or ""
    mark = getattr(error, "problem_mark", None)
    if "quoted scalar" in context or "flow" in context or "simple key" in context:
        mark = getattr(error, "context_mark", mark)  # where the unclosed thing began
    hint = ""
    if "mapping values are not allowed" in problem:
        hint = " (put text that holds ': ' in quotes)"
    elif "\\t" in problem:
        hint = " (indent with spaces, not tabs)"
    elif "cannot start any token" in problem:
        hint = " (put the text in quotes)"
    message = f"invalid YAML: {clip(problem, 120)}{hint}"
    return Unreadable(mark.line + 1 if mark else 1, message)


def _build(stream: Iterable[events.Event]) -> Document:
    documents: list[Tree] = []
    lines: dict[Where, int] = {}
    stack: list[tuple[list[Tree] | dict[str, Tree], Where]] = []
    container: list[Tree] | dict[str, Tree] = documents
    where: Where = ()
    key: str | None = None
    for event in stream:
        value: Tree
        if isinstance(event, events.ScalarEvent):
            value = event.value
        elif isinstance(event, events.MappingStartEvent):
            value = {}
        elif isinstance(event, events.SequenceStartEvent):
            value = []
        elif isinstance(event, events.CollectionEndEvent):
            container, where = stack.pop()
            continue
        elif isinstance(event, events.AliasEvent):
            raise Unreadable(event.start_mark.line + 1, _NO_ALIASES)
        else:
            continue
        line = event.start_mark.line + 1
        if event.anchor is not None or event.ctag is not None:
            _refuse_properties(event, line)
        if container is documents:
            if value == "":  # what a trailing `---` leaves
                continue
            if documents:
                raise Unreadable(line, "a second YAML document: keep one record per file")
            here = where
            documents.append(value)
        elif isinstance(container, list):
            here = (*where, len(container))
            lines[here] = line
            container.append(value)
        elif key is None:
            if not isinstance(value, str):
                raise Unreadable(line, "a key that is not text: put the value in quotes")
            if value in container:
                raise Unreadable(line, f"the key {clip(value, 60)!r} appears twice")
            key = value
            lines[(*where, value)] = line
            continue
        else:
            here = (*where, key)
            container[key] = value
            key = None
        if not isinstance(value, str):
            stack.append((container, where))
            if len(stack) > MAX_DEPTH:
                raise Unreadable(line, f"nested deeper than {MAX_DEPTH} levels")
            container, where = value, here
    return Document(documents[0] if documents else None, lines)


def _refuse_properties(event: events.ScalarEvent | events.CollectionStartEvent, line: int) -> None:
    if event.anchor is not None:
        raise Unreadable(line, _NO_ALIASES)
    if event.tag is not None and not _CORE_TAG.fullmatch(str(event.tag)):
        raise Unreadable(line, "YAML tags are not allowed: put text that starts with ! in quotes")
