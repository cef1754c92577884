"""`indirectly`, `layers` and `no cycle`: the graph of imports, and the chains and cycles in it.

The graph is cached, and a run renews only what changed. What was not understood in a file gives
guessed edges to the modules that it mentions. A chain that needs one makes a rule not-checkable.
"""

from __future__ import annotations

import contextlib
import os
import re
from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache, cached_property, partial
from heapq import nlargest
from itertools import pairwise
from typing import NamedTuple

from agent_journal import code
from agent_journal.code import formats, imports
from agent_journal.code.imports import FileImports, Import
from agent_journal.code.layouts import ALIAS_STARTS, basename, closest, parent, upwards
from agent_journal.code.references import QUALIFYING
from agent_journal.git.objects import SUBMODULE, SYMLINK, Node, Unavailable
from agent_journal.model import globs, path_kinds, refs
from agent_journal.model.globs import Scope
from agent_journal.model.sentences import FileRule
from agent_journal.rules import layout
from agent_journal.rules.import_search import (
    FOLDER_FILES,
    ImportIndex,
    ImportSearch,
    may_be_code,
    module_parts,
)
from agent_journal.rules.searches import FileResult, Hit, Nodes, RuleTree, cache_key
from agent_journal.rules.violations import fingerprint_of

GUESSED = "guessed"  # marks an edge from something that was not understood, and mentions its target
IMPLIED = "implied"  # marks the use of a type of the file's own package, which needs no import

_ANY_WORD = "*"
_EVERYWHERE = "**/*"
_SEPARATOR = r"[./\\:]++"
_NAME = re.compile(rf"([\w-]++(?:{_SEPARATOR}[\w-]++)*+)({_SEPARATOR})?")  # and if it goes on
_LINK = "link:"  # in front of the id of a symlink
_MAX_BATCHES = 20  # after so many steps along a chain, all files are read at once


class Edge(NamedTuple):
    path: str
    target: str  # it need not exist, and one that ends in `/` stands for the files of a package
    line: int
    text: str  # the import or, if it is guessed, what was not understood
    marks: tuple[str, ...] = ()  # GUESSED, IMPLIED, and the words that `ignoring` takes


_Edges = dict[str, list[Edge]]  # by the path that they start from


class _File(NamedTuple):
    edges: list[tuple[str, int, str, list[str]]]  # without their path, as they are cached
    words: str = ""  # a file that comes or goes can alter the edges only if one of these names it
    version: str = ""  # new whenever the edges are worked out again
    global_imports: str = ""  # those that its project had then
    is_code: bool = True
    unreadable: str = ""  # why, if it is


