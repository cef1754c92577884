"""The FTS5 index of entries. It is used in memory, and kept as one value of the cache.

It holds words as they were written, so that the start of one finds it. A table beside it gives
each word's stem. Both may hold what only other branches have, and no answer may depend on that.
"""

from __future__ import annotations

import json
import sqlite3
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple, NewType

from agent_journal.model.errors import MachineError
from agent_journal.model.ids import fold
from agent_journal.model.kinds import KINDS
from agent_journal.model.records import Json, Record, cited_items
from agent_journal.model.wording import Progress, with_progress
from agent_journal.search import words
from agent_journal.search.words import STOP_WORDS, stems
from agent_journal.store.cache import Cache
from agent_journal.store.record_store import RecordStore

COLUMNS = ("id", "title", "summary", "properties")  # the closer to the start, the better a match
# The columns that make up each field of the  A generated id repeats the title.
# The index keeps no counts, which would be slow to read, but a column of the words that recur.
FIELDS = (("id", "title"), ("summary",), ("properties",), ("recurring",))

_SUMMARY = ("chosen", "rationale", "evidence", "ifWrong", "origin", "waitingOn")
_LONG_TEXT = 200  # words
_SORTED_LENGTH = 100  # characters of a title
_KEY = "search index"
_SPARE = 2000
_LONGEST_WORD = 64  # a longer one has no other forms, and is not mistyped
_LENGTHS = [f"length{field}" for field in range(len(FIELDS))]
_STORED = [column for field in FIELDS for column in field]
_SCHEMA = f"""
    CREATE TABLE doc (blob, id, title, tier, {", ".join(_LENGTHS)});
    CREATE TABLE other (blob);
    CREATE TABLE word (stem, word, PRIMARY KEY (stem, word)) WITHOUT ROWID;
    CREATE VIRTUAL TABLE text USING fts5(
        {", ".join(_STORED)}, content='', detail=column, columnsize=0, tokenize=ascii
    );
"""
_INSERT_DOC = f"INSERT INTO doc VALUES (?, ?, ?, ?{', ?' * len(_LENGTHS)})"
_INSERT_TEXT = f"INSERT INTO text (rowid, {', '.join(_STORED)}) VALUES (?{', ?' * len(_STORED)})"

Query = NewType("Query", str)  # in the syntax of FTS5


def whole(word: str) -> Query:
    # Words hold letters and digits only, so quoting them is all the escaping there is.
    return Query(f'"{word}"')


def starting(word: str) -> Query:
    return Query(f'"{word}"*')


def any_of(queries: Iterable[Query]) -> Query:
    return Query(f"({' OR '.join(queries)})")


def all_of(queries: Iterable[Query]) -> Query:
    return Query(f"({' AND '.join(queries)})")


def columns(data: Json) -> tuple[str, str, str, str]:
    """An entry's text for each of COLUMNS."""
    title, *rest = (field.name for field in KINDS[data["kind"]].fields)
    others = [name for name in rest if name not in _SUMMARY]
    properties = [*_texts(data, [*others, "subject", "kind"]), *(r for _, r in cited_items(data))]
    return data["id"], data[title], "\n".join(_texts(data, _SUMMARY)), "\n".join(properties)


def _texts(data: Json, names: list[str] | tuple[str, ...]) -> list[str]:
    values = [data[name] for name in names if name in data]
    return [text for value in values for text in (value if isinstance(value, list) else [value])]


def _recurring(summary: str) -> str:
    """The words that an indexed text comes back to, and so is likely to be about."""
    counts = Counter(summary.split())
    often = 2 if counts.total() < _LONG_TEXT else 3
    return " ".join(word for word, n in counts.items() if n >= often and word not in STOP_WORDS)


class Doc(NamedTuple):
    """What it takes to sort an entry without loading it."""

    number: int
    blob: str
    folded_id: str
    sort_title: str
    tier: str


