"""`indirectly`, `layers` and `no cycle`: the imports that start a chain or lie on a cycle."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from functools import cache, partial
from heapq import nlargest
from typing import NamedTuple

from agent_journal.code.layouts import basename, parent
from agent_journal.git.objects import Node
from agent_journal.model import globs, refs
from agent_journal.model.sentences import FileRule
from agent_journal.model.wording import Progress
from agent_journal.rules.import_graph import GUESSED, IMPLIED, Edge, ImportGraph
from agent_journal.rules.import_search import FOLDER_FILES, module_parts
from agent_journal.rules.searches import FileResult, Hit
from agent_journal.rules.violations import fingerprint_of

_LONGEST_CHAIN = 30  # of a longer one, the middle is left out
_FOUND = "\0"  # in the target of an edge, it parts a NAME from what the chain shows for it

_CLEAN = FileResult([])

_Edges = dict[str, list[Edge]]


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


def search(
    rule: FileRule, files: dict[str, Node], graph: ImportGraph, progress: Progress
) -> dict[str, FileResult]:
    """The results for the files of a scope, and for those beyond it that are in doubt."""
    kinds = {"import": _IndirectSearch, "layers": _LayerSearch, "cycle": _CycleSearch}
    return kinds[rule.subject](rule, files, graph, progress).run()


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

    def __init__(
        self, rule: FileRule, files: dict[str, Node], graph: ImportGraph, progress: Progress
    ) -> None:
        self._rule, self._files, self._graph, self._progress = rule, files, graph, progress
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
        return self._graph.reach(starts, follows, scope.ignoring, self._progress)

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
        edges = self._graph.reach(self._files, bool, self._rule.scope.ignoring, self._progress)
        for path, (hits, doubt) in self._graph.importers(self._rule, edges, self._progress).items():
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
        return self._graph.reach(starts, lambda path: path.endswith("/"), ignoring, self._progress)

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
