"""Which live entries apply to a place in the code, and how closely.

An entry applies if it cites the place, has it in its `scope` or in that of a rule, cites what is
called there, or cites code that has moved there.
"""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from agent_journal.citations import covered, profiles, targets
from agent_journal.citations.parsed_files import CachedSymbol, ParsedFile
from agent_journal.citations.targets import TypedPaths, name_hint, near_path
from agent_journal.code import fingerprint
from agent_journal.git.objects import SYMLINK, Unavailable
from agent_journal.git.snapshot import Snapshot
from agent_journal.model import refs
from agent_journal.model.errors import UsageError
from agent_journal.model.findings import Finding, by_entry
from agent_journal.model.globs import scope_in
from agent_journal.model.kinds import in_journal
from agent_journal.model.records import Citation, Json, Pin, Record, cited_items
from agent_journal.model.refs import Target
from agent_journal.model.wording import Warn, with_progress
from agent_journal.session import calls
from agent_journal.session.checker import Checker
from agent_journal.session.verdicts import CITATION_TYPES, check_citation, dependencies
from agent_journal.session.view import View, describe_checked

if TYPE_CHECKING:
    from agent_journal import results

_SYMBOL, _FILE, _FOLDER = range(3)  # how close a citation is to the place


class CodePlace(NamedTuple):
    path: str
    file: ParsedFile | None  # None for a folder, and for what does not exist
    names: list[str] | None  # None for all that is in the path
    line: int | None
    is_folder: bool


class RelatedEntry(NamedTuple):
    entry: Record
    closeness: int
    matched: list[str]  # the refs that apply to the place
    moved_here: list[Finding]


