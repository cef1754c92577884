"""`rule` and `until`: citations whose ref is a sentence. What judges them loads on first use."""

from __future__ import annotations

import contextlib
import re
from typing import TYPE_CHECKING

from agent_journal.citations import targets
from agent_journal.citations.citation_type import CitationType, until_closed
from agent_journal.citations.codebase import not_examined, working_form
from agent_journal.git.objects import Unavailable
from agent_journal.git.snapshot import Changes, Snapshot
from agent_journal.model import refs, times
from agent_journal.model.findings import Reason, Verdict
from agent_journal.model.records import Citation, Dependencies, Pin, Record, Violation
from agent_journal.model.refs import Target
from agent_journal.remote import Question
from agent_journal.rules import layout

if TYPE_CHECKING:
    from agent_journal.citations.context import Context
    from agent_journal.model.sentences import FileRule, Rule
    from agent_journal.rules.file_rules import FileRules
    from agent_journal.rules.searches import FileResult


def _parsed(sentence: str) -> Rule:
    from agent_journal.model.sentences import parse

    return parse(sentence)


def _file_rule(sentence: str) -> FileRule | None:
    from agent_journal.model.sentences import FileRule

    rule = _parsed(sentence)
    return rule if isinstance(rule, FileRule) else None


def _refs_of(sentence: str) -> tuple[str, ...]:
    from agent_journal.model.sentences import Comparison

    rule = _parsed(sentence)
    return rule.refs if isinstance(rule, Comparison) else ()


