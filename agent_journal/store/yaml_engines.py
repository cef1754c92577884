"""The two engines of ruamel.yaml: libyaml in C where it is installed, and a slower one in Python.

Everyone who shares a journal must read the same from it, so the Python scanner is adjusted to
accept what libyaml accepts.
"""

from __future__ import annotations

import contextlib
import io
import re
from collections.abc import Iterable, Iterator

from ruamel.yaml import YAML, events
from ruamel.yaml.error import StreamMark
from ruamel.yaml.reader import Reader
from ruamel.yaml.scanner import Scanner

try:
    from ruamel.yaml import cyaml as libyaml
except ImportError:  # It has no wheel for some platforms, and is then not installed.
    libyaml = None  # type: ignore[assignment]

# Folding at a width corrupts double spaces and backslashes.
_NEVER_FOLD = 2**30

_SURROGATE = re.compile("[\ud800-\udfff]")
_BREAKS = "\r\n\x85\u2028\u2029"


def parse_in_c(text: str) -> Iterator[events.Event] | None:
    """The events of `text`, or None without libyaml."""
    if libyaml is None:
        return None
    return iter(libyaml.CParser(text).get_event, None)  # type: ignore[attr-defined]


def parse_in_python(text: str) -> Iterator[events.Event]:
    yaml = YAML(typ="base", pure=True)
    yaml.Reader, yaml.Scanner = _LineCountingReader, _TolerantScanner
    for event in yaml.parse(text):
        if isinstance(event, events.ScalarEvent) and _SURROGATE.search(event.value):
            # JSON spells an emoji as two escapes; half of one raises here.
            event.value = event.value.encode("utf-16", "surrogatepass").decode("utf-16")
        yield event


def emit(stream: Iterable[events.Event]) -> str:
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