class EntriesForPath:
    def __init__(self, checker: Checker, view: View, tree: Snapshot) -> None:
        self._checker = checker
        self._view = view
        self._tree = tree

    def place(
        self, ref: str, typed_paths: TypedPaths, warn: Warn, *, suggest: bool = False
    ) -> CodePlace:
        """The place that a person means by `PATH`, `PATH:LINE` or `PATH:SYMBOL`.

        `suggest` offers the near match of a mistyped one, which takes a look at every path.
        """
        try:
            target = typed_paths.resolve(ref, self._tree)
            kind, path = self._tree.locate(target.path)
            file = self._checker.reader.file(self._tree, path) if kind == "file" else None
        except Unavailable as error:
            raise UsageError(f"{ref} cannot be examined: {error}") from error
        if kind == "outside":
            raise UsageError(f"{ref} lies outside this repository")
        if kind == "absent":
            warn(f"{path} does not exist{near_path(path, self._tree) if suggest else ''}")
        names = [target.name] if target.symbol and not target.line else None
        with contextlib.suppress(Unavailable):
            if file and target.line and file.has_syntax:
                names = [around] if (around := file.at_line(target.line)) else []
            elif file and names and file.has_syntax:
                if not file.resolve(target.name):
                    hint = name_hint(target.name, file.names()) if suggest else ""
                    warn(f"{target.name} is not defined in {path}{hint}")
                names = file.resolve(target.name) or names
        return CodePlace(refs.composed(path), file, names, target.line, kind == "folder")

    def by_file(
        self, findings: Iterable[Finding]
    ) -> Iterator[tuple[CodePlace, list[RelatedEntry]]]:
        """`find` for each file, and each cited path that is gone, given all of `decay`'s findings.

        Those say where code moved to, which spares a search for it in every file.
        """
        view, tree = self._view, self._tree
        moved: dict[str, list[Finding]] = {}
        gone = set()
        for finding in findings:
            entry, citation, verdict = finding
            if verdict.troubled and verdict.location and self._is_gone(verdict.location.path):
                gone.add(verdict.location.path)
            if "movedTo" in verdict.facts and citation.pin and view.live([entry]):
                path = targets.split(verdict.facts["movedTo"], tree).path
                moved.setdefault(refs.composed(path), []).append(finding)
        cited = set(view.store.cited_paths())
        paths = [path for path, node in tree.files().items() if node.kind != SYMLINK]
        paths = [path for path in paths if path in cited or not in_journal(path)] + sorted(gone)
        for path in with_progress(paths, "finding each file's entries", self._checker.progress):
            file = None if path in gone else self._checker.reader.file(tree, path)
            place = CodePlace(refs.composed(path), file, None, None, False)
            around = (place.path, *refs.folders_of(place.path))
            yield place, self.find(place, [f for each in around for f in moved.get(each, ())])

    def find(self, place: CodePlace, moved_here: list[Finding] | None = None) -> list[RelatedEntry]:
        """The closest first; then constraints before other entries; then the newest first."""
        view = self._view
        paths = {place.path, "", *refs.folders_of(place.path)}
        if place.file is None:
            paths.update(p for p in view.store.cited_paths() if refs.is_inside(p, place.path))
        found: dict[str, RelatedEntry] = {}

        def add(entry: Record, closeness: int, ref: str) -> RelatedEntry:
            known = found.get(entry.path) or RelatedEntry(entry, closeness, [], [])
            if ref not in known.matched:
                known.matched.append(ref)
            found[entry.path] = known._replace(closeness=min(known.closeness, closeness))
            return known

        store, below = view.store, place.is_folder
        citing = store.citing_paths(paths) + store.reaching([place.path], below=below)
        for entry in view.live(view.entries_of(citing)):
            for citation in view.lifecycle.standing(entry):
                if (closeness := self._closeness(citation, place)) is not None:
                    add(entry, closeness, citation.ref)
        for entry in view.live(view.narrow(store.scoped_to([place.path], below=below))):
            if _is_in_scope(entry, place):
                add(entry, _FOLDER, entry.data["scope"])
        for entry, ref in self._called_at(place):
            add(entry, _FILE, ref)
        for finding in self._moved_here(place) if moved_here is None else moved_here:
            add(finding.entry, _SYMBOL, finding.citation.ref).moved_here.append(finding)
        ranked = sorted(found.values(), key=lambda each: each.entry.order, reverse=True)
        return sorted(ranked, key=lambda each: (each.closeness, each.entry.kind != "constraint"))

    def applies_to(self, entry: Record, place: CodePlace) -> bool:
        """Whether an entry, live or not, names the place. Code that moved is not followed."""
        citations = self._view.lifecycle.standing(entry)
        return _is_in_scope(entry, place) or any(
            self._closeness(citation, place) is not None for citation in citations
        )

    def checked(self, related: list[RelatedEntry]) -> list[results.WhyEntry]:
        entries = [each.entry for each in related]
        moved = {finding.key: finding for each in related for finding in each.moved_here}
        profile = profiles.BASELINE._replace(summaries=True)
        checked = self._checker.check(self._view, self._tree, profile, entries)
        findings = by_entry(moved.get(finding.key, finding) for finding in checked)
        return [
            {
                **describe_checked(self._view.lifecycle, entry, findings.get(entry.path, [])),
                "matched": matched,
            }
            for entry, _, matched, _ in related
        ]

    def _closeness(self, citation: Citation, place: CodePlace) -> int | None:
        citation_type = CITATION_TYPES[citation.type]
        if citation_type.covers(citation, place.path, is_folder=place.is_folder):
            return _FOLDER
        try:
            named = citation_type.targets(citation, self._tree)
        except Unavailable:
            return None
        # A pin's path has its symlinks resolved, so it may be another than the ref's.
        pinned = refs.cited_paths(citation.ref, citation.pin.path) if citation.pin else frozenset()
        if citation.pin and place.file and place.path in pinned and (place.line or place.names):
            with contextlib.suppress(Unavailable):
                is_covered = self._is_covered(citation, citation.pin, place.file, place)
                if is_covered or (is_covered is False and citation.pin.pieces):
                    return _SYMBOL if is_covered else None
        found = (
            _closeness(target, {refs.composed(target.path), *pinned}, place) for target in named
        )
        return min((closeness for closeness in found if closeness is not None), default=None)

    def _is_covered(
        self, citation: Citation, pin: Pin, file: ParsedFile, place: CodePlace
    ) -> bool | None:
        """Whether the place shares a line with what a pin covers; None if that is not known."""
        fits = targets.pin_for(citation, targets.target_of(citation, self._tree))
        reader = self._checker.reader
        cited = covered.in_file(reader, file, pin) if fits and pin.has_content else None
        if cited is None:
            return None
        asked = [span for name in place.names or () for span in file.spans(name)]
        if place.line:
            asked = [[place.line, place.line]]
        spans = [span for each in (cited.symbol, *cited.constants) for span in each.spans]
        spans += map(list, cited.surroundings)
        return any(a <= d and c <= b for a, b in spans for c, d in asked) if asked else None

    def _called_at(self, place: CodePlace) -> Iterator[tuple[Record, str]]:
        """For a line, the entries and refs of the pinned symbols that it calls."""
        view, file = self._view, place.file
        if not (file and place.line):
            return
        with contextlib.suppress(Unavailable):
            names = calls.names_called("".join(file.lines()[place.line - 1 : place.line]))
            names.discard(calls.last_name(file.at_line(place.line) or ""))  # its own definition
            suspects = self._pinning({f"{name}()" for name in names})
            context = self._checker.context(view, self._tree, profiles.BASELINE)
            for entry in view.live(view.entries_of(suspects)):
                for cited in view.lifecycle.standing(entry):
                    pin = cited.pin
                    is_named = pin and pin.fingerprint and calls.last_name(pin.symbol) in names
                    if pin and is_named and calls.can_see(context, file, pin.path, pin.symbol):
                        yield entry, cited.ref

    def _moved_here(self, place: CodePlace) -> Iterator[Finding]:
        """The findings whose code now lies in the place.

        The move search is slow, so it runs only for entries that cite a missing path, or that
        have pinned a symbol with the name or the code of one in this file.
        """
        view, file = self._view, place.file
        try:
            symbols = self._symbols_as_pinned(file) if file else []
        except Unavailable:
            return
        alike = {key for seen in symbols if (key := fingerprint.likeness(seen.fingerprint))}
        names = {seen.name for seen in symbols}
        suspects = self._pinning(alike | names)
        suspects += view.store.citing_paths([place.path]) if place.names else []
        gone = {path for path in view.store.cited_paths() if self._is_gone(path)}
        suspects += view.store.citing_paths(gone)
        if not suspects or self._is_gone(place.path):
            return

        inside = [file.path] if file else self._tree.files(place.path).keys()
        near = self._checker.context(view, self._tree, profiles.REPORT, moved_into=inside)
        everywhere = self._checker.context(view, self._tree, profiles.REPORT)
        for entry in view.live(view.entries_of(suspects)):
            for versions in view.lifecycle.citations(entry):
                pin, paths = versions[-1].pin, dependencies(versions[-1]).paths
                if pin is None or not paths:
                    continue
                is_lost = not gone.isdisjoint(paths)
                may_be_here = (
                    (is_lost and (not pin.fingerprint or pin.symbol in names or not file))
                    or fingerprint.likeness(pin.fingerprint) in alike
                    # It may have come here under its own name, or taken another name here.
                    or (pin.symbol in names) != (place.path in paths)
                )
                # One file of a folder says too little about where the folder went.
                is_folder = is_lost and not pin.symbol and "." not in pin.path.rpartition("/")[2]
                if is_folder or (
                    may_be_here and self._moved_to(check_citation(near, entry, versions), place)
                ):
                    finding = check_citation(everywhere, entry, versions)
                    if self._moved_to(finding, place):
                        yield finding

    def _symbols_as_pinned(self, file: ParsedFile) -> list[CachedSymbol]:
        """As the newest revision reads them, and each older one by which some pin was made."""
        revisions = file.revisions()
        if not revisions:
            return []
        keys = self._view.store.derived_index("pinned-code", _pinned_symbol_keys)
        older = [each for each in revisions[:-1] if f"revision {each}" in keys]
        return [symbol for each in (*older, revisions[-1]) for symbol in file.symbols(each)]

    def _pinning(self, keys: set[str]) -> list[Record]:
        """The records that have pinned a symbol with one of these `_pinned_symbol_keys`."""
        store = self._view.store
        return store.with_traits("pinned-code", _pinned_symbol_keys, keys) if keys else []

    def _is_gone(self, path: str) -> bool:
        try:
            return self._tree.locate(path).kind == "absent"
        except Unavailable:
            return False

    def _moved_to(self, finding: Finding, place: CodePlace) -> bool:
        moved_to = finding.verdict.facts.get("movedTo")
        if moved_to is None:
            return False
        target = targets.split(moved_to, self._tree)
        path = refs.composed(target.path)
        if path == place.path:
            return not target.name or _overlaps(target.name, place)
        return refs.is_inside(path, place.path) or refs.is_inside(place.path, path)


