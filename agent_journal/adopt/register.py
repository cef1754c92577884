"""Which entry a record is, and which records supersede it.

An id is made of the record's file and heading, so it is the same in every clone.
"""

from __future__ import annotations

import hashlib
import posixpath
import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import unquote

from agent_journal.adopt import words
from agent_journal.git.snapshot import Snapshot
from agent_journal.masking import find_secrets
from agent_journal.model import ids, refs
from agent_journal.model.records import Record
from agent_journal.session.view import View

if TYPE_CHECKING:
    from agent_journal.adopt.documents import Block
    from agent_journal.adopt.status import Status

ACCEPTED = "-accepted"  # ends the id of the entry that follows an imported proposal

_OWN_NUMBER = re.compile(r"(?:[a-z]{1,8}[-_ ]?)?(\d{1,6})(?!\d|-\d\d-\d\d)", re.IGNORECASE)
_LONGEST_SLUG = 60
_LONGEST_ID = 150  # bytes; leaves room for what the ids of acts add
_STEM_LENGTH = 20  # of the file's name in the id of a section
_HASH_LENGTH = 6


class Key(NamedTuple):
    """Where a record is: a whole file, or one section of a file that has many."""

    path: str
    section: str = ""  # the slug of its heading

    @property
    def name(self) -> str:
        return self.section or name_of(self.path)

    @property
    def folder(self) -> str:
        return posixpath.dirname(self.path)

    @property
    def number(self) -> str:
        found = _OWN_NUMBER.match(self.name)
        return found[1] if found else ""

    def __str__(self) -> str:
        return f"{self.path}#{self.section}" if self.section else self.path


def name_of(path: str) -> str:
    """The file's name without its ending; for `0007-cache/README.md`, the folder's."""
    folder, name = posixpath.split(posixpath.splitext(path)[0])
    return posixpath.basename(folder) if is_index(path) and folder else name


def is_index(path: str) -> bool:
    return words.is_a("an index", posixpath.splitext(posixpath.basename(path))[0].strip("_"))


