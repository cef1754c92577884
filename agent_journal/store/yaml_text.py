"""Reads YAML as a tree in which every scalar is text, and writes such a tree.

Both work on ruamel.yaml's events. Those are several times faster than a loader, carry line numbers,
and let us cap depth and refuse aliases before anything is built. What is written is read back.
"""

from __future__ import annotations

import codecs
import contextlib
import io
import json
import re
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple, TypeAlias, TypedDict, overload

from ruamel.yaml import YAML, events
from ruamel.yaml.error import StreamMark
from ruamel.yaml.reader import Reader
from ruamel.yaml.scanner import Scanner

from agent_journal.masking import Redactor, find_secrets, secret_in_rules
from agent_journal.model import validation
from agent_journal.model.errors import MachineError, ProblemCode
from agent_journal.model.kinds import MAX_DEPTH, SCHEMA_FOLDER
from agent_journal.model.records import Json
from agent_journal.model.validation import Where
from agent_journal.model.wording import clip
from agent_journal.store.cache import encoded

try:
    from ruamel.yaml import cyaml as libyaml
except ImportError:  # It has no wheel for some platforms, and is then not installed.
    libyaml = None  # type: ignore[assignment]

# Reading.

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
        if libyaml:
            return _build(iter(libyaml.CParser(text).get_event, None))  # type: ignore[attr-defined]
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


# Writing.

# Makes an editor check and complete a record. The path starts from a workspace's folder.
_MODELINE = f"# yaml-language-server: $schema=../../{SCHEMA_FOLDER}/record.schema.json\n"

_ON_ONE_LINE = ("pin", "replaces")  # A reviewer has no need to read these.
# What other parsers would take for a number, a date, a boolean or nothing.
_TYPED = re.compile(
    r"[-+.]?[0-9][0-9_.:eE+-]*|0[xob]\w+|\d{4}-\d\d?-\d\d?[Tt ].*|[-+]?\.(?:inf|nan)"
    r"|[yn~=]|yes|no|on|off|true|false|null|<<|",
    re.IGNORECASE,
)
# A `|` block loses these, or breaks on them.
_NEEDS_ESCAPES = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
# Folding at a width corrupts double spaces and backslashes.
_NEVER_FOLD = 2**30


def dump(tree: Json) -> bytes:
    """`tree` as the content of a new record's file. It has been read back and compared."""
    modeline = "" if "target" in tree else _MODELINE  # Nobody edits an act.
    return (modeline + emitted(tree)).encode()


def emitted(tree: Json) -> str:
    for quote_all in (False, True):
        text = fragment(tree, quote_all)
        if reads_as(text, tree):
            return text
    raise MachineError("this text would not survive being written as YAML; nothing was written")


def fragment(value: object, quote_all: bool) -> str:
    """A list or a mapping in block style, unchecked. `quote_all` puts all text in quotes."""
    start = events.StreamStartEvent(), events.DocumentStartEvent(explicit=False)
    end = events.DocumentEndEvent(explicit=False), events.StreamEndEvent()
    return _emit([*start, *_events(value, quote_all), *end])


