"""Rules about the files of a scope: what breaks them in one version, or on one branch."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Collection, Iterator

from agent_journal.citations import targets
from agent_journal.citations.context import Context
from agent_journal.citations.parsed_files import Focus
from agent_journal.citations.targets import path_hint
from agent_journal.git.objects import Node, Unavailable
from agent_journal.git.snapshot import Snapshot
from agent_journal.model import globs, refs
from agent_journal.model.findings import Location, Reason, Verdict
from agent_journal.model.globs import Scope, root_of, with_contents
from agent_journal.model.records import Violation
from agent_journal.model.sentences import FileRule
from agent_journal.model.wording import listing
from agent_journal.rules.searches import (
    FileResult,
    Hit,
    Nodes,
    PathSearch,
    RuleTree,
    Search,
    cache_key,
)
from agent_journal.rules.violations import (
    Outcome,
    fingerprint_of,
    masked_text,
    of_outcome,
    text_key,
)

# By subject, how a violation starts if one file lacks it, and if all do.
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


def search_type(rule: FileRule) -> type[Search]:
    """Each search loads when a rule first needs it."""
    if rule.subject == "import" or rule.follows_imports:
        from agent_journal.rules.import_search import ImportSearch

        return ImportSearch
    if rule.subject in ("use", "call"):
        from agent_journal.rules.use_search import UseSearch

        return UseSearch
    if rule.subject in ("text", "match"):
        from agent_journal.rules.text_search import TextSearch

        return TextSearch
    if rule.subject.endswith("dependency"):
        from agent_journal.rules.dependency_search import DependencySearch

        return DependencySearch
    return PathSearch


def may_apply(rule: FileRule, path: str) -> bool:
    """Whether the rule looks at a file of this name, if that is in its scope."""
    # `why` asks this of every rule, and need not load the search for text.
    return rule.subject in ("text", "match") or search_type(rule).may_apply(path)


class FileRules:
    """Judges rules in one snapshot."""

    def __init__(self, tree: RuleTree) -> None:
        self.tree = tree
        self._outcomes: dict[FileRule, Outcome] = {}

    def outcome(self, rule: FileRule) -> Outcome:
        if rule not in self._outcomes:
            self._outcomes[rule] = self._remembered(rule)
        return self._outcomes[rule]

    def results_in(self, rule: FileRule, paths: Collection[str]) -> dict[str, FileResult]:
        """What the rule finds in a few files, without a look at the rest of its scope."""
        files = self.tree.among(rule.scope, paths)
        return self._search(rule).run(files, whole_scope=False) if files else {}

    def violations_in(self, rule: FileRule, path: str) -> list[Violation]:
        if rule.follows_imports:
            return [each for each in self.outcome(rule).violations if each.path == path]
        files = self.tree.among(rule.scope, [path])
        return self._violations(rule, files, self.results_in(rule, files))

    def has_files(self, rule: FileRule) -> bool:
        """Whether every glob matches, and the rule has something to look at."""
        applicable = self._search(rule).applicable(self.tree.in_scope(rule.scope))
        return not self._empty_globs(rule) and any(self.results_in(rule, [p]) for p in applicable)

    def _remembered(self, rule: FileRule) -> Outcome:
        """A commit never changes, so a second run on it lists and reads nothing."""
        snapshot = self.tree.snapshot
        if snapshot.kind != "commit":
            return self._judge(rule)
        key = cache_key("rule", (snapshot.commit, rule))
        if cached := self.tree.cache.get(key):
            known = Outcome(*cached)
            return known._replace(violations=[Violation(*each) for each in known.violations])
        outcome = self._judge(rule)
        # A chain is worked out only if it is shown, and that takes the graph.
        if not (self.tree.has_gaps or (rule.follows_imports and outcome.violations)):
            self.tree.cache.put(key, outcome)
        return outcome

    def _judge(self, rule: FileRule) -> Outcome:
        files = self.tree.in_scope(rule.scope)
        if rule.follows_imports:
            from agent_journal.rules.chains import search

            results = search(rule, files, self.tree)
        else:
            results = self._search(rule).run(files, whole_scope=True)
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
        if place and (self.tree.filter_of(path) or self.tree.filter_of(place[1])):
            return f"{place[0]}not shown, since git stores the file through a filter"
        return masked_text(doubt)

    def _violations(
        self, rule: FileRule, files: Nodes, results: dict[str, FileResult]
    ) -> list[Violation]:
        violations = []
        if rule.follows_imports:
            self.tree.expect(path for path, result in results.items() if result.hits)
        for path, (hits, doubt) in results.items():
            if rule.quantifier != "no":
                lacking = [name for name in rule.wanted if all(h.wanted != name for h in hits)]
                words = _LACKS[rule.subject][0]
                hits = [] if doubt else [Hit(1, f"{words} {name}", name) for name in lacking]
            if hits:
                violations += self._in_file(rule, path, files[path], hits)
        return violations

    def _in_file(self, rule: FileRule, path: str, node: Node, hits: list[Hit]) -> list[Violation]:
        blob = self.tree.oid(path, node)
        driver = "" if rule.subject == "path" else self.tree.filter_of(path)  # A path is no quote.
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
            from agent_journal.rules.import_search import Place

            top, slash, _ = root_of(name).partition("/")
            in_repository = slash and top != ".." and tree.is_folder(top)
            if in_repository and not Place(name, tree).files:
                remarks.append(f"{name} is no path here; if it moved, change the rule")
        return remarks

    def _search(self, rule: FileRule) -> Search:
        return search_type(rule)(rule, self.tree)


def missing_paths(rule: FileRule, verdict: Verdict, snapshot: Snapshot) -> Iterator[str]:
    """The near match of each path that the rule needs, and that is not there."""
    lacks_files = any(not each.path for each in verdict.violations)
    needed = rule.scope.inside if lacks_files else ()
    for root in map(root_of, (*needed, *rule.scope.excepted)):
        is_absent = snapshot.locate(root).kind == "absent"
        if is_absent and (hint := path_hint(root, refs.with_folders(snapshot.files()))):
            yield f"{root} does not exist{hint}"


# `change REF… needs GLOB…` is about a whole branch, and no single version can break it.


def check_branch(context: Context, rule: FileRule, tree: RuleTree) -> Verdict:
    end, start = context.snapshot, context.branch_start
    named = [targets.split(ref, end) for ref in rule.wanted]
    empty = [target.path for target in named if not tree.matching(target.path)]
    for target in named:
        is_there = target.name and target.path not in empty
        if is_there and not context.reader.file(end, target.path).resolve(target.name):
            detail = (
                f"{target.path} does not define {target.name}, so the rule checks nothing there"
            )
            return Verdict(Reason.SYMBOL_MISSING, detail, Location(target.path))
    if not (start or empty):
        return Verdict(Reason.NEEDS_BRANCH, "only diff and decay --changed can judge it")
    found = [*_unpaired(context, rule, named, start)] if start else []
    if not (found or empty):
        return Verdict(Reason.HOLDS, "holds", facts={"examined": len(context.changed)})
    return of_outcome(rule, Outcome(found, len(context.changed), {}, empty, []), (), end)


def _unpaired(
    context: Context, rule: FileRule, named: list[refs.Target], start: Snapshot
) -> Iterator[Violation]:
    blobs = {
        path: (start.oid(path), context.snapshot.oid(path)) for path in sorted(context.changed)
    }
    edited = [path for path, (old, new) in blobs.items() if old != new]
    if any(map(Scope(rule.needs, rule.scope.excepted).covers, edited)):
        return
    edited = [*filter(rule.scope.covers, edited)]
    sides = {blobs[path] for path in edited}
    for path in edited:
        if blobs[path][::-1] in sides and "" in blobs[path]:
            continue  # It was only renamed.
        for target in (each for each in named if globs.matches(each.path, path)):
            old, _ = _meaning(context, start, path, target)
            new, line = _meaning(context, context.snapshot, path, target)
            if old != new:
                what = f"{target.name} changed" if target.name else "it changed"
                text = f"{what}, and no file in {listing([*rule.needs])} did"
                yield Violation(path, masked_text(text), blobs[path][1], line)


def _meaning(
    context: Context, snapshot: Snapshot, path: str, target: refs.Target
) -> tuple[list[str], int]:
    """What stays the same under a change of layout or comments, and the line on which it starts."""
    with contextlib.suppress(Unavailable):
        if snapshot.oid(path):
            file = context.reader.file(snapshot, path)
            names = file.resolve(target.name) if target.name else []
            parts = [*map(file.symbol, names)] if target.name else [file.excerpt(Focus())]
            return [p.fingerprint for p in parts if p], next((p.spans[0][0] for p in parts if p), 1)
    return [snapshot.oid(path)], 1  # What cannot be read has changed if its bytes have.
