"""Whether what a mention names can still be found. In doubt, it can."""

from __future__ import annotations

import re

from agent_journal.checks.parsed_files import FileReader
from agent_journal.git.snapshot import Snapshot
from agent_journal.model import refs
from agent_journal.model.refs import Target
from agent_journal.operations.importing.catalog import MAX_BYTES, Catalog, surroundings
from agent_journal.operations.importing.definitions import (
    Definitions,
    parts_of,
    types_in,
    word_of,
    words_of_symbol,
)
from agent_journal.operations.importing.documents import is_prose
from agent_journal.operations.importing.mentions import Mention
from agent_journal.operations.importing.resolving import is_bare_symbol

_NO_CODE = re.compile(
    r"(?:^|/)(?:vendor|node_modules|third_party|\.journal)/|(?:^|/)(?:change|history|news)[^/.]*$"
    r"|\.(?:txt|pot?|log|lock|sum|map|svg|png|jpe?g|gif|ico|webp|pdf|woff2?|ttf|zip|gz|jar|mo)$",
    re.IGNORECASE,
)
_GOES_ON = re.compile(rb"-|\.\w")
_IN_COMMENT = re.compile(rb"^\s*(?:/?\*\s|/\*\*|--\s|;)|(?:^|\s)(?://|#\s)")


def may_hold_code(path: str) -> bool:
    """A name may live on in a template, a schema or a language that has no parser here."""
    return not is_prose(path) and not _NO_CODE.search(path)


def words_of_path(mention: Mention) -> list[str]:
    """What a catalog has to search for, to find where code names a path that a text has typed."""
    if mention.form in ("link", "url") or is_bare_symbol(mention):
        return []
    return re.findall(r"\w+", _path_of(mention), flags=re.ASCII)


def _path_of(mention: Mention) -> str:
    return refs.readings(mention.name)[0].path.strip("/")


class Presence:
    """The catalog has searched each file of the snapshot that may hold code."""

    def __init__(self, snapshot: Snapshot, reader: FileReader, catalog: Catalog) -> None:
        self._snapshot = snapshot
        self._catalog = catalog
        self._definitions = Definitions(reader, catalog)

    def has_symbol(self, name: str) -> bool:
        """By the text alone. A bare name counts wherever code uses it."""
        word = word_of(name)
        if len(parts_of(name)) > 1:
            is_defined = self._definitions.has_candidate(self._snapshot, name)
            return is_defined or self._uses(name, words_of_symbol(name))
        return any(
            not _IN_COMMENT.search(before)
            for path in self._catalog.files_with(word, self._snapshot)
            for before, _ in surroundings(self._snapshot.read(path, MAX_BYTES), word)
        )

    def is_used_in(self, target: Target) -> bool:
        """Whether a file still has a symbol's name outside comments. The catalog is not asked."""
        content = self._snapshot.read(target.path, MAX_BYTES)
        uses = surroundings(content, word_of(target.name))
        return len(parts_of(target.name)) == 1 and not all(_IN_COMMENT.search(b) for b, _ in uses)

    def uses_path(self, mention: Mention) -> bool:
        """Whether code names it, as a script does that makes it. A plain word tells nothing."""
        words = words_of_path(mention)
        return len(words) > 1 and self._uses(_path_of(mention), words)

    def _uses(self, name: str, words: list[str]) -> bool:
        """Whether it stands outside comments, spelled just so. The catalog has its `words`."""
        holders = set.intersection(*map(self._catalog.paths_with, words))
        paths = self._catalog.files_with(words[-1], self._snapshot, holders.__contains__)
        texts = (self._snapshot.read(path, MAX_BYTES) for path in paths)
        return any(
            not (
                _IN_COMMENT.search(before) or before.endswith((b".", b"-")) or _GOES_ON.match(after)
            )
            for text in texts
            for before, after in surroundings(text, name)
        )

    def may_reach(self, name: str, old: Target) -> bool:
        """Whether `Owner.member`, once defined at `old`, may now be inherited or exported."""
        *owners, word = [*parts_of(name)[:-1], word_of(name)]
        if not owners or not self.has_symbol(word):
            return False
        snapshot = self._snapshot
        if "." not in old.name:  # the owner is a module, which may export what another defines
            paths = self._catalog.files_with(word, snapshot)
            return any(owners[-1].lower() in re.findall(r"\w+", path.lower()) for path in paths)
        # Without parsing: whether the owner's file names a type of a file that defines the member.
        homes = self._definitions.candidates(snapshot, owners[-1])
        if not homes:
            return False
        texts = (snapshot.read(path, MAX_BYTES) for path in homes)
        named = {name for text in texts for name in re.findall(rb"\b[A-Z_]\w*", text)}
        named.discard(owners[-1].encode())
        others = self._definitions.candidates(snapshot, word)
        return any(named & types_in(snapshot.read(path, MAX_BYTES)) for path in others)