class _FileBuilder:
    """Gathers the edges of one file."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.targets: set[str] = set()
        self.names: set[str] = set()  # all by which it may mean another file
        self.is_open = False  # whether a file of any other name may matter to it too
        self._texts: dict[tuple[str, int, tuple[str, ...]], str] = {}

    def add(self, targets: Iterable[str], line: int, text: str, *marks: str) -> None:
        for target in targets:
            if target not in (self.path, f"{parent(self.path)}/"):
                self.targets.add(target)
                self._texts.setdefault((target, line, marks), text)

    def result(self, global_imports: str) -> _File:
        stems = (basename(target.rstrip("/")).partition(".")[0] for target in self.targets)
        words = {_ANY_WORD} if self.is_open else set(_words(" ".join([*self.names, *stems])))
        rows = [(to, line, text, [*marks]) for (to, line, marks), text in self._texts.items()]
        return _File(rows, " ".join(words), os.urandom(6).hex(), global_imports)


def _marks(path: str, imp: Import) -> list[str]:
    """The words after `ignoring` that leave an import out."""
    marks = ["types"] if imp.for_types or path_kinds.is_declaration(path) else []
    return [*marks, "tests"] if imp.for_tests else marks


class ImportGraph:
    """Files are read when a rule first reaches them."""

    def __init__(self, tree: RuleTree) -> None:
        self._index, self._tree, self._cache = tree.shared(ImportIndex), tree, tree.cache
        self.nodes = self._tree.matching("")
        self._blobs = {path: self._blob(path, node) for path, node in self.nodes.items()}
        self._key = f"graph:{code.stamp('')}"
        blobs, files = self._cache.get(self._key) or ({}, {})
        self._files = self._still_valid(blobs, files) if files else {}
        self._uncached: set[str] = set()  # files of which nothing may be kept for the next run
        self._edges: _Edges = {}

    def reach(
        self, starts: Iterable[str], follows: Callable[[str], bool], ignoring: Collection[str]
    ) -> _Edges:
        """The edges of some files, and of all that they lead to and that `follows` lets in."""
        found: _Edges = {}
        step, batches, ignored = [*starts], 0, frozenset(ignoring)
        seen = set(step)
        while step:
            if unread := [path for path in step if path in self.nodes and path not in self._files]:
                batches += 1
                self._read(unread if batches < _MAX_BATCHES else self.nodes)
            for path in step:
                edges = self._edges_of(path)
                found[path] = (
                    [e for e in edges if ignored.isdisjoint(e.marks)] if ignored else edges
                )
            new = {edge.target for path in step for edge in found[path]} - seen
            seen |= new
            step = sorted(filter(follows, new))
        if batches:
            lasting = self._files.keys() - self._uncached
            self._cache.put(self._key, (self._blobs, {path: self._files[path] for path in lasting}))
        return found

    def is_code(self, path: str) -> bool:
        return path in self._files and self._files[path].is_code

    def unreadable(self, path: str) -> str:
        return self._files[path].unreadable if path in self._files else ""

    def importers(self, rule: FileRule, paths: Iterable[str]) -> dict[str, FileResult]:
        """Those of some reached files that import a rule's NAME themselves, or may do so."""
        key = cache_key("no importer", rule)
        versions = {path: self._files[path].version for path in paths if self.is_code(path)}
        clean = set((self._cache.get(key) or "").split())
        files = {path: self.nodes[path] for path in versions if versions[path] not in clean}
        results = ImportSearch(rule, self._tree).run(files, whole_scope=False)
        found = {path: result for path, result in results.items() if any(result)}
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

    def _blob(self, path: str, node: Node) -> str:
        with contextlib.suppress(Unavailable):
            if node.kind == SYMLINK:
                return _LINK + self._tree.oid(path, node)
            return node.oid or ("" if path_kinds.is_binary(path) else self._tree.oid(path, node))
        return ""

    # What is left of the cached graph.

    def _still_valid(self, blobs: dict[str, str], files: dict[str, _File]) -> dict[str, _File]:
        differing = blobs.items() ^ self._blobs.items()
        if any(blob.startswith(_LINK) for _, blob in differing):
            return {}
        changed = {path for path, _ in differing}
        come_or_gone = blobs.keys() ^ self._blobs.keys()
        if layout.may_redirect_any_import(changed, come_or_gone):
            return {}
        # An edit of a Java or a C# file may put its types into another namespace.
        named = come_or_gone | {path for path in changed if code.family(path) in QUALIFYING}
        words = {word for path in named for word in _words(basename(path))[:1] or [_ANY_WORD]}
        if come_or_gone:
            # The first file of a kind makes a package of its folder.
            for folder, _ in _kinds_by_folder(blobs) ^ _kinds_by_folder(self._blobs):
                words.update(_words(folder))
            if any(map(self._is_configured, come_or_gone)):
                return {}
        if words or layout.affects_manifests(changed):
            words.add(_ANY_WORD)
        kept = ((path, _File(*file)) for path, file in files.items() if path not in changed)
        families = {*map(code.family, changed)}
        sees_change = cache(lambda globs: any(map(Scope(globs).covers, changed if globs else ())))

        def is_valid(path: str, file: _File) -> bool:
            if words and not words.isdisjoint(file.words.split()):
                return False
            # Another file of its language may now supply a name to it, with no import.
            return code.family(path) not in families or not (
                sees_change(self._index.in_sight(path))
                or file.global_imports != self._global_imports(path)
            )

        return {path: file for path, file in kept if is_valid(path, file)}

    def _global_imports(self, path: str) -> str:
        return " ".join(imp.module for imp in self._index.global_imports(path))

    def _is_configured(self, path: str) -> bool:
        """Whether a package.json or tsconfig.json names it, so that imports need not."""
        if code.family(path) != "javascript":
            return False
        name = f"/{basename(path).partition('.')[0]}".encode()
        settings = self._index.resolver.layout("javascript").configuration(parent(path))
        return any(name in (self._tree.read(each) or b"").replace(b'"', b"/") for each in settings)

    # From a file's imports to its edges.

    def _read(self, paths: Iterable[str]) -> None:
        nodes = {path: self.nodes[path] for path in paths if path not in self._files}
        sources = {path: node for path, node in nodes.items() if may_be_code(path, node)}
        self._index.read(sources)
        self._uncached.update(filter(self._tree.filter_of, sources))
        for path, node in nodes.items():
            try:
                if node.kind == SYMLINK:
                    link = self._tree.snapshot.locate(path).path, 1, "a link", list[str]()
                    self._files[path] = _File([link], _ANY_WORD, is_code=False)
                elif path in sources and (found := self._index.imports(path, node)):
                    self._files[path] = self._resolved(path, node, found)
                else:
                    self._files[path] = _File([], is_code=False)
            except Unavailable as error:
                self._uncached.add(path)
                self._files[path] = _File([], is_code=False, unreadable=str(error))

    def _resolved(self, path: str, node: Node, found: FileImports) -> _File:
        """Raises Unavailable."""
        file = _FileBuilder(path)
        self._add_imports(file, found.imports)
        if kind := QUALIFYING.get(code.family(path) or ""):
            self._add_qualified_names(file, node, kind, found.imports)
        for line, name, homes in self._index.supplied(path, node):
            if len(homes) == 1 and homes[0] not in file.targets:
                file.add(homes, line, f"{name} needs no import", GUESSED, IMPLIED)
        self._add_gaps(file, found)
        return file.result(self._global_imports(path))

    def _add_imports(self, file: _FileBuilder, imported: list[Import]) -> None:
        file.names.update(imp.module for imp in imported)
        # Rust's `mod web;` says where code lies, and uses none of it.
        for imp in (each for each in imported if not each.text.startswith("mod ")):
            marks, targets = _marks(file.path, imp), self._index.resolver.resolve(file.path, imp)
            if not targets and self._index.is_stray(file.path, imp):
                file.is_open = True
                node, everywhere = self.nodes[file.path], self._index.place(_EVERYWHERE)
                homes = self._index.in_namespace(file.path, node, imp, everywhere)
                # A name that two modules declare is most likely meant from the nearer one.
                is_one_name = imp.kind != "csharp" and not imp.module.endswith("*")
                targets = closest(file.path, homes) if is_one_name else homes
            # A symlink to a file is a step of the chain, and has its own edge to what is behind it.
            links = [t for t in targets if t in self.nodes and self.nodes[t].kind == SYMLINK]
            file.add(links or targets, imp.line, imp.text, *marks)
            if not targets or not (targets[0] in self.nodes or targets[0].endswith("/")):
                guesses = [*self._guesses(file.path, imp, targets)]
                file.is_open |= bool(targets or guesses)
                if guesses and not self._index.is_from_outside(imp):
                    file.add(guesses, imp.line, f"{imp.text} is unresolved", GUESSED, *marks)

    def _add_qualified_names(
        self, file: _FileBuilder, node: Node, kind: str, imported: list[Import]
    ) -> None:
        """Java, C# and PHP may name a type that they do not import."""
        path, used = file.path, self._index.references(file.path, node)
        file.names.update(used.lines)
        for imp, _ in used.expanded(kind, [*imported, *self._index.global_imports(path)], None):
            resolved = [t for t in self._index.resolver.resolve(path, imp) if t in self.nodes]
            declaring = self._index.declaring(imp, self._index.place(_EVERYWHERE), {})
            for target in resolved or closest(path, [*declaring]):
                if target not in file.targets:
                    marks = [IMPLIED] if parent(target) == parent(path) else []
                    file.add([target], imp.line, imp.text, *marks)

    def _add_gaps(self, file: _FileBuilder, found: FileImports) -> None:
        """The backstop: a guessed edge to each module that a gap mentions."""
        path, own = file.path, ((gap, None) for gap in found.gaps)
        for gap, imp in (*own, *self._index.resolver.gaps(path, found.imports)):
            if gap.text is None:
                raise Unavailable(f"{gap.path or path}: {gap.why}")
            if imp and imp.module.startswith("."):
                continue  # It has its edge, whatever else the module is called.
            file.is_open = True
            only_strings = bool(code.family(path)) and not (found.unreadable or imp)
            why = f"{gap.path}: {gap.why}" if gap.path else gap.why
            marks = _marks(path, imp) if imp else []
            for target, line in self._mentioned(path, gap.text, only_strings).items():
                file.add([target], 1 if gap.path else gap.line + line, why, GUESSED, *marks)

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
        if not missing and imp.module.startswith(ALIAS_STARTS):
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
        modules = [(p, code.family(p)) for p in self.nodes if imports.has_imports(p)]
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
            if (
                node.kind != SUBMODULE
                and formats.has_imports(path)
                and not path_kinds.is_test(path)
            ):
                found.setdefault(f"{parent(path)}/", []).append(path)
        return found


