"""Which entry a record is, and which records supersede it. Ids are the same in every clone."""

from __future__ import annotations

import hashlib
import posixpath
import re
import unicodedata
from collections.abc import Iterable, Iterator
from urllib.parse import unquote

from agent_journal.adopt.documents.model import Block
from agent_journal.adopt.record import Key, name_of, slug
from agent_journal.adopt.status import Status
from agent_journal.git.snapshot import Snapshot
from agent_journal.masking import find_secrets
from agent_journal.model import ids, refs
from agent_journal.model.records import Record
from agent_journal.session.view import View

ACCEPTED = "-accepted"  # ends the id of the entry that follows an imported proposal

_LONGEST = 150  # bytes; leaves room for what the ids of acts add


def ids_for(key: Key) -> tuple[str, str]:
    """The usual id, and the one to use if another record has that."""
    name = _stem(key.path).lower()[:20] + f"-{key.section}" if key.section else _stem(key.path)
    name = name.encode()[:_LONGEST].decode(errors="ignore").strip(".-")
    mark = hashlib.sha256(unicodedata.normalize("NFC", str(key)).encode()).hexdigest()[:6]
    if ids.invalid_reason(name) or any(find_secrets(name)):
        name = f"adr-{mark}"
    return name, f"{name}-{mark}"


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
        rest = entry.id[len(_stem(first.ref)[:20]) + 1 :]
        plain = rest.removesuffix(ACCEPTED)
        guesses = [Key(first.ref, section) for section in ("", plain[:-7], plain, rest)]
        guesses += [key for key in self._unnamed if key.path == first.ref]
        fitting = [key for key in guesses if _is_named_after(entry, key)]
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


def _is_named_after(entry: Record, key: Key) -> bool:
    names = {ids.fold(name + end) for name in ids_for(key) for end in ("", ACCEPTED)}
    return ids.fold(entry.id) in names


def _stem(path: str) -> str:
    return re.sub(r"[^\w.-]+", "-", unicodedata.normalize("NFC", name_of(path))).lstrip(".-")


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
