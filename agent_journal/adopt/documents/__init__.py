"""Prose in any of its formats as one `Document`. A format's parser loads when a file needs it."""

from __future__ import annotations

import re
from importlib import import_module

from agent_journal.adopt.documents.model import Document, Unreadable
from agent_journal.code.encodings import is_utf8
from agent_journal.code.source import SourceText

__all__ = ["FORMATS", "Unreadable", "is_prose", "read", "text_of"]

# The module of each has `read(text) -> Document`.
_READERS = {
    "markdown": (".md", ".markdown", ".mdx", ".mdown", ".mkd", ".mdc"),
    "restructured": (".rst", ".rest", ".rst.txt"),
    "asciidoc": (".adoc", ".asciidoc"),
}
_INVISIBLE = re.compile(r"[\u200b\ufeff]|\x1b\[[\d;]*m")  # with a terminal's colours
# Stray bytes are read as Latin-1, which would garble Chinese or Russian in an older encoding.
_NO_WESTERN_WORD = re.compile(rb"[\x80-\xff]{6,}")
_CONFLICT = re.compile(r"^<{7} (?:(?!^<{7} ).)*?^>{7} ", re.MULTILINE | re.DOTALL)
FORMATS = "Markdown, reStructuredText or AsciiDoc"


def is_prose(path: str) -> bool:
    return _reader(path) is not None


def read(path: str, content: bytes) -> Document:
    """A file of no known format is read as Markdown. Raises Unreadable."""
    text = text_of(content)
    if "\0" in text:
        raise Unreadable("binary data, not text")
    if b"\0" not in content and not all(map(is_utf8, _NO_WESTERN_WORD.findall(content))):
        raise Unreadable("its encoding is not known: save it as UTF-8")
    if text.startswith("version https://git-lfs"):
        raise Unreadable("its content lies in Git LFS")
    document: Document = import_module(f"{__name__}.{_reader(path) or 'markdown'}").read(text)
    shown = sum(len(_CONFLICT.findall(listing.text)) for listing in document.listings)
    if len(_CONFLICT.findall(text)) > shown:
        raise Unreadable("it holds an unresolved merge conflict")
    return document


def text_of(content: bytes) -> str:
    if content[:2].count(0) == 1:  # UTF-16 without its mark
        content = (b"\xff\xfe" if content[0] else b"\xfe\xff") + content
    text = SourceText(content).text.decode(errors="replace")
    # Keyboards and word processors put in spaces that no markup takes for one.
    return re.sub("[\u00a0\u2007\u202f\u3000]", " ", _INVISIBLE.sub("", text))


def _reader(path: str) -> str | None:
    name = path.lower()
    return next((module for module, endings in _READERS.items() if name.endswith(endings)), None)