class RuleCitation(CitationType):
    is_opt_in = False

    def check(self, context: Context, entry: Record, citation: Citation) -> Verdict:
        if entry.expired(context.now):
            return Verdict(Reason.EXPIRED, f"it expired on {entry.data['expiry']}, so this rests")
        try:
            return self._judge(context, entry, citation)
        except Unavailable as error:
            return not_examined(error)

    def dependencies(self, ref: str, pin: Pin | None) -> Dependencies:
        rule = _file_rule(ref)
        if rule is None:
            paths = (path for each in _refs_of(ref) for path in refs.cited_paths(each, ""))
            return Dependencies(frozenset(paths))
        # A chain may lead through any file, and a manifest may include any.
        if rule.indirectly or rule.subject in ("layers", "dependency", "runtime-dependency"):
            return Dependencies(roots=frozenset([""]), layout=True)
        reads_beyond_scope = rule.subject not in ("text", "match", "path", "change")
        return Dependencies(roots=rule.scope.roots | _module_roots(rule), layout=reads_beyond_scope)

    def targets(self, citation: Citation, snapshot: Snapshot) -> list[Target]:
        return [targets.split(ref, snapshot) for ref in _refs_of(citation.ref)]

    def covers(self, citation: Citation, path: str, *, is_folder: bool) -> bool:
        from agent_journal.rules.file_rules import may_apply

        rule = _file_rule(citation.ref)
        if rule is None:
            return False
        if is_folder:
            return rule.scope.reaches_into(path)
        return rule.scope.covers(path) and may_apply(rule, path)

    def is_affected(
        self, citation: Citation, changes: Changes, before: Context, after: Context
    ) -> bool:
        """Only the changed files are read: a rule that finds the same in them is as it was."""
        rule = _file_rule(citation.ref)
        if rule is None:
            return False
        if rule.subject == "change":
            return after.branch_start is not None
        then, now = file_rules(before), file_rules(after)
        try:
            if rule.follows_imports:
                return _alters_chains(rule, changes, then, now)
            if self._reaches_unchanged_files(rule, changes, then, now):
                return True
            return self._alters_changed_files(rule, citation, changes, then, now)
        except Unavailable:
            return True

    def _reaches_unchanged_files(
        self, rule: FileRule, changes: Changes, then: FileRules, now: FileRules
    ) -> bool:
        if rule.subject.endswith("dependency"):
            texts = (each.tree.read(path) or b"" for path in changes for each in (then, now))
            return layout.affects_manifests(changes) or any(map(layout.is_package_list, texts))
        if rule.subject not in ("import", "use", "call"):
            return False
        names = rule.wanted
        if rule.subject != "import":  # Any part of such a NAME may be the module's.
            names = tuple(part for name in names for part in re.findall(r"[\w*-]+", name))
        is_ban = rule.quantifier == "no" and not rule.allowed and not self._first_file_counts(rule)
        if layout.may_resolve_differently(changes, then.tree.snapshot, names if is_ban else None):
            return True
        from agent_journal.code import family
        from agent_journal.code.references import QUALIFYING
        from agent_journal.rules.import_search import ImportIndex

        # A type belongs to the file that declares it.
        return any(
            then.tree.shared(ImportIndex).references(path, old).namespace
            != now.tree.shared(ImportIndex).references(path, new).namespace
            for path, (old, new) in changes.items()
            if old and new and family(path) in QUALIFYING
        )

    def _alters_changed_files(
        self, rule: FileRule, citation: Citation, changes: Changes, then: FileRules, now: FileRules
    ) -> bool:
        # A file that is excepted still keeps its glob from being empty.
        paths = list(filter(rule.scope._replace(excepted=(), ignoring=()).covers, changes))
        if not paths:
            return False
        old, new = then.results_in(rule, paths), now.results_in(rule, paths)
        if _traits(rule, old) != _traits(rule, new):
            return True
        added = {path for path in paths if changes[path][0] is None}
        # What was accepted under an old name depends on that file, and on the new one.
        if accepted := {each.path for each in citation.accepted}:
            troubled = {path for path, result in new.items() if any(result)}
            if added & accepted or troubled - accepted:
                return True
        # The last file may have left the scope, or the first have entered it.
        lost = old.keys() - new.keys() or any(changes[path][1] is None for path in paths)
        if lost and not now.has_files(rule):
            return True
        gained = bool(new.keys() - old.keys() or added)
        return gained and self._first_file_counts(rule) and not then.has_files(rule)

    def newly_broken(self, context: Context, before: Verdict, after: Verdict) -> Verdict | None:
        from agent_journal.rules.violations import newly_broken

        return newly_broken(before, after, context.snapshot)

    def violations_in(self, context: Context, citation: Citation, path: str) -> list[Violation]:
        rule = _file_rule(citation.ref)
        return file_rules(context).violations_in(rule, path) if rule else []

    def followed(self, citation: Citation, verdict: Verdict) -> str | None:
        moved_to = verdict.facts.get("movedTo")
        gone = [each for each in _refs_of(citation.ref) if _is_the_missing(each, verdict)]
        return citation.ref.replace(gone[0], moved_to, 1) if moved_to and gone else None

    def _judge(self, context: Context, entry: Record, citation: Citation) -> Verdict:
        from agent_journal.model.sentences import Closed, Comparison, Day

        rule = _parsed(citation.ref)
        if isinstance(rule, Day):
            if times.stamp(context.now)[:10] < rule.day:
                return Verdict(Reason.NOT_DUE, "that day has not come")
            return Verdict(Reason.DUE, "that day has come", facts={"advisory": True})
        if isinstance(rule, Closed):
            return until_closed(context, rule.ticket)
        if not context.profile.code:
            return Verdict(Reason.CODEBASE_SKIPPED, "code was left out of this run")
        if isinstance(rule, Comparison):
            from agent_journal.rules import comparisons

            verdict = comparisons.check(context, citation, rule)
        else:
            verdict = _check_files(context, entry, citation, rule)
        return self._unless_waiting(context, entry, citation, verdict)

    def _unless_waiting(
        self, context: Context, entry: Record, citation: Citation, verdict: Verdict
    ) -> Verdict:
        """A new rule may speak of new code. It is not broken while both wait to be committed."""
        if verdict.troubled and context.is_uncommitted(citation):
            working = context.in_working_files
            if working and not self._judge(working, entry, citation).troubled:
                detail = "it holds in the working files, which are not committed yet"
                return Verdict(Reason.UNCOMMITTED, detail)
        return verdict

    def _first_file_counts(self, rule: FileRule) -> bool:
        """Whether the first file in an empty scope can raise an alarm, however clean it is."""
        return rule.quantifier == "some"


