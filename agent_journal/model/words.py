"""Text as search sees it: without case or accents, and with identifiers taken apart."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache

# Scripts whose words no spaces part are indexed as pairs of characters. In Thai and katakana a
# character is only a sound, and a pair says little, so those are indexed as triples too.
THAI = "\u0e00-\u0e7f"
HIRAGANA = "\u3041-\u30a0"
KATAKANA = "\u30a1-\u30fa\u30fc-\u30ff"
HAN = "\u3400-\u9fff\U00020000-\U0003ffff"
HANGUL = "\uac00-\ud7af"
_UNSPACED = THAI + HIRAGANA + KATAKANA + HAN + HANGUL
# Sets of characters this large are slow to compile, so ASCII text does without them.
_CHUNK = rf"[{_UNSPACED}]+|[^\W{_UNSPACED}]+"
_ASCII_CHUNK = re.compile(r"\w+")
_SOUNDS = rf"[{THAI}{KATAKANA}]+"
_HUMP = re.compile(r"_+|(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_ACCENTS = re.compile("[\u0300-\u036f]")
_STROKES = str.maketrans("øØłŁđĐı", "oOlLdDi")
_OPERATORS = ("AND", "OR", "NOT", "NEAR")
MAX_TERMS = 64

# A term matches if all the words of any one of its spellings do.
Term = tuple[tuple[str, ...], ...]


def plain(text: str) -> str:
    """`text` without accents or compatibility forms. Case is kept, to find the humps."""
    if text.isascii():
        return text
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text)).translate(_STROKES)
    return unicodedata.normalize("NFC", bare)


def indexed(text: str) -> str:
    """The words that `text` is found by, separated by spaces."""
    return " ".join(map(_forms, _split(text)))


def chunks(query: str) -> list[str]:
    """The words, identifiers and unspaced runs. Quotes and operators are not syntax, only noise."""
    found = [chunk for chunk in _split(query) if chunk.strip("_")]
    return [chunk for chunk in found if chunk not in _OPERATORS] or found


def terms(query: str) -> list[Term]:
    """What an entry must have to match all of a query."""
    found: dict[Term, None] = {}
    for chunk in chunks(query):
        if is_unspaced(chunk):
            found[(tuple(grams(chunk, 2)[:MAX_TERMS]) or (chunk,),)] = None
        else:
            pieces = parts(chunk)
            found[tuple(dict.fromkeys([("".join(pieces),), pieces[:MAX_TERMS]]))] = None
    return list(found)[:MAX_TERMS]


def is_unspaced(chunk: str) -> bool:
    return not chunk.isascii() and re.match(f"[{_UNSPACED}]", chunk) is not None


def parts(identifier: str) -> tuple[str, ...]:
    return tuple(part.casefold() for part in _HUMP.split(identifier) if part)


def grams(run: str, size: int) -> list[str]:
    """Every stretch of `size` characters."""
    return [run[start : start + size] for start in range(len(run) - size + 1)]


def _split(text: str) -> list[str]:
    text = plain(text)
    return _ASCII_CHUNK.findall(text) if text.isascii() else re.findall(_CHUNK, text)


@lru_cache(maxsize=65536)
def _forms(chunk: str) -> str:
    if is_unspaced(chunk):
        triples = [triple for run in re.findall(_SOUNDS, chunk) for triple in grams(run, 3)]
        return " ".join([*grams(chunk, 2), chunk[-1], *triples])
    pieces = parts(chunk)
    return " ".join(("".join(pieces), *pieces) if len(pieces) > 1 else pieces)