class SearchIndex:
    """An entry is known by its number here, and `numbers` gives that for each blob."""

    def __init__(self, store: RecordStore, cache: Cache, progress: Progress) -> None:
        self._db = sqlite3.connect(":memory:")
        self._progress = progress
        self.numbers: dict[str, int] = {}
        # An SQLite older than 3.36 cannot serialize, and builds the index each time.
        keeps = hasattr(self._db, "serialize")
        others: set[str] = set()
        if keeps and (image := cache.get_bytes(_KEY)):
            self._db.deserialize(image)
            self.numbers = dict(self._db.execute("SELECT blob, rowid FROM doc"))
            others = {blob for (blob,) in self._db.execute("SELECT blob FROM other")}
        blobs = list(store.blobs)
        if not 0 < len(self.numbers) + len(others) <= 2 * len(blobs) + _SPARE:
            self._start()
            self.numbers, others = {}, set()
        unknown = (blob for blob in blobs if blob not in self.numbers and blob not in others)
        if new := {record.blob: record for record in store.with_blobs(unknown)}:
            self.add(new)
            if keeps:
                cache.put_bytes(_KEY, self._db.serialize())

    def add(self, records: dict[str, Record]) -> None:
        """Index each record under a name. Only what `__init__` adds is kept."""
        vocabulary: set[str] = set()
        with self._db as db:
            for name, record in with_progress(records.items(), "indexing", self._progress):
                if record.family == "entry":
                    vocabulary.update(*map(str.split, self._add_entry(name, record)))
                else:
                    db.execute("INSERT INTO other VALUES (?)", (name,))
            spaced = (w for w in vocabulary if len(w) <= _LONGEST_WORD and not words.is_unspaced(w))
            rows = sorted((stem, word) for word, stem in stems(spaced).items())
            db.executemany("INSERT OR IGNORE INTO word VALUES (?, ?)", rows)

    def having(self, query: Query, among: Iterable[str] = COLUMNS) -> set[int]:
        """The entries that match in these columns."""
        statement = "SELECT group_concat(rowid) FROM text WHERE text MATCH ?"
        (found,) = self._db.execute(statement, (f"{{{' '.join(among)}}}: {query}",)).fetchone()
        return set(json.loads(f"[{found or ''}]"))  # several times faster than a row for each

    def docs(self, numbers: Iterable[int]) -> list[Doc]:
        wanted = ",".join(map(str, numbers))
        statement = f"SELECT rowid, blob, id, title, tier FROM doc WHERE rowid IN ({wanted})"
        return list(map(Doc._make, self._db.execute(statement)))

    def lengths(self) -> list[list[int]]:
        """For each of FIELDS, how many words each entry has there, by its number."""
        lists = ", ".join(f"group_concat({column})" for column in _LENGTHS)
        row = self._db.execute(f"SELECT {lists} FROM doc").fetchone()
        # Numbers count from 1, and have no gap, since no row is ever deleted.
        return [[0, *json.loads(f"[{column or ''}]")] for column in row]

    def forms(self, stem: str) -> list[str]:
        """The indexed words with this stem."""
        return [word for (word,) in self._db.execute("SELECT word FROM word WHERE stem=?", (stem,))]

    def resembling(self, typed: str, stem: str) -> list[tuple[str, str]]:
        """Indexed words with their stems: at least those within one typo of `typed` or `stem`."""
        statement = """
            SELECT word, stem FROM word WHERE stem GLOB ?1 || '*' AND abs(length(stem) - ?2) < 2
            UNION SELECT word, stem FROM word
            WHERE length(word) BETWEEN ?3 - 1 AND ?3 + 1 AND (word GLOB ?4 OR word GLOB ?5)
        """
        start, end = words.ends(typed)
        values = (stem[:1], len(stem), len(typed), f"{start}*", f"*{end}")
        return self._db.execute(statement, values).fetchall()

    def close(self) -> None:
        self._db.close()

    def _add_entry(self, name: str, entry: Record) -> list[str]:
        indexed = map(words.indexed, columns(entry.data))
        text = dict(zip(COLUMNS, indexed, strict=True))
        text["recurring"] = _recurring(text["summary"])
        texts = [text[column] for column in _STORED]
        lengths = [max(text[c].count(" ") + 1 for c in field) for field in FIELDS]
        sort_title = words.plain(entry.title[:_SORTED_LENGTH]).casefold()
        doc = (name, fold(entry.id), sort_title, entry.tier, *lengths)
        self.numbers[name] = self._db.execute(_INSERT_DOC, doc).lastrowid or 0
        self._db.execute(_INSERT_TEXT, (self.numbers[name], *texts))
        return texts

    def _start(self) -> None:
        self._db.close()
        self._db = sqlite3.connect(":memory:")
        try:
            self._db.executescript(_SCHEMA)
        except sqlite3.OperationalError as error:
            raise MachineError(f"search needs an SQLite with FTS5: {error}") from error
