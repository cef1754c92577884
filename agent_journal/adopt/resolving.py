"""What a mention means in one commit. Where it may mean two things, it means none."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Iterable
from functools import cache, cached_property
from itertools import islice

from agent_journal.adopt import code_index
from agent_journal.adopt.code_index import CALLABLES, TYPES, CodeIndex, Definition, is_aside
from agent_journal.adopt.mentions import Mention, is_compound, is_file_name
from agent_journal.citations.parsed_files import FileReader
from agent_journal.git.repository import Repository
from agent_journal.git.snapshot import Snapshot
from agent_journal.model import refs
from agent_journal.model.refs import Target
from agent_journal.model.wording import listing
from agent_journal.remote.forge import parse_remote

_MAX_LIKELY, _MAX_PARSED = 2, 12  # files that declare a name with a keyword, and without one


class Unclear(Exception):
    """Something has that name, but the mention cannot be trusted to mean it."""


def places_of(mention: Mention, folders: list[str]) -> list[str]:
    """Where a path leads as it is written, the likeliest first. `folders` have held the text."""
    if mention.form in ("flag", "variable"):
        return []
    path = mention.target.path
    beside = [refs.clean(posixpath.join(folder, path)) for folder in folders]
    if mention.form == "url":
        return [path]
    if mention.name.startswith("/"):  # `/users` is more likely a route than a folder
        return [path] if mention.form == "link" or re.search("[./]", mention.name[1:]) else []
    if mention.form == "link" or mention.name.startswith("../"):
        return beside if mention.name.startswith("../") else [*beside, path]
    is_path = re.search(r"[/\\]", mention.name) or is_compound(path) or is_file_name(path)
    return code_index.anchored(path, folders) if is_path and not mention.called else []


def may_be_partial(mention: Mention) -> bool:
    """Whether it may give only the end of a path, as `net/client.py` may."""
    return mention.form in ("code", "prose", "tree") and not mention.name.startswith(("/", "../"))


class Resolver:
    """Methods raise Unclear, and Unavailable where the clone lacks what they need."""

    def __init__(self, reader: FileReader, index: CodeIndex) -> None:
        self._reader = reader
        self._index = index
        self._looks = cache(self._look)

    def path(self, snapshot: Snapshot, mention: Mention, folders: list[str]) -> Target | None:
        places, path = places_of(mention, folders), mention.target.path
        is_name = mention.form in ("code", "prose") and not re.search(r"[/\\]", mention.name)
        kinds = ("file",) if is_name else ("file", "folder")
        found = [each.path for each in map(snapshot.locate, places) if each.kind in kinds][:1]
        if places and not found and may_be_partial(mention) and (is_name or "/" in path):
            found = [p for p in self._index.ending_in(path) if snapshot.locate(p).kind in kinds]
            if len(found) > 1:
                raise Unclear(f"ambiguous: it may be {listing(found, 3)}")
            # Some `config.toml` in a folder is not the one that users write.
            is_plain = is_name and not is_compound(posixpath.splitext(path)[0])
            if found and not code_index.is_source(path) and (is_plain or is_aside(found[0])):
                raise Unclear(f"too common a name to be sure that it means {found[0]}")
        return Target(found[0], mention.target.tail) if found and found[0] else None

    def symbol(self, snapshot: Snapshot, mention: Mention, text_words: set[str]) -> Target | None:
        """A symbol without its file. `text_words` are all that the record uses, in lower case."""
        files = (self._reader.file(snapshot, p) for p in self._candidates(snapshot, mention.name))
        every = (each for file in files for each in code_index.definitions_in(file, mention.name))
        found = list(islice(every, 2))
        places = " or ".join(refs.join(each.path, each.name) for each in found)
        if len(found) > 1:
            raise Unclear(f"ambiguous: it may be {places}")
        if found and not _is_meant(mention, found[0], text_words):
            raise Unclear(f"too common a name to be sure that it means {places}")
        return Target(found[0].path, f":{found[0].name}") if found else None

    def inside(self, snapshot: Snapshot, target: Target) -> str | None:
        """The full name of the symbol that a target's name or line means."""
        if snapshot.locate(target.path).kind != "file":
            return None
        file = self._reader.file(snapshot, target.path)
        if target.line is not None:
            return file.at_line(target.line)
        if not file.has_syntax:
            return target.name if file.line_of(target.name) else None
        names = file.resolve(target.name)
        if len(names) > 1:
            raise Unclear(f"ambiguous: it may be {listing(names, 3)}")
        return names[0] if names else None

    def _candidates(self, snapshot: Snapshot, symbol: str) -> list[str]:
        """The files whose text looks as if it defined the symbol. One with a keyword settles it."""
        *owner, word = code_index.parts_of(symbol)
        paths = sorted(filter(code_index.may_define, self._index.files_with(word, snapshot)))
        if owner:
            named = self._index.files_with(owner[0], snapshot)
            paths = [path for path in paths if path in named or owner[0].lower() in path.lower()]
        blobs = {path: snapshot.oid(path) for path in paths}
        likely = [path for path in paths if self._looks(path, blobs[path], symbol, True)]
        found = likely or [path for path in paths if self._looks(path, blobs[path], symbol, False)]
        if len(found) > (_MAX_LIKELY if likely and not owner else _MAX_PARSED):
            raise Unclear(f"ambiguous: it may be in {listing(found, 3)}")
        return found

    def _look(self, path: str, blob: str, symbol: str, by_keyword: bool) -> bool:
        parts, content = code_index.parts_of(symbol), self._index.content(path, blob)
        is_likely = not by_keyword or any(code_index.follows_keyword(content, p) for p in parts)
        return is_likely and code_index.may_declare(content, parts[-1])


