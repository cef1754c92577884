"""Whether what a mention names can still be found. In doubt, it can."""

from __future__ import annotations

import re

from agent_journal.checks.parsed_files import FileReader
from agent_journal.git.snapshot import Snapshot
from agent_journal.model.refs import Target
from agent_journal.operations.importing.catalog import MAX_BYTES, Catalog, surroundings
from agent_journal.operations.importing.definitions import Definitions, parts_of, types_in, word_of
from agent_journal.operations.importing.documents import is_prose

_NO_CODE = re.compile(
    r"(?:^|/)(?:vendor|node_modules|third_party|\.journal)/|(?:^|/)(?:change|history|news)[^/.]*$"
    r"|\.(?:txt|pot?|log|lock|sum|map|svg|png|jpe?g|gif|ico|webp|pdf|woff2?|ttf|zip|gz|jar|mo)$",
    re.IGNORECASE,
)
_IN_COMMENT = re.compile(rb"^\s*(?:/?\*\s|/\*\*|--\s|;)|(?:^|\s)(?://|#\s)")


def may_hold_code(path: str) -> bool:
    """A name may live on in a template, a schema or a language that has no parser here."""
    return not is_prose(path) and not _NO_CODE.search(path)


def word_of_file(name: str) -> str:
    """What a catalog has to search for, to find where a file is named."""
    return max(re.split(r"\W", name, flags=re.ASCII), key=len)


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
            return self._definitions.has_candidate(self._snapshot, name) or self._uses(name, word)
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

    def uses_file(self, name: str) -> bool:
        """Whether code names it, as a script does that makes or fetches such a file."""
        return self._uses(name, word_of_file(name))

    def _uses(self, name: str, word: str) -> bool:
        """Whether it stands outside comments, spelled just so. `word` is one of its parts."""
        named = re.compile(rb"(?m)^(.*?)(?<![\w.-])%b(?![\w-]|\.\w)" % re.escape(name.encode()))
        paths = self._catalog.files_with(word, self._snapshot, may_hold_code)
        texts = (self._snapshot.read(path, MAX_BYTES) for path in paths)
        uses = (use for text in texts if name.encode() in text for use in named.findall(text))
        return not all(map(_IN_COMMENT.search, uses))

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
