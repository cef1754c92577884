"""English stems, from the Porter stemmer that FTS5 has built in."""

from __future__ import annotations

import contextlib
import re
import sqlite3
from collections.abc import Iterable

from agent_journal.model.common_words import IRREGULAR, STOP_WORDS

_SCHEMA = """
    CREATE VIRTUAL TABLE text USING fts5(words, content='', tokenize='porter ascii');
    CREATE VIRTUAL TABLE token USING fts5vocab(text, instance);
"""
_ENGLISH = re.compile("[a-z]{1,64}")
_BRITISH = re.compile(r"(?<=[a-z]{4})is(?=(?:e|e[dsr]|ers|ing|ations?)$)")


def stems(words: Iterable[str]) -> dict[str, str]:
    """By word. A stop word's stem is no other word's, or `one` would be a form of `on`."""
    found = {word: f"{word}." if word in STOP_WORDS else word for word in words}
    english = [word for word, stem in found.items() if _ENGLISH.fullmatch(stem)]
    if english:
        regular = " ".join(_BRITISH.sub("iz", IRREGULAR.get(word, word)) for word in english)
        with contextlib.closing(sqlite3.connect(":memory:")) as db:
            db.executescript(_SCHEMA)
            db.execute("INSERT INTO text VALUES (?)", (regular,))
            tokens = db.execute("SELECT offset, term FROM token")
            found.update((english[at], stem) for at, stem in tokens)
    return found
