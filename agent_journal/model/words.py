"""Text as search sees it: without case or accents, and with identifiers taken apart."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache

# Scripts written without spaces: Thai, kana, Han and Hangul are indexed as pairs of characters.
_UNSPACED = "\u0e00-\u0e7f\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003ffff"
_CHUNK = re.compile(rf"[{_UNSPACED}]+|[^\W{_UNSPACED}]+")
_IS_UNSPACED = re.compile(rf"[{_UNSPACED}]")
_HUMP = re.compile(r"_+|(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_ACCENTS = re.compile("[\u0300-\u036f]")
_STROKES = str.maketrans("øØłŁđĐı", "oOlLdDi")
_OPERATORS = ("AND", "OR", "NOT", "NEAR")
_MAX_TERMS = 64

# A term matches if all the words of any one of its spellings do, each as a prefix.
Term = tuple[tuple[str, ...], ...]


def plain(text: str) -> str:
    """`text` without accents or compatibility forms. Case is kept, to find the humps."""
    if text.isascii():
        return text
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text)).translate(_STROKES)
    return unicodedata.normalize("NFC", bare)


def indexed(text: str) -> str:
    """The words that `text` is found by, separated by spaces."""
    return " ".join(map(_forms, _CHUNK.findall(plain(text))))


def terms(query: str) -> list[Term]:
    """What must all match. Quotes and operators are not syntax, only noise."""
    chunks = [chunk for chunk in _CHUNK.findall(plain(query)) if chunk.strip("_")]
    chunks = [chunk for chunk in chunks if chunk not in _OPERATORS] or chunks
    found: dict[Term, None] = {}
    for chunk in chunks:
        if _IS_UNSPACED.match(chunk):
            found[(tuple(_pairs(chunk)[:_MAX_TERMS]) or (chunk,),)] = None
        else:
            parts = _parts(chunk)
            found[tuple(dict.fromkeys([("".join(parts),), parts[:_MAX_TERMS]]))] = None
    return list(found)[:_MAX_TERMS]


@lru_cache(maxsize=65536)
def _forms(chunk: str) -> str:
    if _IS_UNSPACED.match(chunk):
        return " ".join([*_pairs(chunk), chunk[-1]])
    parts = _parts(chunk)
    return " ".join(("".join(parts), *parts) if len(parts) > 1 else parts)


def _parts(chunk: str) -> tuple[str, ...]:
    return tuple(part.casefold() for part in _HUMP.split(chunk) if part)


def _pairs(run: str) -> list[str]:
    return [run[start : start + 2] for start in range(len(run) - 1)]