def _kinds_by_folder(paths: Iterable[str]) -> set[tuple[str, str]]:
    return {(parent(path), path.rpartition(".")[2]) for path in paths}


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


# The rules on the graph.

_LONGEST_CHAIN = 30  # of a longer one, the middle is left out
_FOUND = "\0"  # in the target of an edge, it parts a NAME from what the chain shows for it

_CLEAN = FileResult([])


class Part(NamedTuple):
    """Files that may import each other freely: a layer, one of some siblings, or a folder."""

    name: str
    glob: str  # the word of the sentence that stands for it
    rank: int = 0  # 0 is the highest layer


class _Break(NamedTuple):
    order: tuple[int, ...]  # the smallest is shown first
    edge: Edge
    goal: str  # the glob or the NAME that it leads to


_Route = Callable[[_Break], list[Edge]]  # gives the shortest chain that a break starts


def search(rule: FileRule, files: Nodes, tree: RuleTree) -> dict[str, FileResult]:
    """The results for the files of a scope, and for those beyond it that are in doubt."""
    kinds = {"import": _IndirectSearch, "layers": _LayerSearch, "cycle": _CycleSearch}
    return kinds[rule.subject](rule, files, tree.shared(ImportGraph)).run()


def parts_of(rule: FileRule) -> Callable[[str], Part | None]:
    """Gives the part that a file or a package lies in. Of two, the inner one counts."""
    ranks = rule.ranks or [0] * len(rule.wanted)
    parts = [Part(globs.tidy(g), g, rank) for g, rank in zip(rule.wanted, ranks, strict=True)]
    plain = {part.name: part for part in parts}
    wild = [(p, globs.matcher(p.glob)) for p in parts if globs.root_of(p.glob) != p.name]
    split = {glob for glob in rule.wanted if globs.names_siblings(glob)}

    def starting_at(place: str, may_be_sibling: bool = True) -> Part | None:
        for part, matches in () if place in plain else wild:
            splits = part.glob in split
            if matches(place) and not matches(parent(place)) and (may_be_sibling or not splits):
                return part._replace(name=place) if splits else part
        return plain.get(place)

    @cache
    def of_folder(folder: str) -> Part | None:
        return starting_at(folder) or of_folder(parent(folder)) if folder else None

    @cache
    def of_file(path: str) -> Part | None:
        folder, slash, name = refs.composed(path).rpartition("/")
        stem = name.partition(".")[0]
        # A folder's own file, such as its `index.ts`, is no sibling of what the folder holds.
        is_sibling = stem not in (*FOLDER_FILES, "lib", "")
        by_stem = starting_at(folder + slash + stem, is_sibling) if stem else None
        return by_stem or starting_at(folder + slash + name, is_sibling) or of_folder(folder)

    return of_file