def _is_meant(mention: Mention, found: Definition, text_words: set[str]) -> bool:
    """Being the only definition is not enough: the text may mean a column, a flag or a word."""
    if len(code_index.parts_of(mention.name)) > 1 or mention.name.isupper():
        return True
    owner = "".join(code_index.parts_of(found.name)[:-1])
    is_near = not owner or owner.lower() in text_words
    if found.kind in TYPES:
        return is_near or is_compound(mention.name)
    if found.kind in CALLABLES:
        return is_near + mention.called + is_compound(mention.name) >= 2
    module = posixpath.splitext(posixpath.basename(found.path))[0]
    is_public = not owner and mention.name[0].isupper()
    return is_compound(mention.name) and (is_public or (owner or module).lower() in text_words)


class Hosting:
    """Whether the URL of a file on a forge leads to this project."""

    def __init__(self, repo: Repository, mentions: Iterable[Mention]) -> None:
        self._linked = set(map(_project, mentions))
        self._repo = repo
        self._resolve = cache(repo.resolve)

    def is_ours(self, url: Mention) -> bool:
        # With no remote to go by, a folder has to tell: every project has a README.md.
        is_named = _project(url) in self._projects if self._projects else "/" in url.name
        return is_named or not url.project or self.permalink(url) is not None

    def permalink(self, url: Mention) -> str | None:
        """The commit that the URL is fixed to."""
        is_id = re.fullmatch(r"[0-9a-f]{7,64}", url.revision)
        return self._resolve(url.revision) if is_id else None

    def follows_head(self, url: Mention) -> bool:
        """Whether it shows today's code, and not that of a commit, a tag or another branch."""
        return url.revision in self._main_lines and self.is_ours(url)

    @cached_property
    def _main_lines(self) -> set[str]:
        current = self._repo.ask("symbolic-ref", "--short", "--quiet", "HEAD") or "HEAD"
        return {"HEAD", "main", "master", "trunk", "develop", current}

    @cached_property
    def _projects(self) -> set[str]:
        """The names under which this repository is hosted. A fork, and a clone, keep the name."""
        hosted = filter(None, map(parse_remote, self._repo.remote_urls()))
        folder = {os.path.basename(self._repo.root or "").lower()} & self._linked - {""}
        return {posixpath.basename(remote.path).lower() for remote in hosted} or folder


def _project(url: Mention) -> str:
    return url.project.rpartition("/")[2].lower()
