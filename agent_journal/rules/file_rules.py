"""Rules about the files of a scope: what breaks them in one version of the repository."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Collection
from functools import cached_property
from typing import TYPE_CHECKING

from agent_journal import code
from agent_journal.git.objects import Node, Unavailable, blob_id
from agent_journal.model.globs import Scope, root_of, with_contents
from agent_journal.model.records import Violation
from agent_journal.model.sentences import FileRule
from agent_journal.model.wording import Progress
from agent_journal.rules.searches import FileResult, Hit, PathSearch, RuleTree, Search
from agent_journal.rules.violations import Outcome, fingerprint_of, masked_text, text_key
from agent_journal.store.cache import Cache

if TYPE_CHECKING:
    from agent_journal.code.manifests.reading import Manifest
    from agent_journal.rules.import_graph import ImportGraph
    from agent_journal.rules.import_search import ImportIndex

_LACKS = {
    "import": ("does not import", "no file imports"),
    "use": ("does not use", "no file uses"),
    "call": ("has no such call of", "no file has such a call of"),
    "text": ("lacks", "no file has"),
    "match": ("has no match for", "no file has a match for"),
    "dependency": ("does not declare", "no manifest declares"),
    "runtime-dependency": ("does not need", "no manifest needs"),
    "path": ("", "no file matches"),
}


def may_apply(rule: FileRule, path: str) -> bool:
    """Whether the rule looks at a file of this name, if that is in its scope."""
    if rule.subject == "import" or rule.follows_imports:
        from agent_journal.rules.import_search import ImportSearch

        return ImportSearch.may_apply(path)
    if rule.subject in ("use", "call"):
        from agent_journal.rules.use_search import UseSearch

        return UseSearch.may_apply(path)
    if rule.subject.endswith("dependency"):
        from agent_journal.rules.dependency_search import DependencySearch

        return DependencySearch.may_apply(path)
    return True


class FileRules:
    """Judges rules in one snapshot."""

    def __init__(self, tree: RuleTree, cache: Cache, progress: Progress) -> None:
        self.tree = tree
        self._cache = cache
        self._progress = progress
        self._outcomes: dict[FileRule, Outcome] = {}
        self._manifests: dict[str, Manifest] = {}

    def outcome(self, rule: FileRule) -> Outcome:
        if rule not in self._outcomes:
            self._outcomes[rule] = self._remembered(rule)
        return self._outcomes[rule]

    def results_in(self, rule: FileRule, paths: Collection[str]) -> dict[str, FileResult]:
        """What the rule finds in a few files, without a look at the rest of its scope."""
        files = self.tree.among(rule.scope, paths)
        return self._search(rule).run(files, self._progress, whole_scope=False) if files else {}

    def violations_in(self, rule: FileRule, path: str) -> list[Violation]:
        if rule.follows_imports:
            return [each for each in self.outcome(rule).violations if each.path == path]
        files = self.tree.among(rule.scope, [path])
        return self._violations(rule, files, self.results_in(rule, files))

    def has_files(self, rule: FileRule) -> bool:
        """Whether every glob matches, and the rule has something to look at."""
        applicable = self._search(rule).applicable(self.tree.in_scope(rule.scope))
        return not self._empty_globs(rule) and any(self.results_in(rule, [p]) for p in applicable)

    def imported_modules(self, rule: FileRule) -> set[str]:
        """All that the files in its scope import."""
        found = []
        files = self._search(rule).applicable(self.tree.in_scope(rule.scope))
        self.imports.read(files, self._progress)
        for path in files.keys() - self.tree.filtered(files):  # These are never quoted.
            with contextlib.suppress(Unavailable):
                found.append(self.imports.imports(path, files[path]))
        return {each.module for file in found if file for each in file.imports}

    def declared_packages(self) -> set[str]:
        """The names of the dependencies in all manifests."""
        every = self.outcome(FileRule("dependency", "no", ("*",), Scope())).violations
        return {each.text.partition(" ")[0] for each in every}

    def _remembered(self, rule: FileRule) -> Outcome:
        """A commit never changes, so a second run on it lists and reads nothing."""
        snapshot = self.tree.snapshot
        if snapshot.kind != "commit":
            return self._judge(rule)
        key = f"rule:{code.stamp('')}:{snapshot.commit}:{blob_id(ascii(rule).encode())}"
        if cached := self._cache.get(key):
            known = Outcome(*cached)
            return known._replace(violations=[Violation(*each) for each in known.violations])
        outcome = self._judge(rule)
        # A chain is worked out only if it is shown, and that takes the graph.
        if not (self.tree.has_gaps or (rule.follows_imports and outcome.violations)):
            self._cache.put(key, outcome)
        return outcome

    def _judge(self, rule: FileRule) -> Outcome:
        files = self.tree.in_scope(rule.scope)
        if rule.follows_imports:
            from agent_journal.rules.graph_search import search

            results = search(rule, files, self.graph, self._progress)
        else:
            results = self._search(rule).run(files, self._progress, whole_scope=True)
        doubts = {path: self._shown(path, r.doubt) for path, r in results.items() if r.doubt}
        examined = len(results) - len(doubts)
        if rule.quantifier == "some":
            found = {hit.wanted for result in results.values() for hit in result.hits}
            lacking = [name for name in rule.wanted if name not in found]
            # A file that could not be judged may have what is lacking, and can add nothing else.
            doubts = doubts if lacking else {}
            words = _LACKS[rule.subject][1]
            violations = [] if doubts else [Violation("", f"{words} {name}") for name in lacking]
        else:
            violations = self._violations(rule, files, results)
        return Outcome(violations, examined, doubts, self._empty_globs(rule), self._remarks(rule))

    def _shown(self, path: str, doubt: str) -> str:
        """A doubt that starts with a place may quote what stands there."""
        place = re.match(r"(.+?):\d+: ", doubt)
        if place and self.tree.filtered([path, place[1]]):
            return f"{place[0]}not shown, since git stores the file through a filter"
        return masked_text(doubt)

    def _violations(
        self, rule: FileRule, files: dict[str, Node], results: dict[str, FileResult]
    ) -> list[Violation]:
        violations = []
        if rule.follows_imports:  # One question for all of them is far quicker.
            self.tree.filtered(path for path, result in results.items() if result.hits)
        for path, (hits, doubt) in results.items():
            if rule.quantifier != "no":
                lacking = [name for name in rule.wanted if all(h.wanted != name for h in hits)]
                words = _LACKS[rule.subject][0]
                hits = [] if doubt else [Hit(1, f"{words} {name}", name) for name in lacking]
            if hits:
                violations += self._in_file(rule, path, files[path], hits)
        return violations

    def _in_file(self, rule: FileRule, path: str, node: Node, hits: list[Hit]) -> list[Violation]:
        blob, is_quote = self.tree.oid(path, node), rule.subject != "path"
        driver = self.tree.filtered([path]).get(path) if is_quote else None
        found = []
        distinct = {hit._replace(wanted="", chain=None): hit for hit in hits}
        for line, text, _, fingerprint, old_key, chain in distinct.values():
            shown = f"(not shown: git stores the file through {driver})" if driver else text
            fingerprint = fingerprint or fingerprint_of(text)
            old_key = old_key or (text_key(text) if driver else "")
            shown = masked_text(shown)
            found.append(Violation(path, shown, blob, line, fingerprint, old_key, chain))
        return found

    def _empty_globs(self, rule: FileRule) -> list[str]:
        if rule.wanted and rule.subject in ("layers", "cycle"):
            return [g for g in rule.wanted if not any(map(self.tree.matching, with_contents(g)))]
        inside = () if rule.subject == "path" else rule.scope.inside
        return [glob for glob in inside if not self.tree.matching(glob)]

    def _remarks(self, rule: FileRule) -> list[str]:
        tree = self.tree
        remarks = [
            f"except {glob} matches no file"
            for glob in rule.scope.excepted
            if not tree.matching(glob)
        ]
        for glob in rule.scope.inside:
            is_at_root = "/" not in glob and glob.startswith("*.")
            if is_at_root and len(tree.matching(f"**/{glob}")) > len(tree.matching(glob)):
                remarks.append(f"{glob} means the root's files alone; **/{glob} means all")
        for name in rule.wanted if rule.subject == "import" else ():
            top, slash, _ = root_of(name).partition("/")
            in_repository = slash and top != ".." and tree.is_folder(top)
            if in_repository and not self.imports.place(name).files:
                remarks.append(f"{name} is no path here; if it moved, change the rule")
        return remarks

    def _search(self, rule: FileRule) -> Search:
        if rule.subject == "import":
            from agent_journal.rules.import_search import ImportSearch

            return ImportSearch(rule, self.tree, self.imports)
        if rule.subject in ("use", "call"):
            from agent_journal.rules.use_search import UseSearch

            return UseSearch(rule, self.tree, self.imports, self._cache)
        if rule.subject in ("text", "match"):
            from agent_journal.rules.text_search import TextSearch

            return TextSearch(rule, self.tree, self._cache)
        if rule.subject == "path":
            return PathSearch(rule, self.tree)
        from agent_journal.rules.dependency_search import DependencySearch

        return DependencySearch(rule, self.tree, self._manifests, self._cache)

    @cached_property
    def graph(self) -> ImportGraph:
        from agent_journal.rules.import_graph import ImportGraph

        return ImportGraph(self.tree, self.imports, self._cache)

    @cached_property
    def imports(self) -> ImportIndex:
        from agent_journal.rules.import_search import ImportIndex

        def declared() -> set[str]:
            return {re.sub("[-_]", ".", name).lower() for name in self.declared_packages()}

        return ImportIndex(self.tree, self._cache, declared)