class _GraphSearch(ABC):
    """Looks at all edges, and then for what is certain, at those that are not guessed."""

    def __init__(self, rule: FileRule, files: Nodes, graph: ImportGraph) -> None:
        self._rule, self._files, self._graph = rule, files, graph
        self._part = parts_of(rule)
        self._doubts: dict[str, str] = {}

    def run(self) -> dict[str, FileResult]:
        edges = self._edges()
        breaks, route = self._find(edges)
        if breaks and any(GUESSED in edge.marks for own in edges.values() for edge in own):
            possible, guessed_route = breaks, route
            known = {p: [e for e in own if GUESSED not in e.marks] for p, own in edges.items()}
            breaks, route = self._find(known)
            certain = {each[1:] for each in breaks}
            if first := min((each for each in possible if each[1:] not in certain), default=None):
                self._doubt(guessed_route, first)
        results: dict[str, FileResult] = {}
        for each in sorted(breaks):
            path, target, line, text, _ = each.edge
            # An import is the same one for as long as it joins the same modules.
            ends = [text] if _FOUND in target else module_parts(target.rstrip("/"))[-2:]
            fingerprint = fingerprint_of(" ".join([*ends, basename(each.goal)]))
            chain = partial(self._chain, route, each)
            hit = Hit(line, text, each.goal, fingerprint, chain=chain)
            results.setdefault(path, FileResult([])).hits.append(hit)
        for path in edges:
            if doubt := self._graph.unreadable(path) or self._doubts.get(path):
                results[path] = results.get(path, _CLEAN)._replace(doubt=doubt)
            elif path in self._files and self._graph.is_code(path):
                results.setdefault(path, _CLEAN)
        return results

    @abstractmethod
    def _edges(self) -> _Edges:
        """All that bear on the rule."""

    @abstractmethod
    def _find(self, edges: _Edges) -> tuple[list[_Break], _Route]: ...

    def _node(self, path: str) -> str:
        """What a chain calls a file."""
        return path.rpartition(_FOUND)[2]

    def _chain(self, route: _Route, start: _Break) -> list[str]:
        *through, last = map(self._node, (start.edge.path, *(e.target for e in route(start))))
        chain = [*(each for each in through if not each.endswith("/")), last]
        if len(chain) > _LONGEST_CHAIN:
            chain[10:-10] = [f"… {len(chain) - 20:,} more"]
        return chain

    def _doubt(self, route: _Route, start: _Break) -> None:
        """The backstop: one chain that needs a guess is enough to keep the rule from holding."""
        path, target, line, why, _ = next(e for e in route(start) if GUESSED in e.marks)
        chain = " → ".join(self._chain(route, start))
        self._doubts[path] = f"{path}:{line}: {why}; it may import {target}, as in {chain}"