def words_of(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", unicodedata.normalize("NFC", text).lower())


def slug(heading: str) -> str:
    """Its first words, joined by hyphens."""
    start = "-".join(words_of(heading))[: _LONGEST_SLUG + 1]
    return start if len(start) <= _LONGEST_SLUG else start.rpartition("-")[0] or start[:-1]


def ids_for(key: Key) -> tuple[str, str]:
    """The usual id, and the one to use if another record has that."""
    stem = _stem(key.path)
    name = f"{stem.lower()[:_STEM_LENGTH]}-{key.section}" if key.section else stem
    name = name.encode()[:_LONGEST_ID].decode(errors="ignore").strip(".-")
    mark = hashlib.sha256(unicodedata.normalize("NFC", str(key)).encode()).hexdigest()[
        :_HASH_LENGTH
    ]
    if ids.invalid_reason(name) or any(find_secrets(name)):
        name = f"adr-{mark}"
    return name, f"{name}-{mark}"


def keys_with_id(entry_id: str, path: str, others: Iterable[Key] = ()) -> list[Key]:
    """The records of a file that could have got this id. `others` are tried too."""
    rest = entry_id[len(_stem(path)[:_STEM_LENGTH]) + 1 :]
    plain = rest.removesuffix(ACCEPTED)
    guesses = [Key(path, section) for section in ("", plain[: -_HASH_LENGTH - 1], plain, rest)]

    def fits(key: Key) -> bool:
        names = {ids.fold(name + end) for name in ids_for(key) for end in ("", ACCEPTED)}
        return ids.fold(entry_id) in names

    return [key for key in (*guesses, *others) if key.path == path and fits(key)]


def _stem(path: str) -> str:
    return re.sub(r"[^\w.-]+", "-", unicodedata.normalize("NFC", name_of(path))).lstrip(".-")


class Register:
    """The entries that imports have made in one workspace, and the ids handed out since."""

    def __init__(self, tree: Snapshot, view: View, workspace: str, keys: Iterable[Key]) -> None:
        """`keys` are those of the records that are being imported."""
        self._tree = tree
        self._view = view
        self._workspace = workspace
        self._present = set(keys)
        self._read = {key.path for key in self._present}
        # Where a heading makes no id, only its hash tells which entry is its.
        self._unnamed = [k for k in self._present if re.fullmatch(r"adr-\w{6}", ids_for(k)[0])]
        self._taken: set[str] = set()
        self._by_key: dict[Key, Record] = {}
        for entry in sorted(view.entries(), key=lambda entry: len(entry.id)):
            if key := self._key_of(entry):
                # A reaffirmation may have followed the file to a new place.
                for citation in [entry.citations()[0], *view.lifecycle.standing(entry)[:1]]:
                    if citation.type == "document":
                        self._by_key[key._replace(path=citation.ref)] = entry

    def ids(self) -> dict[Key, str]:
        return {key: entry.id for key, entry in self._by_key.items()}

    def entry(self, key: Key, former: list[str], chosen: str) -> Record | None:
        """What the record was imported as, also under a path or a heading that it has left."""
        if found := self._by_key.get(key):
            return found
        for old, entry in self._by_key.items():
            is_same_file = old.path in (key.path, *former) or name_of(old.path) == name_of(key.path)
            is_same_part = old.section == key.section or (
                bool(old.section and key.section) and entry.data["chosen"] == chosen
            )
            if is_same_file and (is_same_part or _is_retitled(old, key)) and self._is_gone(old):
                self._by_key[key] = self._by_key.pop(old)
                return entry
        return None

    def claim(self, *choices: str) -> str | None:
        """The first of the ids that is free."""
        for name in choices:
            if ids.fold(name) not in self._taken and not self.has(name):
                self._taken.add(ids.fold(name))
                return name
        return None

    def has(self, record_id: str) -> bool:
        return bool(self._view.lifecycle.get(self._workspace, record_id) or self.damaged(record_id))

    def damaged(self, record_id: str) -> str | None:
        return self._view.store.damaged_file(self._workspace, record_id)

    def _key_of(self, entry: Record) -> Key | None:
        """An imported entry cites its file first, and is named after that and its section."""
        first = next(iter(entry.citations()), None)
        if entry.kind != "decision" or first is None or first.type != "document":
            return None
        fitting = keys_with_id(entry.id, first.ref, self._unnamed)
        return min(fitting, key=lambda key: key not in self._present, default=None)

    def _is_gone(self, key: Key) -> bool:
        if key.section and key.path in self._read:
            return key not in self._present
        return self._tree.locate(key.path).kind == "absent"


def _is_retitled(old: Key, new: Key) -> bool:
    """`ADR-7` stays what it is under any title. A bare 7 may only be a place in a list."""
    if not (old.section and new.section and old.number and old.number == new.number):
        return False
    ours, theirs = (set(key.section.split("-")[1:]) for key in (old, new))
    return not new.section[0].isdigit() or len(ours & theirs) * 2 >= min(len(ours), len(theirs))


# Which record supersedes which, from what either of the two says.

_DATE = re.compile(r"\d{4}-\d\d-\d\d|\d\d?[/.]\d\d?[/.]\d{2,4}")
_NUMBERS = re.compile(
    r"(?:\b(?:m?adrs?|decisions?|records?|keps?|rfcs?|peps?|dec|ad|dr?)[\s_#-]*|[#§№] ?"
    r"|^\W*(?:(?:by|par|durch|por|da|door)\W+)?|\b(?=0\d))"
    r"(\d{1,6}(?:(?:,|,? and|,? &) \d{1,6})*)\b(?!\.\d)",
    re.IGNORECASE | re.ASCII,
)


def find_successors(statuses: dict[Key, Status], others: list[Key]) -> dict[Key, list[Key]]:
    """For each superseded record, those that supersede it. `others` were imported before."""
    keys = list(dict.fromkeys([*statuses, *others]))
    found: dict[Key, dict[Key, None]] = {}
    for key, said in statuses.items():
        if said.standing not in ("amended", "rejected"):
            for later in _named(said.successors, key, keys):
                found.setdefault(key, {})[later] = None
        if said.standing in ("proposed", "rejected"):
            continue  # what was never accepted has replaced nothing
        for earlier in _named(said.predecessors, key, keys):
            if earlier not in statuses or statuses[earlier].standing != "amended":
                found.setdefault(earlier, {})[key] = None
    return {key: list(later) for key, later in found.items()}


def _named(phrases: list[Block], origin: Key, keys: list[Key]) -> Iterator[Key]:
    for phrase in phrases:
        for meanings in _meanings(phrase, origin, keys):
            inside = [key for key in meanings if origin.section and key.path == origin.path]
            beside = [key for key in meanings if key.folder == origin.folder]
            if len(meanings := inside or beside or meanings) == 1 and meanings[0] != origin:
                yield meanings[0]


def _meanings(phrase: Block, origin: Key, keys: list[Key]) -> Iterator[list[Key]]:
    """For each record that the phrase names, those that it may be."""
    text = phrase.text
    for link in phrase.links:
        target, _, anchor = unquote(link.value).partition("#")
        exact = refs.clean(posixpath.join(origin.folder, target)) if target else origin.path
        linked = [key for key in keys if key.path == exact] or [
            key for key in keys if name_of(key.path) == name_of(target.rstrip("/"))
        ]
        linked = [key for key in linked if key.section in ("", slug(anchor))]
        yield linked
        if linked or "://" in target:  # else the link is broken, and its words may still tell
            text = text[: link.start] + "_" * (link.end - link.start) + text[link.end :]
    for word in re.findall(r"\w+[.-][\w.-]*\w", text):
        if named := [key for key in keys if word in (key.name, posixpath.basename(key.path))]:
            yield named
            text = text.replace(word, "_")
    for numbers in _NUMBERS.findall(_DATE.sub("", text)):
        for number in re.findall(r"\d+", numbers):
            numbered = [key for key in keys if key.number and int(key.number) == int(number)]
            yield [key for key in numbered if key.number == number] or numbered
