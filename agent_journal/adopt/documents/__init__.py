"""Prose in any of its formats as one `Document`. A format's parser loads when a file needs it."""

from __future__ import annotations

import re
from importlib import import_module

from agent_journal.adopt.documents.model import Document, Unreadable
from agent_journal.code.encodings import unicode_encoding
from agent_journal.code.source import SourceText

__all__ = ["FORMATS", "Unreadable", "is_prose", "read", "text_of"]

# The module of each has `read(text) -> Document`.
_READERS = {
    "markdown": (".md", ".markdown", ".mdx", ".mdown", ".mkd", ".mdc"),
    "restructured": (".rst", ".rest", ".rst.txt"),
    "asciidoc": (".adoc", ".asciidoc"),
}
_INVISIBLE = re.compile(r"[\u200b\ufeff]|\x1b\[[\d;]*m")  # with a terminal's colours
_CONFLICT = re.compile(r"^<{7} (?:(?!^<{7} ).)*?^>{7} ", re.MULTILINE | re.DOTALL)
FORMATS = "Markdown, reStructuredText or AsciiDoc"


def is_prose(path: str) -> bool:
    return _reader(path) is not None


def read(path: str, content: bytes) -> Document:
    """A file of no known format is read as Markdown. Raises Unreadable."""
    text = text_of(content)
    if "\0" in text:
        raise Unreadable("binary data, not text")
    try:
        content.decode(unicode_encoding(content))
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise Unreadable(f"line {line} is in an unknown encoding: save it as UTF-8") from None
    if text.startswith("version https://git-lfs"):
        raise Unreadable("its content lies in Git LFS")
    document: Document = import_module(f"{__name__}.{_reader(path) or 'markdown'}").read(text)
    shown = sum(len(_CONFLICT.findall(listing.text)) for listing in document.listings)
    if len(_CONFLICT.findall(text)) > shown:
        raise Unreadable("it holds an unresolved merge conflict")
    return document


def text_of(content: bytes) -> str:
    text = SourceText(content).text.decode(errors="replace")
    # Keyboards and word processors put in spaces that no markup takes for one.
    return re.sub("[\u00a0\u2007\u202f\u3000]", " ", _INVISIBLE.sub("", text))


def _reader(path: str) -> str | None:
    name = path.lower()
    return next((module for module, endings in _READERS.items() if name.endswith(endings)), None)