class _LayerSearch(_GraphSearch):
    """A chain counts from its last file in one part to its first file in the next."""

    def _edges(self) -> _Edges:
        scope = self._rule.scope

        def follows(path: str) -> bool:
            return not (self._part(path) or scope.leaves_out(path))

        starts = filter(self._part, self._files)
        return self._graph.reach(starts, follows, scope.ignoring)

    def _find(self, edges: _Edges) -> tuple[list[_Break], _Route]:
        part, scope = self._part, self._rule.scope
        lowest = nlargest(2, {*filter(None, map(part, edges))}, key=lambda each: each.rank)
        ends = defaultdict[str, list[tuple[str, Part, int]]](list)
        for path in sorted({edge.target for own in edges.values() for edge in own}):
            end = part(path)
            is_barred = end and any(low != end and low.rank >= end.rank for low in lowest)
            if end and is_barred and (_FOUND in path or not scope.leaves_out(path)):
                ends[end.glob].append((path, end, 1))
        incoming = defaultdict[str, list[Edge]](list)
        for edge in (edge for own in edges.values() for edge in own) if ends else ():
            incoming[edge.target].append(edge)
        breaks: dict[tuple[Edge, str], _Break] = {}
        # Backwards from each end. Of two siblings that a file leads to, one is not where the
        # chain began, so it need not know of more.
        for goal, queue in ends.items():
            leads_to = defaultdict[str, list[Part]](list)
            for path, end, length in queue:  # grows as it goes
                for edge in incoming.get(path, ()):
                    if start := part(edge.path):
                        if start != end and start.rank >= end.rank:
                            breaks.setdefault((edge, goal), _Break((length,), edge, goal))
                    elif end not in (known := leads_to[edge.path]) and len(known) < 2:
                        known.append(end)
                        queue.append((edge.path, end, length + 1))
        is_end = {path for queue in ends.values() for path, _, length in queue if length == 1}

        def route(start: _Break) -> list[Edge]:
            def arrives(path: str) -> bool:
                end = part(path) if path in is_end else None
                return end is not None and end.glob == start.goal and end != part(start.edge.path)

            return _shortest(start.edge, lambda p: () if part(p) else edges.get(p, ()), arrives)

        return [*breaks.values()], route


