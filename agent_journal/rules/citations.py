"""`rule` and `until`: citations whose ref is a sentence. What judges them loads on first use."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from agent_journal.citations import online, targets
from agent_journal.citations.citation_type import CitationType
from agent_journal.citations.codebase import not_examined
from agent_journal.git.objects import Unavailable
from agent_journal.git.snapshot import Changes, Snapshot
from agent_journal.model import refs, times
from agent_journal.model.findings import Reason, Verdict
from agent_journal.model.records import Citation, Dependencies, Pin, Record, Violation
from agent_journal.model.refs import Target
from agent_journal.remote.answers import Question
from agent_journal.rules import layout

if TYPE_CHECKING:
    from agent_journal.citations.context import Context
    from agent_journal.model.sentences import FileRule, Rule
    from agent_journal.rules.file_rules import FileRules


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
        reads_beyond_scope = rule.subject in ("import", "dependency", "runtime-dependency")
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
        if rule.subject.endswith("dependency") and layout.affects_manifests(changes):
            return True
        # A file that is excepted still keeps its glob from being empty.
        paths = list(filter(rule.scope._replace(excepted=()).covers, changes))
        try:
            if rule.subject == "import" and _resolution_may_differ(rule, changes, after.snapshot):
                return True
            if not paths:
                return False
            is_deleted = any(changes[path][1] is None for path in paths)
            if is_deleted and not file_rules(after).has_files(rule):
                return True
            is_added = any(changes[path][0] is None for path in paths)
            if (
                is_added
                and self._first_file_counts(rule)
                and not file_rules(before).has_files(rule)
            ):
                return True
            return self._traits(rule, before, paths) != self._traits(rule, after, paths)
        except Unavailable:
            return True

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
            return online.until_closed(context, rule.ticket)
        if not context.profile.code:
            return Verdict(Reason.CODEBASE_SKIPPED, "code was left out of this run")
        if isinstance(rule, Comparison):
            from agent_journal.rules import comparisons

            verdict = comparisons.check(context, citation, rule)
        else:
            from agent_journal.rules.violations import of_outcome, with_places

            outcome = file_rules(context).outcome(rule)
            verdict = of_outcome(rule, outcome, citation.accepted, context.snapshot)
            if context.profile.all_places and verdict.facts.get("places"):
                verdict = with_places(verdict, verdict.violations, len(verdict.violations))
            if context.profile.remarks:
                for remark in (*outcome.remarks, *_slips(rule, verdict, context.snapshot)):
                    context.warn(f"{entry.id}: {remark}" if entry.id else remark)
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

    def _traits(self, rule: FileRule, context: Context, paths: list[str]) -> object:
        """All that these files add to the verdict. A clean file adds nothing, but under `every`."""
        return {
            path: (sorted((hit.text, hit.wanted) for hit in hits), doubt)
            for path, (hits, doubt) in file_rules(context).results_in(rule, paths).items()
            if hits or doubt or rule.quantifier == "every"
        }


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


def _slips(rule: FileRule, verdict: Verdict, snapshot: Snapshot) -> Iterator[str]:
    """The near match of each path that the rule needs, and that is not there."""
    from agent_journal.model.globs import root_of
    from agent_journal.model.refs import path_hint, with_folders

    lacks_files = any(not each.path for each in verdict.violations)
    for root in map(root_of, (*rule.scope.inside * lacks_files, *rule.scope.excepted)):
        is_absent = snapshot.locate(root).kind == "absent"
        if is_absent and (hint := path_hint(root, with_folders(snapshot.tracked()))):
            yield f"{root} does not exist{hint}"


def _module_roots(rule: FileRule) -> frozenset[str]:
    """Where the files lie that an import rule's names may stand for."""
    from agent_journal.model.globs import root_of

    names = (*rule.wanted, *rule.allowed) if rule.subject == "import" else ()
    # `src/db` also names `src/db.ts`, which lies beside it.
    roots = {root_of(name).rpartition("/")[0] or root_of(name) for name in names}
    return frozenset(roots - {""})


def _resolution_may_differ(rule: FileRule, changes: Changes, snapshot: Snapshot) -> bool:
    """Whether an import in an unchanged file may have come to mean one of the rule's names."""
    from agent_journal.model.globs import matches

    if layout.configures_imports(changes):
        return True
    for folder in filter(rule.scope.reaches_into, layout.changed_packages(changes)):
        if not snapshot.files(folder).keys() <= changes.keys():
            return True
    names = [name for name in (*rule.wanted, *rule.allowed) if not name.startswith("*")]
    return any(
        matches(name, path) or matches(name, path.rpartition(".")[0])
        for path in layout.added_or_deleted(changes)
        for name in names
    )


def _is_the_missing(ref: str, verdict: Verdict) -> bool:
    where = verdict.location
    return bool(where) and any(where == (r.path, 0, r.name) for r in refs.readings(ref))


def file_rules(context: Context) -> FileRules:
    return context.once(_open_file_rules)


def _open_file_rules(context: Context) -> FileRules:
    from agent_journal.rules.file_rules import FileRules

    return FileRules(context.snapshot, context.reader.cache, context.progress)
