"""Which files of a repository import which. It is cached, and a run renews only what changed."""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from agent_journal import code
from agent_journal.code import formats
from agent_journal.code.imports import FileImports, Import
from agent_journal.code.layouts import basename, parent, upwards
from agent_journal.code.references import QUALIFYING
from agent_journal.git.objects import FILE, SYMLINK, Node, Unavailable, blob_id
from agent_journal.model import path_kinds
from agent_journal.model.sentences import FileRule
from agent_journal.model.wording import Progress
from agent_journal.rules import layout
from agent_journal.rules.import_search import ImportIndex, ImportSearch, module_parts
from agent_journal.rules.searches import FileResult, RuleTree
from agent_journal.store.cache import Cache

GUESSED = "guessed"  # marks an edge from something that was not understood, and mentions its target
IMPLIED = "implied"  # marks the use of a type of the file's own package, which needs no import

_ANY_WORD = "*"
_SEPARATOR = r"[./\\:]++"
_NAME = re.compile(rf"([\w-]++(?:{_SEPARATOR}[\w-]++)*+)({_SEPARATOR})?")  # and if it goes on
_MAX_BATCHES = 20  # after so many steps along a chain, all files are read at once


class Edge(NamedTuple):
    path: str
    target: str  # it need not exist, and one that ends in `/` stands for the files of a package
    line: int
    text: str  # the import or, if it is guessed, what was not understood
    marks: tuple[str, ...] = ()  # GUESSED, IMPLIED, and the words that `ignoring` takes


class _File(NamedTuple):
    edges: list[tuple[str, int, str, list[str]]]  # without their path, as they are cached
    words: str = ""  # a file that comes or goes can alter the edges only if one of these names it
    version: str = ""  # new whenever the edges are worked out again
    is_code: bool = True
    unreadable: str = ""  # why, if it is


