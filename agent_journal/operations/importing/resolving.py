"""What a mention means in one commit. Where it may mean two things, it means none."""

from __future__ import annotations

import posixpath
import re
from itertools import islice

from agent_journal.checks.parsed_files import FileReader
from agent_journal.git.snapshot import Snapshot
from agent_journal.model import refs
from agent_journal.model.refs import Target
from agent_journal.model.wording import listing
from agent_journal.operations.importing.catalog import Catalog
from agent_journal.operations.importing.closeness import CALLABLES, TYPES
from agent_journal.operations.importing.definitions import (
    Definition,
    Definitions,
    is_aside,
    is_source,
    parts_of,
)
from agent_journal.operations.importing.mentions import SYMBOL, Mention, is_compound, is_file_name

_ACCESSOR = re.compile(r"\w*_\w*|(?i:get|set|is|has|to)[A-Z][a-z]*")  # as columns and APIs have
_SETTINGS = re.compile(r"(?:config|configuration|index|data)\.\w+")


class Unclear(Exception):
    """Something has that name, but the mention cannot be trusted to mean it."""


def is_bare_symbol(mention: Mention) -> bool:
    return (
        mention.form in ("code", "prose")
        and SYMBOL.fullmatch(mention.name) is not None
        and (mention.called or not is_file_name(refs.readings(mention.name)[0].path))
    )


class Resolver:
    """Methods raise Unclear, and Unavailable where the clone lacks what they need."""

    def __init__(self, snapshot: Snapshot, reader: FileReader, catalog: Catalog) -> None:
        self.snapshot = snapshot
        self._reader = reader
        self._catalog = catalog
        self._definitions = Definitions(reader, catalog)

    def path(self, mention: Mention, folders: list[str], words: set[str]) -> Target | None:
        """The file or folder, with the rest as written. `folders` are where the record has lain."""
        if mention.called:
            return None
        written = refs.readings(mention.name)[0]
        typed = mention.name[: len(mention.name) - len(written.tail)]
        path = written.path.lstrip("/")
        beside = [refs.clean(posixpath.join(folder, path)) for folder in folders]
        if mention.form == "url":
            places = [path]
        elif typed.startswith("/"):
            # `/users` is more likely a route than a folder.
            places = [path] if mention.form == "link" or re.search(r"[./]", typed[1:]) else []
        elif mention.form == "link" or typed.startswith("../"):
            places = [*beside, path]
        elif "/" in typed.replace("\\", "/"):
            places = anchored(path, folders)
            if "/" in path and not self._first(places):
                places = self._ending(path, "file", "folder")
        elif is_compound(path) or is_file_name(path):
            near = [p for p in anchored(path, folders) if self.snapshot.locate(p).kind == "file"]
            places = near or self._ending(path, "file")
            if places and not near and _SETTINGS.fullmatch(path) and not is_source(path):
                folder = re.findall(r"\w+", posixpath.dirname(places[0]).lower())
                if not words.issuperset(folder) or places[0].startswith("."):
                    raise Unclear(f"too common a name to be sure that it means {places[0]}")
        else:
            places = []
        found = self._first(places)
        return Target(found, written.tail) if found else None

    def inside(self, target: Target) -> str | None:
        """The full name of the symbol that a target's name or line means."""
        if self.snapshot.locate(target.path).kind != "file":
            return None
        file = self._reader.file(self.snapshot, target.path)
        if target.line is not None:
            return file.at_line(target.line)
        if not file.has_syntax:
            return target.name if file.line_of(target.name) else None
        names = file.resolve(target.name)
        if len(names) > 1:
            raise Unclear(f"ambiguous: it may be {listing(names, 3)}")
        return names[0] if names else None

    def symbol(self, mention: Mention, words: set[str]) -> Target | None:
        """A symbol without its file. `words` are all that the record uses, in lower case."""
        found = list(islice(self._definitions.find(self.snapshot, mention.name), 2))
        if len(found) > 1:
            places = " or ".join(refs.join(each.path, each.name) for each in found)
            raise Unclear(f"ambiguous: it may be {places}")
        if not found:
            return None
        if not _convincing(mention, found[0], words):
            place = refs.join(found[0].path, found[0].name)
            raise Unclear(f"too common a name to be sure that it means {place}")
        return Target(found[0].path, f":{found[0].name}")

    def has_namesake(self, mention: Mention, path: str) -> bool:
        """Whether a mention that gives only a file's name fits some file here."""
        if mention.form not in ("code", "prose") or mention.name != posixpath.basename(path):
            return False
        named = self._catalog.ending_in(mention.name)
        return any(self.snapshot.locate(other).kind == "file" for other in named)

    def _first(self, places: list[str]) -> str | None:
        located = map(self.snapshot.locate, places)
        return next((p.path for p in located if p.kind in ("file", "folder") and p.path), None)

    def _ending(self, path: str, *kinds: str) -> list[str]:
        found = [p for p in self._catalog.ending_in(path) if self.snapshot.locate(p).kind in kinds]
        if len(found) > 1:
            raise Unclear(f"ambiguous: it may be {listing(found, 3)}")
        # A fixture called `config.toml` is not the one that users write; `test_a.py` is itself.
        if found and is_aside(found[0]) and not is_aside(path) and not is_source(path):
            raise Unclear(f"only a test, an example or a vendored copy has that name: {found[0]}")
        return found


def anchored(path: str, folders: list[str]) -> list[str]:
    """What a path means from each folder around the text, the nearest first, and from the root."""
    around = [outer for folder in folders for outer in refs.folders_of(f"{folder}/")[::-1]]
    return list(dict.fromkeys(refs.clean(posixpath.join(f, path)) for f in [*around, ""]))


def _convincing(mention: Mention, found: Definition, words: set[str]) -> bool:
    """Being the only definition is not enough: the text may mean a column, a flag or a word."""
    if len(parts_of(mention.name)) > 1:
        return True
    owner = found.name.rpartition(".")[0].rpartition(".")[2]
    owner_is_named = owner.lower() in words
    if not is_compound(mention.name):
        if mention.called:
            return found.kind in CALLABLES + TYPES and (not owner or owner_is_named)
        # Among the options, such a word is as likely to be made up for an example.
        return found.kind in TYPES and (not owner or owner_is_named) and not mention.considered
    is_of_a_script = mention.name[0].islower() or found.path.endswith(".sh")
    if not owner and found.kind not in CALLABLES + TYPES and is_of_a_script:
        # A script's `sessionId` is not the one that everyone talks about.
        module = posixpath.splitext(posixpath.basename(found.path))[0]
        return mention.called or words.issuperset(re.findall(r"[^\W_]+", module.lower()))
    if not owner or found.kind in TYPES or mention.name.isupper():
        return True
    if found.kind in CALLABLES:
        return mention.called or owner_is_named or not _ACCESSOR.fullmatch(mention.name)
    return owner_is_named