class _IndirectSearch(_LayerSearch):
    """As for two layers: each NAME stands above the scope, with an edge from what imports it."""

    def _edges(self) -> _Edges:
        parts = dict.fromkeys(self._files, Part("", "", 1))
        self._part = parts.get
        edges = self._graph.reach(self._files, bool, self._rule.scope.ignoring)
        for path, (hits, doubt) in self._graph.importers(self._rule, edges).items():
            self._doubts[path] = doubt
            targets = {(e.line, e.text): e.target for e in edges[path]}
            named = {(hit.line, hit.text) for hit in hits}
            edges[path] = [e for e in edges[path] if (e.line, e.text) not in named]
            for line, text, name, *_ in hits:
                shown = targets.get((line, text)) or (text if "*" in name else name)
                target = f"{name}{_FOUND}{shown}"
                parts[target] = Part(target, name)
                edges[path].append(Edge(path, target, line, text))
        return edges


class _CycleSearch(_GraphSearch):
    """Every import on a cycle counts, so that mending one never makes another new."""

    def _edges(self) -> _Edges:
        starts = filter(self._part, self._files) if self._rule.wanted else self._files
        ignoring = (*self._rule.scope.ignoring, IMPLIED)
        return self._graph.reach(starts, lambda path: path.endswith("/"), ignoring)

    def _node(self, path: str) -> str:
        part = self._part(path) if self._rule.wanted else None
        return part.name if part else path

    def _find(self, edges: _Edges) -> tuple[list[_Break], _Route]:
        node = {path: self._node(path) for path in edges}
        links = defaultdict[str, list[Edge]](list)
        for path, own in edges.items():
            links[node[path]] += (e for e in own if node.get(e.target, node[path]) != node[path])
        imports = {start: Counter(node[e.target] for e in own) for start, own in links.items()}
        component = _components(imports)
        sizes, breaks = Counter(component.values()), []
        for start, own in links.items():
            for edge in own if sizes[component[start]] > 1 else ():
                if component[end := node[edge.target]] == component[start] and edge.line:
                    # First come two that import each other, and of their two ways the rarer one.
                    order = start not in imports[end], sizes[component[end]], imports[start][end]
                    breaks.append(_Break(order, edge, ""))

        def route(start: _Break) -> list[Edge]:
            unseen = dict(links)  # A folder's imports are followed from the first of its files.
            home = node[start.edge.path]
            return _shortest(
                start.edge, lambda p: unseen.pop(node[p], ()), lambda p: node[p] == home
            )

        return breaks, route


def _shortest(
    first: Edge, onward: Callable[[str], Iterable[Edge]], arrives: Callable[[str], bool]
) -> list[Edge]:
    """The shortest chain that starts with an edge. There must be one."""
    before: dict[str, Edge | None] = {first.target: None}
    queue = [first]
    for last in queue:  # grows as it goes
        if arrives(last.target):
            break
        for edge in onward(last.target):
            if edge.target not in before:
                before[edge.target] = last
                queue.append(edge)
    chain = [last]
    while previous := before[chain[-1].target]:
        chain.append(previous)
    return chain[::-1]


def _components(graph: dict[str, Counter[str]]) -> dict[str, str]:
    """For each node, a name that it shares with all that it is on a cycle with (Kosaraju's way)."""
    finished, seen, stack = [], set(), [("", iter(graph))]
    while stack:
        if node := next((each for each in stack[-1][1] if each not in seen), None):
            seen.add(node)
            stack.append((node, iter(graph[node])))
        else:
            finished.append(stack.pop()[0])
    importers = defaultdict[str, list[str]](list)
    for node, targets in graph.items():
        for target in targets:
            importers[target].append(node)
    component: dict[str, str] = {}
    for root in reversed(finished):
        queue = [root]
        for node in queue:  # grows as it goes
            if node not in component:
                component[node] = root
                queue += importers[node]
    return component
