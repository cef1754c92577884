"""What one file has of the things that a rule looks for, in one version of the repository."""

from __future__ import annotations

import contextlib
import re
import zlib
from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from agent_journal.citations.parsed_files import MAX_SEARCHED, LfsPointer
from agent_journal.git.objects import FILE, FOLDER, SYMLINK, Node, Unavailable
from agent_journal.git.snapshot import Snapshot
from agent_journal.model import globs, refs
from agent_journal.model.globs import Scope
from agent_journal.model.sentences import FileRule
from agent_journal.model.wording import Progress, with_progress

# One version of the repository, as the rules of one run read it.

_MAX_HELD_BYTES = 48 * 2**20
_LFS_POINTER = b"version https://git-lfs.github.com/spec/"
_ENCRYPTED = b"\0GITCRYPT"  # for a bare repository, in which git knows no attributes
# How the digest and the files of the site start, also those of earlier releases.
_DIGEST = re.compile(rb"# Project journal\s+(?:.*\s+)?Made by `git journal digest`")
_SITE_MARK, SITE_LIST = b"Written by git journal site", ".journal-site"

PlainText = Callable[[str], bytes | None]  # a filtered file's text, if the working files have it


class RuleTree:
    """Lists only the top folders that are asked for, and reads a file once for all rules."""

    def __init__(self, snapshot: Snapshot, plain_text: PlainText) -> None:
        self.snapshot = snapshot
        self._plain_text = plain_text
        self._filters: dict[str, str] = {}
        self.has_gaps = False  # something could not be read, which a later run may be able to
        self._listings: dict[str, dict[str, Node]] = {}
        self._sorted: dict[int, list[str]] = {}  # the paths of each listing, by its id
        self._matching: dict[str, dict[str, Node]] = {}
        self._folders: dict[str, set[str]] = {}
        self._contents: dict[str, bytes] = {}
        self._held_bytes = 0

    def in_scope(self, scope: Scope) -> dict[str, Node]:
        found: dict[str, Node] = {}
        for glob in scope.inside or ("",):
            found |= self.matching(glob)
        if scope.excepted or scope.ignoring:
            found = {path: node for path, node in found.items() if not scope.leaves_out(path)}
        return dict(sorted(found.items()))

    def among(self, scope: Scope, paths: Iterable[str]) -> dict[str, Node]:
        """As `in_scope`, for a few paths, without listing anything."""
        nodes = {path: self._node(path) for path in sorted(paths) if scope.covers(path)}
        return {path: node for path, node in nodes.items() if node and node.kind != FOLDER}

    def matching(self, glob: str) -> dict[str, Node]:
        if glob not in self._matching:
            # git may spell a name with accents in another way than the glob does.
            start = globs.start_of(glob) if glob.isascii() else ""
            top = globs.root_of(glob).partition("/")[0]
            listing, matches = self._listing(top if top.isascii() else ""), globs.matcher(glob)
            if (paths := self._sorted.get(id(listing))) is None:
                paths = self._sorted[id(listing)] = sorted(listing)
            near = paths[bisect_left(paths, start) : bisect_left(paths, f"{start}\U0010ffff")]
            self._matching[glob] = {p: listing[p] for p in near if matches(refs.composed(p))}
        return self._matching[glob]

    def oid(self, path: str, node: Node) -> str:
        return node.oid or self.snapshot.oid(path)

    def filtered(self, paths: Iterable[str]) -> dict[str, str]:
        """Those that git stores through a filter, such as git-crypt's, with its name.

        Nothing of such a file may be quoted or cached. LFS is told by its pointers instead.
        """
        paths = list(paths)
        if new := [path for path in paths if path not in self._filters]:
            self._filters |= dict.fromkeys(new, "") | self.snapshot.repo.attributes.filters(new)
        return {path: name for path in paths if (name := self._filters[path]) not in ("", "lfs")}

    def content(self, path: str, node: Node) -> bytes:
        """A file's text, and never what a filter made of it. Raises Unavailable."""
        if path in self._contents:
            return self._contents[path]
        try:
            if node.oid:
                content = self.snapshot.repo.objects.blob(node.oid, MAX_SEARCHED)
            else:
                content = self.snapshot.read(path, MAX_SEARCHED)
        except Unavailable:
            self.has_gaps = True
            raise
        if content.startswith(_LFS_POINTER):
            raise LfsPointer("its content lies in Git LFS")
        # A notebook's filter only strips the outputs.
        is_notebook = path.endswith(".ipynb") and b'"cells"' in content
        if (driver := self.filtered([path]).get(path)) or content.startswith(_ENCRYPTED):
            self.has_gaps = True
            plain = content if is_notebook else self._plain_text(path)
            if plain is None or plain.startswith(_ENCRYPTED):
                raise Unavailable(f"git stores it through the filter {driver or 'git-crypt'}")
            content = plain
        if self._held_bytes < _MAX_HELD_BYTES:
            self._contents[path] = content
            self._held_bytes += len(content)
        return content

    def is_own_output(self, path: str) -> bool:
        """Whether it is the digest or a part of the site, which quote the rules and the code."""
        if path.lower().endswith((".md", ".markdown", ".mdx", ".mdc", ".txt")):
            return _DIGEST.search((self.read(path) or b"")[:1000]) is not None
        if not path.endswith((".html", ".js", ".css", ".svg", ".nojekyll", SITE_LIST)):
            return False
        lists = (f"{folder}/{SITE_LIST}".lstrip("/") for folder in ("", *refs.folders_of(path)))
        return any(map(self.is_file, lists)) and _SITE_MARK in (self.read(path) or b"")[:256]

    # What the resolver of imports asks.

    def is_file(self, path: str) -> bool:
        node = self._node(path)
        return node is not None and node.kind != FOLDER

    def is_folder(self, path: str) -> bool:
        top = self._listed_top(path)
        if top is None:
            node = self._node(path)
            return not path or (node is not None and node.kind == FOLDER)
        if top not in self._folders:
            parents = {file.rpartition("/")[0] + "/" for file in self._listings[top]}
            self._folders[top] = {f for parent in parents for f in refs.folders_of(parent)}
        return not path or path in self._folders[top]

    def read(self, path: str) -> bytes | None:
        node = self._node(path)
        with contextlib.suppress(Unavailable):
            return self.content(path, node) if node and node.kind == FILE else None
        return None

    def paths(self) -> Iterable[str]:
        return self._listing("").keys()

    def _node(self, path: str) -> Node | None:
        top = self._listed_top(path)
        if top is not None:
            return self._listings[top].get(path)
        folder = path.rpartition("/")[0]
        in_real_folder = self.snapshot.locate(folder) == ("folder", folder)
        return self.snapshot.node(path) if in_real_folder else None

    def _listed_top(self, path: str) -> str | None:
        return next((top for top in ("", path.partition("/")[0]) if top in self._listings), None)

    def _listing(self, top: str) -> dict[str, Node]:
        listed = self._listed_top(top)
        if listed is None:
            self._listings[listed := top] = self.snapshot.tracked(top)
        return self._listings[listed]


