"""One version of the repository as rules read it, and the base of each search through its files."""

from __future__ import annotations

import contextlib
import os
import posixpath
import re
import zlib
from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from typing import Generic, NamedTuple, TypeVar, cast

from agent_journal import code
from agent_journal.citations.parsed_files import MAX_SEARCHED, LfsPointer
from agent_journal.git.objects import FILE, FOLDER, SYMLINK, Node, Unavailable, blob_id
from agent_journal.git.snapshot import Snapshot
from agent_journal.model import globs, refs
from agent_journal.model.globs import Scope
from agent_journal.model.sentences import FileRule
from agent_journal.model.wording import Progress, no_progress, with_progress
from agent_journal.store.cache import Cache

_MAX_HELD_BYTES = 48 * 2**20
_MAX_LINKS = 40  # that are followed in one path
_FEW_FILES = 20  # git is asked about so many one by one
_LFS_POINTER = b"version https://git-lfs.github.com/spec/"
_ENCRYPTED = b"\0GITCRYPT"  # for a bare repository, in which git knows no attributes
# How the digest and the files of the site start, also those of earlier releases.
_DIGEST = rb"# Project journal\s+(?:.*\s+)?Made by `git journal digest`"
_SITE_MARK, _SITE_LIST = b"Written by git journal site", ".journal-site"

Nodes = dict[str, Node]  # files, by their paths
_Value = TypeVar("_Value")


class _Listing:
    """All files under one top folder, or under the root."""

    def __init__(self, nodes: Nodes) -> None:
        self.nodes = nodes
        self.paths = sorted(nodes)

    @cached_property
    def folders(self) -> set[str]:
        parents = {path.rpartition("/")[0] + "/" for path in self.paths}
        return {folder for parent in parents for folder in refs.folders_of(parent)}

    @cached_property
    def has_links(self) -> bool:
        return any(node.kind == SYMLINK for node in self.nodes.values())