def _is_in_scope(entry: Record, place: CodePlace) -> bool:
    scope = scope_in(entry.data["scope"]) if "scope" in entry.data else None
    return bool(scope and (scope.reaches_into if place.is_folder else scope.covers)(place.path))


def _closeness(target: Target, paths: set[str], place: CodePlace) -> int | None:
    if place.path in paths:
        if not target.name or target.line:
            return _FILE
        return _SYMBOL if _overlaps(target.name, place) else None
    if place.file is None and any(refs.is_inside(path, place.path) for path in paths):
        return _FILE
    holds_it = not target.tail and any(refs.is_inside(place.path, path) for path in paths)
    return _FOLDER if holds_it else None


def _overlaps(symbol: str, place: CodePlace) -> bool:
    """Whether `symbol` is the place or lies around it or, unless that is a line, inside it."""
    if place.names is None:
        return True
    with contextlib.suppress(Unavailable):
        resolved = place.file.resolve(symbol) if place.file else []
        symbol = resolved[0] if len(resolved) == 1 else symbol
    return any(
        refs.is_spelling_of(name, symbol)
        or name.startswith(symbol + ".")
        or (place.line is None and symbol.startswith(name + "."))
        for name in place.names
    )


def _pinned_symbol_keys(data: Json) -> set[str]:
    """The name and the hash of each pinned symbol, how a call is spelled, and any old revision."""
    pins = [item.get("pin", {}) for item, _ in cited_items(data)]
    hashes = (fingerprint.likeness(pin.get("fingerprint", "")) for pin in pins)
    names = [pin["symbol"] for pin in pins if "symbol" in pin]
    called = (f"{calls.last_name(name)}()" for name in names)
    revisions = {fingerprint.revision_of(pin.get("fingerprint", "")) for pin in pins}
    old = (f"revision {each}" for each in revisions if each != fingerprint.NEWEST)
    return set(filter(None, [*hashes, *names, *called, *old]))