@overload
def as_text(value: Json) -> dict[str, Tree]: ...
@overload
def as_text(value: object) -> Tree: ...
def as_text(value: object) -> Tree:
    """`value` with every scalar as the text that the reader gives for it."""
    if isinstance(value, str):
        return value
    if isinstance(value, dict):
        return {str(key): as_text(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [as_text(item) for item in value]
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def reads_as(text: str, tree: Json) -> bool:
    try:
        return load(text).tree == as_text(tree)
    except Unreadable:
        return False


def _events(value: object, quote_all: bool, in_line: bool = False) -> Iterator[events.Event]:
    if isinstance(value, dict):
        yield events.MappingStartEvent(None, None, True, flow_style=in_line)
        for key, item in value.items():
            yield from _events(key, quote_all, in_line)
            yield from _events(item, quote_all, in_line or key in _ON_ONE_LINE)
        yield events.MappingEndEvent()
    elif isinstance(value, list | tuple):
        yield events.SequenceStartEvent(None, None, True, flow_style=in_line)
        for item in value:
            yield from _events(item, quote_all, in_line)
        yield events.SequenceEndEvent()
    else:
        style = ('"' if quote_all else _style(value, in_line)) if isinstance(value, str) else None
        yield events.ScalarEvent(None, None, (True, True), as_text(value), style=style)


def _style(text: str, in_line: bool) -> str | None:
    if _NEEDS_ESCAPES.search(text):
        return '"'
    if "\n" in text:
        return '"' if in_line else "|"
    if in_line and ":" in text:  # Parsers disagree about a bare colon between braces.
        return "'"
    return "'" if _TYPED.fullmatch(text) else None


def _emit(stream: Iterable[events.Event]) -> str:
    out = io.StringIO()
    if libyaml is None:
        yaml = YAML(typ="base", pure=True)
        yaml.width, yaml.allow_unicode = _NEVER_FOLD, True
        yaml.emit(stream, out)
    else:
        emitter = libyaml.CEmitter(out, width=_NEVER_FOLD, allow_unicode=True)  # type: ignore[attr-defined]
        for event in stream:
            emitter.emit(event)
    return out.getvalue()


# The parser in Python, for where libyaml is missing or refuses valid YAML. Everyone who shares a
# journal must read the same from it, so its scanner is adjusted to accept what libyaml accepts.

_SURROGATE = re.compile("[\ud800-\udfff]")
_BREAKS = "\r\n\x85\u2028\u2029"


def parse_in_python(text: str) -> Iterator[events.Event]:
    yaml = YAML(typ="base", pure=True)
    yaml.Reader, yaml.Scanner = _LineCountingReader, _TolerantScanner
    for event in yaml.parse(text):
        if isinstance(event, events.ScalarEvent) and _SURROGATE.search(event.value):
            # JSON spells an emoji as two escapes; half of one raises here.
            event.value = event.value.encode("utf-16", "surrogatepass").decode("utf-16")
        yield event


class _LineCountingReader(Reader):
    """Starts a new line at U+0085, U+2028 and U+2029 too, as libyaml does."""

    forward = Reader.forward_1_1


class _TolerantScanner(Scanner):
    """Takes a tab for white space wherever it cannot be indentation, as YAML says."""

    def scan_to_next_token(self) -> None:
        super().scan_to_next_token()
        while self.reader.peek() == "\t" and not self.allow_simple_key:
            self.reader.forward()
            super().scan_to_next_token()

    def scan_plain_spaces(self, indent: int, start_mark: StreamMark) -> object:
        with self._tabs_as_spaces(from_column=indent):
            return super().scan_plain_spaces(indent, start_mark)

    def scan_block_scalar_indicators(self, start_mark: StreamMark) -> object:
        with self._tabs_as_spaces():
            return super().scan_block_scalar_indicators(start_mark)

    def scan_block_scalar_ignored_line(self, start_mark: StreamMark) -> object:
        with self._tabs_as_spaces():
            return super().scan_block_scalar_ignored_line(start_mark)

    def scan_block_scalar_indentation(self) -> tuple[list[str], int, StreamMark]:
        """ruamel.yaml refuses a block whose first line is blank and has too few spaces."""
        breaks, indent, end = [], 0, self.reader.get_mark()
        while self.reader.peek() in " " + _BREAKS:
            if self.reader.peek() == " ":
                self.reader.forward()
                indent = max(indent, self.reader.column)
            else:
                breaks.append(self.scan_line_break())
                end = self.reader.get_mark()
        return breaks, indent, end

    @contextlib.contextmanager
    def _tabs_as_spaces(self, from_column: int = 0) -> Iterator[None]:
        """The scanner decides by `peek` but copies text by `prefix`, so a value keeps its tabs."""
        reader, peek = self.reader, self.reader.peek

        def peek_as_space(ahead: int = 0) -> str:
            found: str = peek(ahead)
            return " " if found == "\t" and reader.column + ahead >= from_column else found

        reader.peek = peek_as_space
        try:
            yield
        finally:
            del reader.peek


# From a file's bytes to a record's data or the config, in a form that the cache can hold.

_MAX_REMARKS = 20
_MADE_BY_TOOL = {"blob", "fingerprint", "pieces", "base", "time", "path", "violations", "packed"}


class ParsedYaml(TypedDict, total=False):
    """Has `data` or `error`. Errors and warnings are a line, a message and a code."""

    data: Json
    idLine: int
    error: tuple[int, str, ProblemCode]
    warnings: list[tuple[int, str, ProblemCode]]


def parse_record(content: bytes, allowed: Collection[str] | None = None) -> ParsedYaml:
    """Given the `allowed` secrets, it masks all others, so that no reader has to."""
    try:
        text = decode(content)
        document = load(text)
    except Unreadable as error:
        return {"error": (error.line, Redactor().text(error.message), "invalid")}
    if document.tree is None:
        return {"error": (1, "the file is empty", "invalid")}
    data, errors, warnings = validation.read(document.tree)
    if allowed is not None and any(find_secrets("\n".join(_texts(document.tree)), allowed)):
        redactor = Redactor(None, allowed)
        # Messages quote cut values, so they are made again from masked ones.
        _, masked_errors, warnings = validation.read(redactor.tree(document.tree))
        errors = errors and (masked_errors or [validation.Complaint((), "it holds a secret")])
        if not errors and (message := secret_in_rules(data, allowed)):
            errors = [validation.Complaint(("rules",), message, "secret")]
        data = data if errors else redactor.record(data, {})
    cuts: list[tuple[int, str, ProblemCode]] = [(n, CUT, "invalid") for n in cut_lines(text)]
    if errors:  # A cut may be their cause, as in `ref: #12`.
        (line, message, code), *others = _located(document, errors)[:5] + cuts[:2]
        rest = "".join(f"; {m}" if n == line else f"; line {n}: {m}" for n, m, _ in others)
        return {"error": (line, message + rest, code)}
    parsed: ParsedYaml = {"data": data, "idLine": document.line(("id",))}
    if remarks := _located(document, warnings) + cuts:
        parsed["warnings"] = remarks
    return parsed


def parse_for_cache(
    contents: list[tuple[str, bytes]], allowed: Collection[str]
) -> list[tuple[str, bytes]]:
    return [(blob, encoded(parse_record(content, allowed))) for blob, content in contents]


def _texts(tree: object, key: str = "") -> Iterator[str]:
    """Each value that a person may have typed, after its key. Most of a record is hashes."""
    if isinstance(tree, dict):
        for name, value in tree.items():
            yield from () if name in _MADE_BY_TOOL else _texts(value, name)
    elif isinstance(tree, list):
        for item in tree:
            yield from _texts(item, key)
    else:
        yield f"{key}: {tree}"


def parse_config(content: bytes) -> ParsedYaml:
    try:
        document = load(decode(content))
    except Unreadable as error:
        return {"error": (error.line, error.message, "invalid")}
    if document.tree is not None and not isinstance(document.tree, dict):
        return {"error": (1, "not a config: expected keys and values", "invalid")}
    values, warnings = validation.read_settings(document.tree)
    return {"data": values._asdict(), "warnings": _located(document, warnings)}


def _located(
    document: Document, remarks: list[validation.Complaint]
) -> list[tuple[int, str, ProblemCode]]:
    return [(document.line(r.where), r.message, r.code) for r in remarks[:_MAX_REMARKS]]