class RuleTree:
    """Lists only the top folders that are asked for, and reads a file once for all rules."""

    def __init__(
        self,
        snapshot: Snapshot,
        cache: Cache,
        progress: Progress = no_progress,
        plain_text: Callable[[str], bytes | None] = lambda path: None,
    ) -> None:
        """`plain_text` gives the text of a filtered file, if the working files have it."""
        self.snapshot, self.cache, self.progress = snapshot, cache, progress
        self.has_gaps = False  # something could not be read, which a later run may be able to
        # The files whose content bears on what other files import. Whatever reads one adds it.
        self.consulted: set[str] = set()
        self._plain_text = plain_text
        self._filters: dict[str, str] = {}
        self._listings: dict[str, _Listing] = {}
        self._matching: dict[str, Nodes] = {}
        self._contents: dict[str, bytes] = {}
        self._held_bytes = 0
        self._shared: dict[object, object] = {}

    def __reduce__(self) -> tuple[object, ...]:
        """A spawned worker only reads files into the cache, and none that is filtered."""
        return RuleTree, (self.snapshot, self.cache)

    def shared(self, make: Callable[[RuleTree], _Value]) -> _Value:
        """What `make` gives for this tree. All rules share it, and with it what was read."""
        if make not in self._shared:
            self._shared[make] = make(self)
        return cast("_Value", self._shared[make])

    # Which files there are. A symlink is a file here, and is not followed.

    def in_scope(self, scope: Scope) -> Nodes:
        found: Nodes = {}
        for glob in scope.inside or ("",):
            found |= self.matching(glob)
        if scope.excepted or scope.ignoring:
            found = {path: node for path, node in found.items() if not scope.leaves_out(path)}
        return dict(sorted(found.items()))

    def among(self, scope: Scope, paths: Iterable[str]) -> Nodes:
        """As `in_scope`, for a few paths, without listing anything."""
        nodes = {path: self._node(path) for path in sorted(paths) if scope.covers(path)}
        return {path: node for path, node in nodes.items() if node and node.kind != FOLDER}

    def matching(self, glob: str) -> Nodes:
        if glob not in self._matching:
            # git may spell a name with accents in another way than the glob does.
            start = globs.start_of(glob) if glob.isascii() else ""
            top = globs.root_of(glob).partition("/")[0]
            listing, matches = self._listing(top if top.isascii() else ""), globs.matcher(glob)
            paths = listing.paths
            near = paths[bisect_left(paths, start) : bisect_left(paths, f"{start}\U0010ffff")]
            self._matching[glob] = {p: listing.nodes[p] for p in near if matches(refs.composed(p))}
        return self._matching[glob]

    @property
    def is_listed(self) -> bool:
        return "" in self._listings

    def list_if_worthwhile(self, searched: int) -> None:
        """Lists all files, unless they are far more than the number that are to be `searched`."""
        if not self.is_listed and searched > max(100, (self.cache.get("file count") or 0) / 20):
            self.cache.put("file count", len(self._listing("").paths))

    def digest(self, consulted: Iterable[str]) -> str:
        """A hash of which files there are, where the links lead, and what some files hold."""
        nodes = self.matching("")
        special = [path for path, node in nodes.items() if node.kind == SYMLINK]
        ids = [self.oid(path, nodes[path]) for path in (*special, *consulted) if path in nodes]
        return blob_id(ascii(("\0".join(nodes), special, ids)).encode())

    def _node(self, path: str) -> Node | None:
        if listing := self._listed(path):
            return Node(FOLDER) if path in listing.folders else listing.nodes.get(path)
        folder = path.rpartition("/")[0]
        in_real_folder = self.snapshot.locate(folder) == ("folder", folder)
        return self.snapshot.node(path) if in_real_folder else None

    def _listed(self, path: str) -> _Listing | None:
        return self._listings.get("") or self._listings.get(path.partition("/")[0])

    def _listing(self, top: str) -> _Listing:
        if (listing := self._listed(top)) is None:
            listing = self._listings[top] = _Listing(self.snapshot.files(top))
        return listing

    # What a file holds.

    def oid(self, path: str, node: Node) -> str:
        return node.oid or self.snapshot.oid(path)

    def filter_of(self, path: str) -> str:
        """The name of the filter, such as git-crypt's, through which git stores a file, if any.

        Nothing of such a file may be quoted or cached. LFS is told by its pointers instead.
        """
        if path not in self._filters:
            self._filters[path] = self.snapshot.repo.attributes.of(path).filter
        return "" if self._filters[path] == "lfs" else self._filters[path]

    def expect(self, paths: Iterable[str]) -> None:
        """A hint that `filter_of` will be asked of these. One question for all is far quicker."""
        new = [path for path in paths if path not in self._filters]
        if len(new) > _FEW_FILES:
            listing = self._listed(new[0])
            if listing and len(new) * 10 > len(listing.paths):  # Other rules will ask for the rest.
                new = [*{*new, *listing.paths}]
            self._filters |= dict.fromkeys(new, "") | self.snapshot.repo.attributes.filters(new)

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
        if (driver := self.filter_of(path)) or content.startswith(_ENCRYPTED):
            self.has_gaps = True
            # A notebook's filter only strips the outputs.
            is_notebook = path.endswith(".ipynb") and b'"cells"' in content
            plain = content if is_notebook else self._plain_text(path)
            if plain is None or plain.startswith(_ENCRYPTED):
                raise Unavailable(f"git stores it through the filter {driver or 'git-crypt'}")
            content = plain
        if self._held_bytes < _MAX_HELD_BYTES:
            self._contents[path] = content
            self._held_bytes += len(content)
        return content

    def key_of(self, what: str, path: str, node: Node) -> str:
        """The key in the cache for something that follows from a file's content."""
        return f"{what}:{code.stamp(path)}:{self.oid(path, node)}"

    def remember(self, what: str, path: str, node: Node, value: _Value) -> _Value:
        if not self.filter_of(path):
            self.cache.put(self.key_of(what, path, node), value)
        return value

    def is_own_output(self, path: str) -> bool:
        """Whether it is the digest or a part of the site, which quote the rules and the code."""
        if path.lower().endswith((".md", ".markdown", ".mdx", ".mdc", ".txt")):
            return re.search(_DIGEST, (self.read(path) or b"")[:1000]) is not None
        if not path.endswith((".html", ".js", ".css", ".svg", ".nojekyll", _SITE_LIST)):
            return False
        lists = (f"{folder}/{_SITE_LIST}".lstrip("/") for folder in ("", *refs.folders_of(path)))
        return any(map(self.is_file, lists)) and _SITE_MARK in (self.read(path) or b"")[:256]

    # What the resolver of imports asks. As a compiler would, these follow symlinks.

    def is_file(self, path: str) -> bool:
        node = self._node(self.real_path(path)) or self._node(path)
        return node is not None and node.kind != FOLDER

    def is_folder(self, path: str) -> bool:
        node = self._node(real) if (real := self.real_path(path)) else Node(FOLDER)
        return node is not None and node.kind == FOLDER

    def read(self, path: str) -> bytes | None:
        with contextlib.suppress(Unavailable):
            node = self._node(path := self.real_path(path))
            self.consulted.add(path)
            return self.content(path, node) if node and node.kind == FILE else None
        return None

    def paths(self) -> Iterable[str]:
        return self._listing("").paths

    def real_path(self, path: str) -> str:
        """Where a path leads through symlinks, even to nothing, but never out of the repository."""
        for _ in range(_MAX_LINKS):
            if (link := self._first_link(path)) is None:
                break
            target = os.fsdecode(self.snapshot.read(link, MAX_SEARCHED))
            real = refs.clean(
                posixpath.join(posixpath.dirname(link), target, path[len(link) + 1 :])
            )
            if refs.leaves(real) or "\0" in real:
                break
            path = real
        return path

    @property
    def may_have_links(self) -> bool:
        """Only a listing of all files can rule out that a symlink lies somewhere."""
        return not self.is_listed or self._listings[""].has_links

    def _first_link(self, path: str) -> str | None:
        listing = self._listed(path)
        if not path or (listing and not listing.has_links) or refs.leaves(path):
            return None
        for each in (*refs.folders_of(path), path):
            node = self._node(each)
            if node is None or node.kind != FOLDER:
                return each if node and node.kind == SYMLINK else None
        return None


