"""JSON, with the comments and trailing commas that configuration files have."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from functools import partial

from agent_journal.code.data import outline
from agent_journal.code.data.outline import Value
from agent_journal.code.fingerprint import make_tag
from agent_journal.code.source import SourceText
from agent_journal.code.symbols import Outline
from agent_journal.code.syntax.lexer import SLASH_COMMENTS

_TAG = make_tag("json", 1)
_TOKEN = re.compile(SLASH_COMMENTS + rb'|(?P<token>"(?:[^"\\\n]|\\.)*+"|[\w.+\x80-\xff-]+|\S)')
_CLOSER_OF = {b"{": b"}", b"[": b"]"}


def read(source: SourceText) -> Outline:
    """The key paths of a JSON text."""
    builder = _Builder(source, by_indentation=False)
    if builder.errors:
        builder = _Builder(source, by_indentation=True)
    documents = list(builder.root.members.values())
    for document in documents:
        outline.mark_errors(document, builder.errors, source)
    # Once brackets are wrong, a key may have ended up under another parent.
    doubtful = [(0, len(source.text))] if builder.errors else []
    return outline.of_documents(
        documents, _TAG, source, partial(outline.mentioned, doubtful, source)
    )


class _Builder:
    """A forgiving parser. After an error, indentation says where unclosed brackets end."""

    def __init__(self, source: SourceText, *, by_indentation: bool) -> None:
        self.root = Value([], "list")
        self.errors: list[tuple[int, int]] = []
        self._open: list[tuple[Value, bytes, int]] = [(self.root, b"", -1)]
        self._key: tuple[str, int] | None = None
        self._end = 0
        tokens = [match for match in _TOKEN.finditer(source.text) if match.lastgroup]
        for index, (match, margin) in enumerate(_with_margins(tokens, source.text)):
            token = match[0]
            if by_indentation and b"\n" in source.text[self._end : match.start()]:
                while self._open[-1][2] >= margin + (token in b"}]") and len(self._open) > 2:
                    self._abandon()
            is_key = index + 1 < len(tokens) and tokens[index + 1][0] == b":"
            self._take(token, match.span(), margin, is_key=is_key)
            self._end = match.end()
        while len(self._open) > 1:
            self._abandon()

    def _take(self, token: bytes, span: tuple[int, int], margin: int, *, is_key: bool) -> None:
        container, closer, _ = self._open[-1]
        if token in (b",", b":"):
            return
        if token == closer:
            self._close(span[1])
        elif is_key and closer == b"}":
            self._key = (_scalar(token).partition(":")[2], span[0])
        elif token in (b"}", b"]") or is_key or (closer == b"}" and self._key is None):
            self.errors.append(span)
        else:
            key, start = self._key or (str(len(container.members)), span[0])
            self._key = None
            value = container.members[key] = Value([(start, span[1])])
            if token in _CLOSER_OF:
                value.content = "map" if token == b"{" else "list"
                self._open.append((value, _CLOSER_OF[token], margin))
            else:
                value.content = _scalar(token)

    def _close(self, end: int) -> None:
        value, self._key = self._open.pop()[0], None
        value.ranges = [(value.ranges[0][0], end)]

    def _abandon(self) -> None:
        start = self._open[-1][0].ranges[0][0]
        self.errors.append((start, start + 1))
        self._close(self._end)


def _with_margins(
    tokens: list[re.Match[bytes]], text: bytes
) -> Iterator[tuple[re.Match[bytes], int]]:
    margin = end = 0
    for match in tokens:
        if (newline := text.rfind(b"\n", end, match.start())) >= 0:
            margin = match.start() - newline - 1
        end = match.end()
        yield match, margin


def _scalar(token: bytes) -> str:
    if token.startswith(b'"'):
        try:
            return f"text:{json.loads(token, strict=False)}"
        except ValueError:
            return f"malformed:{token.decode()}"
    spelled = token.decode(errors="replace")
    return outline.number(spelled) if spelled[0] in "-0123456789" else f"word:{spelled}"