# What one file has of the things that a rule looks for.


class Hit(NamedTuple):
    line: int
    text: str
    wanted: str  # which of the rule's names or globs it is
    fingerprint: str = ""  # as a `Violation` has these two; without one, the text is hashed
    format_2_key: str = ""
    chain: Callable[[], list[str]] | None = None


class FileResult(NamedTuple):
    hits: list[Hit]
    doubt: str = ""  # why there may be more


def version_name(path: str, oid: str) -> str:
    """Short, since a scope may have many files. The path decides what a comment is."""
    return f"{oid[:16]}{zlib.crc32(ascii(path).encode()):x}"


class Search(ABC):
    """Looks for the subject of one rule."""

    def __init__(self, rule: FileRule, tree: RuleTree) -> None:
        self.rule = rule
        self.tree = tree

    @staticmethod
    @abstractmethod
    def may_apply(path: str) -> bool:
        """Whether a file of this name can be one that the rule looks at."""

    @abstractmethod
    def in_file(self, path: str, node: Node) -> FileResult | None:
        """None if the file turns out not to be one. Raises Unavailable."""

    def run(
        self, files: dict[str, Node], progress: Progress, *, whole_scope: bool
    ) -> dict[str, FileResult]:
        """The result for each of the files that the rule looks at."""
        return dict(self._results(self.applicable(files), progress))

    def applicable(self, files: dict[str, Node]) -> dict[str, Node]:
        return {p: node for p, node in files.items() if node.kind == FILE and self.may_apply(p)}

    def _behind_links(
        self, files: dict[str, Node], progress: Progress
    ) -> Iterator[tuple[str, FileResult]]:
        """A doubt for each link to code that lies out of scope, and may break a ban."""
        for path in (path for path, node in files.items() if node.kind == SYMLINK):
            kind, real = self.tree.snapshot.locate(path)
            if kind in ("file", "folder") and self.rule.quantifier == "no":
                behind = self.tree.matching(real).items()
                outside = {p: node for p, node in behind if not self.rule.scope.covers(p)}
                for target, result in self._results(self.applicable(outside), progress):
                    if any(result):
                        yield path, FileResult([], f"it links to {target}, which may break it")

    def _results(
        self, files: dict[str, Node], progress: Progress
    ) -> Iterator[tuple[str, FileResult]]:
        rule = self.rule
        if rule.subject != "path":
            self.tree.filtered(files)  # One question for all of them is far quicker.
        for path, node in with_progress(files.items(), "checking a rule", progress):
            try:
                result = self.in_file(path, node)
            except Unavailable as error:
                result = FileResult([], str(error))
            if result is None:
                continue
            is_asked_for = rule.subject == "path" and rule.quantifier == "some"
            counts = (any(result) or rule.quantifier == "every") and not is_asked_for
            if not (counts and self.tree.is_own_output(path)):
                yield path, result


class PathSearch(Search):
    @staticmethod
    def may_apply(path: str) -> bool:
        return True

    def applicable(self, files: dict[str, Node]) -> dict[str, Node]:
        return files

    def in_file(self, path: str, node: Node) -> FileResult:
        # The text is the glob, so that an accepted file stays accepted under a new name.
        matched = [glob for glob in self.rule.wanted if globs.matches(glob, path)]
        shown = matched[:1] if self.rule.quantifier == "no" else matched
        return FileResult([Hit(1, f"matches {glob}", glob) for glob in shown])