class ImportGraph:
    """Files are read when a rule first reaches them."""

    def __init__(self, tree: RuleTree, index: ImportIndex, cache: Cache) -> None:
        self._tree, self._index, self._cache = tree, index, cache
        self.nodes = tree.matching("")
        self._blobs = {path: node.oid or self._blob(path) for path, node in self.nodes.items()}
        self._key = f"graph:{code.stamp('')}"
        blobs, files = cache.get(self._key) or ({}, {})
        self._files = self._still_valid(blobs, files) if files else {}
        self._edges: dict[str, list[Edge]] = {}

    def reach(
        self,
        starts: Iterable[str],
        follows: Callable[[str], bool],
        ignoring: Collection[str],
        progress: Progress,
    ) -> dict[str, list[Edge]]:
        """The edges of some files, and of all that they lead to and that `follows` lets in."""
        found: dict[str, list[Edge]] = {}
        step, batches, ignored = [*starts], 0, frozenset(ignoring)
        seen = set(step)
        while step:
            if unread := [path for path in step if path in self.nodes and path not in self._files]:
                batches += 1
                self._read(unread if batches < _MAX_BATCHES else self.nodes, progress)
            for path in step:
                edges = self._edges_of(path)
                found[path] = (
                    [e for e in edges if ignored.isdisjoint(e.marks)] if ignored else edges
                )
            new = {edge.target for path in step for edge in found[path]} - seen
            seen |= new
            step = sorted(filter(follows, new))
        if batches:
            lasting = self._files.keys() - self._index.uncached
            self._cache.put(self._key, (self._blobs, {path: self._files[path] for path in lasting}))
        return found

    def is_code(self, path: str) -> bool:
        return path in self._files and self._files[path].is_code

    def unreadable(self, path: str) -> str:
        return self._files[path].unreadable if path in self._files else ""

    def importers(
        self, rule: FileRule, paths: Iterable[str], progress: Progress
    ) -> dict[str, FileResult]:
        """Those of some reached files that import a rule's NAME themselves, or may do so."""
        key = f"no importer:{blob_id(ascii(rule).encode())}"
        versions = {path: self._files[path].version for path in paths if self.is_code(path)}
        clean = set((self._cache.get(key) or "").split())
        files = {path: self.nodes[path] for path in versions if versions[path] not in clean}
        search = ImportSearch(rule, self._tree, self._index)
        found = {p: r for p, r in search.run(files, progress, whole_scope=False).items() if any(r)}
        if len(found) < len(files):
            self._cache.put(key, " ".join(versions[path] for path in versions if path not in found))
        return found

    def _edges_of(self, path: str) -> list[Edge]:
        if path not in self._edges:
            if path in self._files:
                rows = self._files[path].edges
                self._edges[path] = [
                    Edge(path, t, n, text, (*marks,)) for t, n, text, marks in rows
                ]
            else:
                files = self._packages.get(path, ()) if path.endswith("/") else ()
                self._edges[path] = [Edge(path, file, 0, "") for file in files]
        return self._edges[path]

    def _blob(self, path: str) -> str:
        with contextlib.suppress(Unavailable):
            return "" if path_kinds.is_binary(path) else self._tree.snapshot.oid(path)
        return ""

    # What is left of the cached graph.

    def _still_valid(self, blobs: dict[str, str], files: dict[str, _File]) -> dict[str, _File]:
        changed = {path for path, _ in blobs.items() ^ self._blobs.items()}
        come_or_gone = blobs.keys() ^ self._blobs.keys()
        if layout.may_redirect_any_import(changed, come_or_gone):
            return {}
        # An edit of a Java or a C# file may put its types into another namespace.
        named = come_or_gone | {path for path in changed if code.family(path) in QUALIFYING}
        words = {word for path in named for word in _words(basename(path))[:1] or [_ANY_WORD]}
        if come_or_gone:
            # The first file of a kind makes a package of its folder.
            then, now = (
                {(parent(p), p.rpartition(".")[2]) for p in e} for e in (blobs, self._blobs)
            )
            words.update(word for folder, _ in then ^ now for word in _words(folder))
            if any(map(self._is_configured, come_or_gone)):
                return {}
        if words or layout.affects_manifests(changed):
            words.add(_ANY_WORD)
        kept = ((path, _File(*file)) for path, file in files.items() if path not in changed)
        return {p: file for p, file in kept if not words or words.isdisjoint(file.words.split())}

    def _is_configured(self, path: str) -> bool:
        """Whether a package.json or tsconfig.json names it, so that imports need not."""
        if code.family(path) != "javascript":
            return False
        name = f"/{basename(path).partition('.')[0]}".encode()
        settings = self._index.resolver.layout("javascript").configuration(parent(path))
        return any(name in (self._tree.read(each) or b"").replace(b'"', b"/") for each in settings)

    # From a file's imports to its edges.

    def _read(self, paths: Iterable[str], progress: Progress) -> None:
        nodes = {path: self.nodes[path] for path in paths if path not in self._files}
        if len(nodes) > len(self.nodes) / 10:  # More will follow, and one question is quicker.
            self._tree.filtered(self.nodes)
        self._index.read({p: n for p, n in nodes.items() if ImportSearch.may_break(p, n)}, progress)
        for path, node in nodes.items():
            try:
                self._files[path] = self._file(path, node)
            except Unavailable as error:
                self._index.uncached.add(path)
                self._files[path] = _File([], is_code=False, unreadable=str(error))

    def _file(self, path: str, node: Node) -> _File:
        if node.kind == SYMLINK:
            link = self._tree.snapshot.locate(path).path, 1, "a link", list[str]()
            return _File([link], _ANY_WORD, is_code=False)
        found = self._index.imports(path, node) if ImportSearch.may_break(path, node) else None
        return self._resolved(path, node, found) if found else _File([], is_code=False)

    def _resolved(self, path: str, node: Node, found: FileImports) -> _File:
        resolver, own = self._index.resolver, (path, f"{parent(path)}/")
        edges: dict[tuple[str, int, tuple[str, ...]], str] = {}
        names, is_open = {each.module for each in found.imports}, False

        def add(targets: Iterable[str], line: int, text: str, *marks: str) -> None:
            for target in targets:
                if target not in own:
                    edges.setdefault((target, line, marks), text)

        # Rust's `mod web;` says where code lies, and uses none of it.
        for imp in (each for each in found.imports if not each.text.startswith("mod ")):
            marks = ("types",) * (imp.for_types or path_kinds.is_declaration(path))
            marks += ("tests",) * imp.for_tests
            targets = resolver.resolve(path, imp)
            add(targets, imp.line, imp.text, *marks)
            if not targets or not (targets[0] in self.nodes or targets[0].endswith("/")):
                guesses = [*self._guesses(path, imp, targets)]
                is_open = is_open or bool(targets or guesses)
                if guesses and not self._index.is_from_outside(imp):
                    add(guesses, imp.line, f"{imp.text} is unresolved", GUESSED, *marks)
        if kind := QUALIFYING.get(code.family(path) or ""):
            used, linked = self._index.references(path, node), {each[0] for each in edges}
            names.update(used.lines)
            usings = self._index.global_usings(parent(path)) if kind == "csharp" else []
            for imp, _ in used.expanded(kind, found.imports + usings, None):
                for target in [t for t in resolver.resolve(path, imp) if t in self.nodes]:
                    marks = (IMPLIED,) * (parent(target) == parent(path))
                    add({target} - linked, imp.line, imp.text, *marks)
                    linked.add(target)
        for line, name, homes in self._index.supplied(path, node):
            is_open, unlinked = True, {*homes} - {target for target, _, _ in edges}
            add(() if homes[1:] else unlinked, line, f"{name} needs no import", GUESSED, IMPLIED)
        for gap in (*found.gaps, *resolver.damaged_configuration(path, found.imports)):
            if gap.text is None:
                raise Unavailable(f"{gap.path or path}: {gap.why}")
            is_open, only_strings = True, bool(code.family(path)) and not found.unreadable
            for target, line in self._mentioned(path, gap.text, only_strings).items():
                why = f"{gap.path}: {gap.why}" if gap.path else gap.why
                add([target], 1 if gap.path else gap.line + line, why, GUESSED)
        names.update(basename(target.rstrip("/")).partition(".")[0] for target, _, _ in edges)
        words = _ANY_WORD if is_open else " ".join({*_words(" ".join(names))})
        rows = [(target, line, text, [*marks]) for (target, line, marks), text in edges.items()]
        return _File(rows, words, os.urandom(6).hex())

    def _guesses(self, path: str, imp: Import, missing: Collection[str]) -> Iterator[str]:
        """Where an unresolved import may lead through an unknown alias or search path."""
        for target in missing:  # It may mean a file in a language whose extension is not tried.
            yield from self._modules(path, f"/{target}")
        rules = self._index.resolver.layout(imp.kind)
        for ending in () if missing else rules.endings(path, imp):
            for target in self._modules(path, ending):
                folder = "/".join(module_parts(target.rstrip("/"))[: -ending.count("/") - 1])
                if rules.may_be_searched(folder, ending):
                    yield target
        if not missing and imp.module.startswith(("@/", "~", "$", "#")):  # the usual aliases
            yield from self._mentioned(path, imp.module, only_strings=False)

    def _mentioned(self, path: str, text: str, only_strings: bool) -> dict[str, int]:
        """The modules that a text names with their folders, or that lie within sight of a file.

        Each has the number of lines before its name. `only_strings`: the text is the strings of
        a file that computes an import, of which a word such as `read` mostly means no module.
        """
        lines: dict[tuple[str, str], int] = {}
        for number, line in enumerate(text.split("\n")):
            for name in _NAME.findall(line):
                lines.setdefault(name, number)
        above = [f"/{up}".rstrip("/") for up in upwards(parent(path))]
        in_sight = ["src", "lib", *above]
        if only_strings:  # `"app." + name` brings the modules of `app` into sight.
            roots = (up for up in above[1:] if f"{up}/__init__.py"[1:] not in self.nodes)
            prefixes = (re.split(_SEPARATOR, name)[-1] for name, more in lines if more)
            in_sight = ["src", "lib", above[0], *roots, *prefixes]
        found: dict[str, int] = {}
        for (name, more), number in lines.items():
            parts = re.split(_SEPARATOR, name)
            pairs = (self._modules(path, "/".join(pair)) for pair in [*pairwise(parts)][::-1])
            alone = (each for up in in_sight for each in self._modules(path, f"{up}/{parts[0]}"))
            for target in next(filter(None, pairs), alone):
                if more or not (only_strings and target.endswith("/")):
                    found.setdefault(target, number)
        return found

    def _modules(self, importer: str, ending: str) -> list[str]:
        """Files and packages by the end of their paths; with a `/` in front, by all of it."""
        found = self._by_ending.get(ending.lower(), ())
        own = code.family(importer) if found else None
        return [each for each, family in found if own == family or None in (own, family)]

    @cached_property
    def _by_ending(self) -> dict[str, dict[tuple[str, str | None], None]]:
        found: dict[str, dict[tuple[str, str | None], None]] = {}
        modules = [(p, code.family(p)) for p in self.nodes if ImportSearch.may_apply(p)]
        folders = {
            (f"{parent(path)}/", family) for path, family in modules if family and "/" in path
        }
        for module, family in (*modules, *sorted(folders)):
            name = module.lower()
            parts = name.split("/")[:-1] if name.endswith("/") else module_parts(name)
            for ending in ("/".join(["", *parts][at:]) for at in range(len(parts) + 1)):
                found.setdefault(ending, {})[module, family] = None
        return found

    @cached_property
    def _packages(self) -> dict[str, list[str]]:
        """The files that an import of each folder brings in."""
        found: dict[str, list[str]] = {}
        for path, node in self.nodes.items():
            if node.kind == FILE and formats.has_imports(path) and not path_kinds.is_test(path):
                found.setdefault(f"{parent(path)}/", []).append(path)
        return found


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())