class UntilCitation(RuleCitation):
    """A condition is a rule read the other way round: the entry is due once it holds."""

    def check(self, context: Context, entry: Record, citation: Citation) -> Verdict:
        verdict = super().check(context, entry, citation)
        if verdict.reason is Reason.HOLDS:
            detail = "it has come true" + verdict.detail.removeprefix("holds")
            return verdict._replace(reason=Reason.DUE, detail=detail)
        if verdict.reason is Reason.VIOLATED:
            return Verdict(
                Reason.NOT_DUE, "not true yet", facts={"examined": verdict.facts["examined"]}
            )
        if verdict.reason is Reason.EMPTY_SCOPE:
            empty = tuple(each for each in verdict.violations if not each.path)
            return Verdict(verdict.reason, verdict.detail, violations=empty)
        return verdict

    def question(self, citation: Citation) -> Question | None:
        from agent_journal.model.sentences import Closed

        rule = _parsed(citation.ref)
        return Question(rule.ticket, is_ticket=True) if isinstance(rule, Closed) else None

    def _first_file_counts(self, rule: FileRule) -> bool:
        return True

    def _unless_waiting(
        self, context: Context, entry: Record, citation: Citation, verdict: Verdict
    ) -> Verdict:
        if verdict.reason is Reason.VIOLATED:
            return verdict
        return super()._unless_waiting(context, entry, citation, verdict)


def slips(context: Context, sentence: str) -> list[str]:
    """Signs that a rule could never fail. Finding them may take a look at the whole repository."""
    from agent_journal.rules.slips import slips

    with contextlib.suppress(Unavailable):
        return [*slips(rule, file_rules(context))] if (rule := _file_rule(sentence)) else []
    return []


def _check_files(context: Context, entry: Record, citation: Citation, rule: FileRule) -> Verdict:
    from agent_journal.rules.file_rules import check_branch, missing_paths
    from agent_journal.rules.violations import of_outcome, with_places

    if rule.subject == "change":
        return check_branch(context, rule, file_rules(context).tree)
    outcome = file_rules(context).outcome(rule)
    if rule.follows_imports:  # The import that closed a cycle is shown before the others.
        by_age = sorted(outcome.violations, key=lambda each: each.path not in context.changed)
        outcome = outcome._replace(violations=by_age)
    verdict = of_outcome(rule, outcome, citation.accepted, context.snapshot)
    if context.profile.all_places and verdict.facts.get("places"):
        verdict = with_places(verdict, verdict.violations, len(verdict.violations))
    if context.profile.remarks:
        for remark in (*outcome.remarks, *missing_paths(rule, verdict, context.snapshot)):
            context.warn(f"{entry.id}: {remark}" if entry.id else remark)
    return verdict


def _module_roots(rule: FileRule) -> frozenset[str]:
    """Where the files lie that an import rule's names may stand for."""
    from agent_journal.model.globs import root_of

    names = (*rule.wanted, *rule.allowed) if rule.subject == "import" else ()
    # `src/db` also names `src/db.ts`, which lies beside it.
    roots = {root_of(name).rpartition("/")[0] or root_of(name) for name in names}
    return frozenset(roots if any("/" in name for name in names) else roots - {""})


def _alters_chains(rule: FileRule, changes: Changes, then: FileRules, now: FileRules) -> bool:
    """Most commits leave all imports as they are, which shows without the graph."""
    from agent_journal.rules.import_search import ImportIndex

    paths = [*filter(rule.scope.covers, changes)] if rule.subject == "cycle" else [*changes]
    before, after = (each.tree.shared(ImportIndex) for each in (then, now))
    if layout.may_reach_unchanged_files(changes) or before.links(paths) != after.links(paths):
        return True
    if not rule.indirectly:
        return False
    # Code may also reach a NAME through a module that it imports already.
    direct = rule._replace(scope=rule.scope._replace(inside=(), excepted=()))
    old, new = (_traits(rule, each.results_in(direct, paths)) for each in (then, now))
    return old != new


def _traits(rule: FileRule, results: dict[str, FileResult]) -> object:
    """All that some files add to the verdict. A clean file adds nothing, but under `every`."""
    return {
        path: (sorted(hit[1:] for hit in hits), doubt)
        for path, (hits, doubt) in results.items()
        if hits or doubt or rule.quantifier == "every"
    }


def _is_the_missing(ref: str, verdict: Verdict) -> bool:
    where = verdict.location
    return bool(where) and any(where == (r.path, 0, r.name) for r in refs.readings(ref))


def file_rules(context: Context) -> FileRules:
    return context.once(_open_file_rules)


def _open_file_rules(context: Context) -> FileRules:
    from agent_journal.rules.file_rules import FileRules
    from agent_journal.rules.searches import RuleTree

    def plain_text(path: str) -> bytes | None:
        working = working_form(context, context.reader.file(context.snapshot, path))
        return working.content() if working else None

    return FileRules(RuleTree(context.snapshot, context.reader.cache, context.progress, plain_text))
