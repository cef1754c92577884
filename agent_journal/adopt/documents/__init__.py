"""Prose in any of its formats as one `Document`. A format's parser loads when a file needs it."""

from __future__ import annotations

import re
from importlib import import_module

from agent_journal.adopt.documents.model import Document, Unreadable
from agent_journal.code.source import SourceText
from agent_journal.model import path_kinds

__all__ = ["FORMATS", "Unreadable", "read", "text_of"]

FORMATS = "Markdown, reStructuredText or AsciiDoc"

_INVISIBLE = re.compile(r"[\u200b\ufeff]|\x1b\[[\d;]*m")  # with a terminal's colours
_CONFLICT = re.compile(r"^<{7} (?:(?!^<{7} ).)*?^>{7} ", re.MULTILINE | re.DOTALL)


def read(path: str, text: str) -> Document:
    """A file of no known format is read as Markdown. Raises Unreadable."""
    if "\0" in text:
        raise Unreadable("binary data, not text")
    if text.startswith("version https://git-lfs"):
        raise Unreadable("its content lies in Git LFS")
    reader = import_module(f"{__name__}.{path_kinds.markup(path) or 'markdown'}")
    document: Document = reader.read(text)
    shown = sum(len(_CONFLICT.findall(listing.text)) for listing in document.listings)
    if len(_CONFLICT.findall(text)) > shown:
        raise Unreadable("it holds an unresolved merge conflict")
    return document


def text_of(content: bytes) -> str:
    text = SourceText(content).text.decode()
    if text.isascii() and "\x1b" not in text:
        return text
    # Keyboards and word processors put in spaces that no markup takes for one.
    return re.sub("[\u00a0\u2007\u202f\u3000]", " ", _INVISIBLE.sub("", text))