def cache_key(what: str, subject: object) -> str:
    """The key for a result that is the same for as long as its subject and this program are."""
    return f"{what}:{code.stamp('')}:{blob_id(ascii(subject).encode())}"


class LastRun(Generic[_Value]):
    """What a rule's last run over its whole scope found in each file that is still as it was."""

    def __init__(
        self, tree: RuleTree, key: str, files: Nodes, *, sees_others: bool = False
    ) -> None:
        """`sees_others`: all is void once a file has come or gone, or a consulted one changed."""
        self._tree, self._key, self._sees_others = tree, key, sees_others
        tree.expect(files)
        # Versions are short, since a scope may have many files. A path decides what a comment is.
        self._versions = {
            path: f"{tree.oid(path, node)[:16]}{zlib.crc32(ascii(path).encode()):x}"
            for path, node in files.items()
            if not tree.filter_of(path)
        }
        stored, consulted, digest = tree.cache.get(key) or ({}, [], "")
        is_valid = not sees_others or digest == tree.digest(consulted)
        self._stored: dict[str, _Value] = stored if is_valid else {}
        self._consulted: list[str] = consulted if is_valid else []
        self.known = {p: self._stored[v] for p, v in self._versions.items() if v in self._stored}

    def replace(self, found: Mapping[str, _Value]) -> None:
        tree = self._tree
        kept = {version: found[path] for path, version in self._versions.items() if path in found}
        if kept.keys() == self._stored.keys():
            return
        if not self._sees_others:
            tree.cache.put(self._key, (kept, [], ""))
        # No digest covers a file that could not be read, or one on disk that git ignores.
        elif not tree.has_gaps and tree.snapshot.kind != "worktree":
            consulted = sorted(tree.consulted.union(self._consulted))
            tree.cache.put(self._key, (kept, consulted, tree.digest(consulted)))


class Hit(NamedTuple):
    """A place in a file that has what a rule looks for."""

    line: int
    text: str
    wanted: str  # which of the rule's names or globs it is
    fingerprint: str = ""  # as a `Violation` has these two; without one, the text is hashed
    format_2_key: str = ""
    chain: Callable[[], list[str]] | None = None


class FileResult(NamedTuple):
    hits: list[Hit]
    doubt: str = ""  # why there may be more


class Search(ABC):
    """Looks for the subject of one rule."""

    def __init__(self, rule: FileRule, tree: RuleTree) -> None:
        self.rule = rule
        self.tree = tree

    @staticmethod
    def may_apply(path: str) -> bool:
        """Whether a file of this name can be one that the rule looks at."""
        return True

    @abstractmethod
    def in_file(self, path: str, node: Node) -> FileResult | None:
        """None if the file turns out not to be one. Raises Unavailable."""

    def applicable(self, files: Nodes) -> Nodes:
        return {p: node for p, node in files.items() if node.kind == FILE and self.may_apply(p)}

    def run(self, files: Nodes, *, whole_scope: bool) -> dict[str, FileResult]:
        """The result for each of the files that the rule looks at."""
        return dict(self._results(self.applicable(files)))

    def _results_since(
        self, last: LastRun[list[Hit] | None], files: Nodes
    ) -> dict[str, FileResult]:
        """Searches only the files that the last run does not know, and leaves the hits of all."""
        unknown = {path: node for path, node in files.items() if path not in last.known}
        results, lasting = dict(self._results(unknown)), dict(last.known)
        for path in unknown:
            if path in results and not results[path].doubt:
                lasting[path] = results[path].hits
            # A page of the site is passed over only while the site's list is there.
            elif path not in results and not self.tree.is_own_output(path):
                lasting[path] = None
        last.replace(lasting)
        for path, hits in last.known.items():
            if hits is not None:
                results[path] = FileResult([*map(Hit._make, hits)])
        return dict(sorted(results.items()))

    def _results(self, files: Nodes) -> Iterator[tuple[str, FileResult]]:
        rule = self.rule
        if rule.subject != "path":
            self.tree.expect(files)
        # A rule may ask for the digest to be there. To any other, it is as if it were not.
        sees_own_output = rule.subject == "path" and rule.quantifier == "some"
        for path, node in with_progress(files.items(), "checking a rule", self.tree.progress):
            try:
                result = self.in_file(path, node)
            except Unavailable as error:
                result = FileResult([], str(error))
            if result is None:
                continue
            counts = any(result) or rule.quantifier == "every"
            if sees_own_output or not (counts and self.tree.is_own_output(path)):
                yield path, result


class PathSearch(Search):
    def applicable(self, files: Nodes) -> Nodes:
        return files

    def in_file(self, path: str, node: Node) -> FileResult:
        # The text is the glob, so that an accepted file stays accepted under a new name.
        matched = [glob for glob in self.rule.wanted if globs.matches(glob, path)]
        shown = matched[:1] if self.rule.quantifier == "no" else matched
        return FileResult([Hit(1, f"matches {glob}", glob) for glob in shown])
