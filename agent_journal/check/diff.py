"""`diff`: what a branch does to the journal, and to the code that the journal cites.

Both ends of the change are checked in full. Each part of the result compares those two `Side`s.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from agent_journal.citations import covered, profiles
from agent_journal.citations.context import Context
from agent_journal.code import fingerprint
from agent_journal.git import history, snapshot
from agent_journal.git.objects import Unavailable
from agent_journal.git.snapshot import Changes, CommitSnapshot
from agent_journal.model import kinds, refs
from agent_journal.model.errors import UsageError
from agent_journal.model.findings import PASSING, Finding, FindingKey, Reason, by_entry
from agent_journal.model.globs import scope_in
from agent_journal.model.kinds import CONFIG, JOURNAL_FOLDER, Settings, in_journal
from agent_journal.model.records import Citation, Record, RecordKey, Violation
from agent_journal.model.wording import count, listing
from agent_journal.session import Session, symbol_diff
from agent_journal.session.calls import ChangedCallees, ChangedCalls
from agent_journal.session.checker import Checker
from agent_journal.session.verdicts import (
    CITATION_TYPES,
    check_citation,
    check_entries,
    cited_code,
    dependencies,
    effect_of_change,
)
from agent_journal.session.view import View, describe_briefly, describe_entry, new_rivalries

if TYPE_CHECKING:
    from agent_journal import results

_MAX_DIFFS = 200
_CLOSEST_FIRST = ("symbol", "caller", "callee", "file", "folder", "scope")
_CHANGED_AND_PASSING = (Reason.ELSEWHERE, Reason.LIVING, Reason.IGNORED_CHANGE, Reason.EQUIVALENT)


class Side:
    """One end of a change: its journal, its code, and what checking the two gives."""

    def __init__(self, view: View, context: Context) -> None:
        self.view = view
        self.context = context
        self.tree = context.snapshot
        self.records = {record.key: record for record in view.records()}
        self.findings = {finding.key: finding for finding in check_entries(context, view.entries())}


def diff(
    session: Session, base: str, head: str | None = None, all_places: bool = False
) -> results.DiffResult:
    repo, checker = session.repo, session.checker
    if head is None and ".." in base and repo.resolve(base) is None:
        base, _, head = base.replace("...", "..").partition("..")
    tip, other = repo.commit(head or "HEAD"), repo.commit(base)
    fork = history.merge_base(repo, other, tip)
    if fork is None:
        hint = "; the clone is shallow: git fetch --unshallow" if repo.shallow else ""
        raise UsageError(f"{base} and {head or 'HEAD'} have no commit in common{hint}")
    changes = snapshot.changes_between(repo, fork, tip)
    start, end = CommitSnapshot(repo, fork), CommitSnapshot(repo, tip)
    old, new = checker.view_at(start), checker.view_at(end)
    changed_settings = list(_changed_settings(old.store.settings, new.store.settings))
    # A branch must not be able to switch off its own check, so both ends get its target's settings.
    target = old if other == fork else checker.view_at(CommitSnapshot(repo, other))
    old.store.settings = new.store.settings = target.store.settings
    if repo.objects.is_partial:
        _require_records({tip: new, fork: old}, snapshot.command_to_fetch(fork, tip), changes)
    before = Side(old, checker.context(old, start, profiles.BASELINE, moved_into=changes.keys()))
    profile = profiles.CHANGE._replace(all_places=all_places)
    context = checker.context(new, end, profile, moved_into=changes.keys())
    context.branch_start = start
    after = Side(new, context)
    pins = [f.citation.pin for f in after.findings.values() if f.citation.pin]
    calls = ChangedCalls(context, start, changes, pins)
    return {
        "base": fork,
        "head": tip,
        "weakened": changed_settings + _weakened(before, after),
        "rivals": _rivals_once_merged(checker, old, new, target),
        "entries": _changed_entries(before, after),
        "reaffirmed": _reaffirmed(before, after),
        **_changed_findings(before, after, calls),
        "nearby": _Nearby(before, after, changes, calls).entries(),
        "uncommitted": 0 if head else len(session.uncommitted_alarms()),
        **session.problems(new),
    }


def _require_records(views: dict[str, View], fetch_changes: str, changed: Collection[str]) -> None:
    """A record that a partial clone lacks on one side would seem added or removed."""
    for commit, view in views.items():
        for problem in view.damage:
            if problem.code == "not-fetched":
                widen = f"git sparse-checkout add {JOURNAL_FOLDER}"
                fetch = fetch_changes if problem.path in changed else widen
                lacks = f"this partial clone lacks {problem.path} as of {commit[:7]}"
                raise UsageError(f"{lacks}: {fetch} fetches it")


def _rivals_once_merged(
    checker: Checker, fork: View, tip: View, target: View
) -> list[results.Rivalry]:
    """Those that the branch brings, also against what its target has gained since they parted."""
    old, own, theirs = (view.store.files.records for view in (fork, tip, target))
    if own == old:
        return []
    kept = {path: oid for path, oid in theirs.items() if path in own or path not in old}
    merged = kept | {path: oid for path, oid in own.items() if old.get(path) != oid}
    return new_rivalries(checker.view(tip.store.files._replace(records=merged)), [target])


# What the change does to the findings.


def _changed_findings(before: Side, after: Side, calls: ChangedCalls) -> results.ChangedFindings:
    groups: results.ChangedFindings = {
        "broken": [],
        "repaired": [],
        "touched": [],
        "unchecked": [],
        "alreadyStale": 0,
        "endangered": [],
    }
    endangered = {}
    for key, found in after.findings.items():
        old = before.findings.get(key)
        was = old.verdict.status if old else None
        effect = effect_of_change(after.context, before.tree, old, found)
        if effect is None:
            groups["alreadyStale"] += found.verdict.troubled
            continue
        kind, finding = effect
        if kind in ("repaired", "unchecked"):
            groups[kind].append({**finding.to_json(), "record": finding.entry.path, "was": was})
            continue
        then, now = cited_code(after.context, before.tree, old, finding)
        few = len(groups["broken"]) + len(groups["touched"]) < _MAX_DIFFS
        change = symbol_diff.between(then, now) if few else None
        edited = calls.of(finding.citation.pin) if few else []
        shown: results.WorsenedFinding = {
            **finding.to_json(),
            "was": was,
            "diff": change,
            "calls": edited,
        }
        # An annotation belongs on the code, or where the code was.
        if now:
            shown["line"], shown["at"] = now.line, now.file.path
        elif then and "method" in shown:
            shown["line"] = then.line
        groups[kind].append(shown)
        endangered[finding.entry.path] = finding.entry
    groups["endangered"] = [describe_entry(after.view.lifecycle, e) for e in endangered.values()]
    return groups


class _Link(NamedTuple):
    """How an entry lies near the change."""

    reason: results.Nearness
    ref: str
    detail: str
    at: str  # a changed file


class _Nearby:
    """Finds the entries that still pass, but lie so close to the change as to be worth a look."""

    def __init__(self, before: Side, after: Side, changes: Changes, calls: ChangedCalls) -> None:
        self._before, self._after, self._calls = before, after, calls
        changes = {path: nodes for path, nodes in changes.items() if not in_journal(path)}
        self._files = {refs.composed(path): path for path in changes}
        self._folders = {
            folder: path for name, path in self._files.items() for folder in refs.folders_of(name)
        }
        self._callees = ChangedCallees(after.context, before.tree, changes)

    def entries(self) -> list[results.NearbyEntry]:
        """Each with its closest link, and the closest first."""
        view, findings = self._after.view, by_entry(self._after.findings.values())
        found: list[results.NearbyEntry] = []
        for entry in view.live(view.entries()) if self._files else ():
            own = findings.get(entry.path, [])
            if entry.key not in self._before.records or any(map(self._is_shown_already, own)):
                continue
            if links := list(self._links(entry, own)):
                reason, ref, detail, at = min(links, key=lambda it: _CLOSEST_FIRST.index(it.reason))
                found.append(
                    {
                        **describe_briefly(entry),
                        "reason": reason,
                        "ref": ref,
                        "detail": detail,
                        "at": at,
                        "record": entry.path,
                    }
                )
        return sorted(found, key=lambda entry: _CLOSEST_FIRST.index(entry["reason"]))

    def _is_shown_already(self, now: Finding) -> bool:
        """As an alarm, as unchecked, as repaired or as reaffirmed."""
        old = self._before.findings.get(now.key)
        if old is None or now.verdict.troubled:
            return True
        return (old.verdict.status, old.citation.pin) != (now.verdict.status, now.citation.pin)

    def _links(self, entry: Record, findings: list[Finding]) -> Iterator[_Link]:
        for finding in findings:
            if finding.verdict.status == PASSING:
                yield from self._through(finding)
        scope = scope_in(entry.data["scope"]) if "scope" in entry.data else None
        if scope and (path := next(filter(scope.covers, self._files), None)):
            yield _Link("scope", entry.data["scope"], f"{path} is in its scope", self._files[path])

    def _through(self, finding: Finding) -> Iterator[_Link]:
        citation, pin = finding.citation, finding.citation.pin
        for path in sorted(dependencies(citation).paths):
            if at := self._files.get(path):
                if self._symbol_changed(finding):
                    yield _Link("symbol", citation.ref, finding.verdict.detail, at)
                if not (pin and pin.fingerprint):
                    yield _Link("file", citation.ref, "its file changed", at)
            elif at := self._folders.get(path):
                yield _Link("folder", citation.ref, f"{at} changed", at)
        for call in self._calls.of(pin)[:1]:
            detail = f"a call changed at {call['path']}:{call['line']}: {call['text']}"
            yield _Link("caller", citation.ref, detail, call["path"])
        if pin and (callee := self._callees.called_by(pin)):
            detail = f"{pin.symbol} calls {callee.name}, which changed"
            yield _Link("callee", citation.ref, detail, callee.path)

    def _symbol_changed(self, finding: Finding) -> bool:
        """In this change, and not just at some time since it was pinned."""
        pin, old = finding.citation.pin, self._before.findings[finding.key].verdict
        if finding.verdict.reason is Reason.EQUIVALENT and old.detail != finding.verdict.detail:
            return True
        if finding.verdict.reason not in _CHANGED_AND_PASSING or not (pin and pin.symbol):
            return False
        try:
            then, now = (
                side.context.reader.file(side.tree, pin.path).symbol(pin.symbol)
                for side in (self._before, self._after)
            )
        except Unavailable:
            return False
        return bool(then and now and fingerprint.changes(then.fingerprint, now.fingerprint))


# What the change does to the records.


def _changed_entries(before: Side, after: Side) -> results.ChangedEntries:
    """Edits and removals count for every record: deleting an invalidation matters too."""
    groups: results.ChangedEntries = {
        "added": [],
        "withdrawn": [],
        "restored": [],
        "edited": [],
        "removed": [],
    }
    lifecycle = after.view.lifecycle
    for key, record in after.records.items():
        old = before.records.get(key)
        if old and old.data != record.data:
            groups["edited"].append(_edited_record(old, record))
        if record.family != "entry":
            continue
        if old is None:
            groups["added"].append(describe_entry(lifecycle, record))
            continue
        live = lifecycle.state(record) == "live"
        if live != (before.view.lifecycle.state(old) == "live"):
            groups["restored" if live else "withdrawn"].append(describe_entry(lifecycle, record))
    # A file that became unreadable is damage, not a removal.
    damaged = {problem.path for problem in after.view.damage}
    groups["removed"] = [
        {**describe_briefly(record), "path": record.path}
        for key, record in before.records.items()
        if key not in after.records and record.path not in damaged
    ]
    return groups


def _edited_record(old: Record, new: Record) -> results.EditedRecord:
    fields = [key for key in old.data | new.data if old.data.get(key) != new.data.get(key)]
    changes: list[results.EditedField] = [
        {"field": key, "before": _lines(old.data.get(key)), "after": _lines(new.data.get(key))}
        for key in fields
    ]
    return {**describe_briefly(new), "path": new.path, "fields": fields, "changes": changes}


def _lines(value: object) -> list[str]:
    """A field's value as text, a line for each item."""
    if isinstance(value, list):
        return [_flat(item) for item in value]
    return [] if value is None else _flat(value).splitlines()


def _flat(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {_flat(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_flat, value))}]"
    return str(value).lower() if isinstance(value, bool) else str(value)


def _reaffirmed(before: Side, after: Side) -> list[results.Reaffirmation]:
    """Each hunk is shown once: not again for a second act, nor where an alarm has it."""
    reader = after.context.reader
    shown: list[results.Reaffirmation] = []
    seen = {key for key, finding in after.findings.items() if finding.verdict.troubled}
    for key, act in after.records.items():
        is_new = act.kind == "reaffirmation" and key not in before.records
        entry = after.view.lifecycle.entry_of(act) if is_new else None
        if entry is None:
            continue
        citations: list[results.ReaffirmedCitation] = []
        for item in act.data.get("citations", ()):
            cited = FindingKey(entry.key, item["type"], item.get("ref", ""))
            old, new = before.findings.get(cited), after.findings.get(cited)
            if not (old or new) or (old and new and _is_carried_over(old.citation, new.citation)):
                continue
            then = covered.cited_in(reader, before.tree, old.citation) if old else None
            now = covered.cited_in(reader, after.tree, new.citation) if new else None
            citations.append(
                {
                    "type": item["type"],
                    "ref": item.get("ref"),
                    "to": item.get("to"),
                    "drop": "drop" in item,
                    "diff": symbol_diff.between(then, now) if now and cited not in seen else None,
                }
            )
            seen.add(cited)
        shown.append(
            {
                **describe_briefly(entry),
                "act": act.id,
                "author": act.data.get("author"),
                "note": act.data.get("note"),
                "citations": citations,
            }
        )
    return shown


def _is_carried_over(old: Citation, new: Citation) -> bool:
    """A reaffirmation repeats what the one that it replaces said."""
    return (old.ref, old.pin, old.accepted) == (new.ref, new.pin, new.accepted)


# Where the change makes the journal check less. A reviewer reads this first.


class _Loss(NamedTuple):
    change: results.Weakening
    ref: str
    detail: str
    path: str  # the record that does it


def _weakened(before: Side, after: Side) -> list[results.Weakened]:
    found = []
    for cited, now in after.findings.items():
        if cited in before.findings and "known" in now.verdict.facts:
            found += [
                _describe_loss(now.entry, loss)
                for loss in _returning_violations(before, after, cited)
            ]
    if before.view.store.files.records == after.view.store.files.records:
        return found
    # The findings of a damaged file are gone too, but that is reported as damage.
    damaged = {problem.path for problem in after.view.damage}
    rules = {f.citation.ref for f in after.findings.values() if f.citation.type == "rule"}
    for key, entry in (before.records | after.records).items():
        if entry.family == "entry" and entry.path not in damaged:
            found += [_describe_loss(entry, loss) for loss in _losses(before, after, key, rules)]
    return found


def _describe_loss(entry: Record, loss: _Loss) -> results.Weakened:
    return {
        "change": loss.change,
        "entryId": entry.id,
        "workspace": entry.workspace,
        "title": describe_briefly(entry)["title"],
        "ref": loss.ref,
        "detail": loss.detail,
        "path": loss.path,
    }


def _returning_violations(before: Side, after: Side, key: FindingKey) -> Iterator[_Loss]:
    """Violations that were accepted, then fixed, and pass again now that they are back."""
    from agent_journal.rules.violations import unknown

    def violations(side: Side) -> Sequence[Violation]:
        entry, rule, _ = side.findings[key]
        return check_citation(side.context, entry, (rule._replace(accepted=()),)).verdict.violations

    rule, now = before.findings[key].citation, violations(after)
    not_accepted = set(unknown(now, rule.accepted, after.tree))
    if back := [v for v in unknown(now, violations(before), after.tree) if v not in not_accepted]:
        what = count(len(back), "fixed violation comes", "fixed violations come")
        yield _Loss("accepted", rule.ref, f"{what} back{_where(back)}", rule.source_record.path)


def _where(violations: Iterable[Violation]) -> str:
    paths = list(dict.fromkeys(each.path for each in violations if each.path))
    return f", in {listing(paths)}" if paths else ""


def _changed_settings(old: Settings, new: Settings) -> Iterator[results.Weakened]:
    for key in kinds.SETTINGS:
        then, now = (getattr(each, key.rpartition(".")[2]) for each in (old, new))
        if then != now:
            # What looks like a secret is not to be copied into a pull request.
            if key == "allowed_secrets":
                then, now = count(len(then), "item"), count(len(now), "item")
            yield {
                "change": "setting",
                "entryId": None,
                "workspace": None,
                "title": None,
                "ref": key,
                "detail": f"the setting was {_flat(then)}, and is now {_flat(now)}",
                "path": CONFIG,
            }


def _losses(before: Side, after: Side, key: RecordKey, rules: set[str]) -> Iterator[_Loss]:
    """`rules` are the sentences that some entry still checks after the change."""
    old, new = before.records.get(key), after.records.get(key)
    then, now = _checked_citations(before, old), _checked_citations(after, new)
    if new is None:
        yield from (_dropped(c, "its entry is removed", c.source_record) for c in then)
    elif after.view.lifecycle.retired(new):
        # A successor may well rest on other code, but a rule that lapses is easily overlooked.
        lapsed = (c for c in then if c.type == "rule" and c.ref not in rules)
        yield from (_dropped(c, "its entry is withdrawn, and no other has it", new) for c in lapsed)
    else:
        if old and any(citation.is_rule for citation in then):
            yield from _expiry(old, new)
        yield from _in_citations(after, new, then, now)


def _checked_citations(side: Side, entry: Record | None) -> list[Citation]:
    lifecycle = side.view.lifecycle
    if entry is None or lifecycle.retired(entry):
        return []
    return lifecycle.latest_citations(entry)


def _dropped(citation: Citation, why: str, by: Record) -> _Loss:
    return _Loss("dropped", citation.ref or citation.type, f"no longer checked: {why}", by.path)


def _expiry(old: Record, new: Record) -> Iterator[_Loss]:
    then, now = old.data.get("expiry"), new.data.get("expiry")
    if now and (not then or now < then):
        yield _Loss("expiry", "expiry", f"its rules are not checked after {now}", new.path)


def _in_citations(
    after: Side, entry: Record, then: list[Citation], now: list[Citation]
) -> Iterator[_Loss]:
    kept = {citation.key: citation for citation in now}
    known, refs = {citation.key for citation in then}, {citation.ref for citation in then}
    added = [citation for citation in now if citation.key not in known]
    for old in then:
        # A rule's key changes when it gains or loses a rival.
        others = [c for c in added if c.type == old.type and c.ref not in refs - {old.ref}]
        new = kept.get(old.key) or min(others, key=lambda c: c.ref != old.ref, default=None)
        if new is None:
            yield _dropped(old, "it is dropped from the entry", entry)
            continue
        if new in added:
            added.remove(new)
        yield from _edited(after, entry, old, new)
        yield from _accepted(old, new)
    for new in added:
        yield from _accepted(None, new)


def _edited(after: Side, entry: Record, old: Citation, new: Citation) -> Iterator[_Loss]:
    path = new.source_record.path
    if new.living and not old.living:
        yield _Loss("living", old.ref, "it is now living, so changes to it pass", path)
    if new.ref != old.ref:
        verdict = check_citation(after.context, entry, (old,)).verdict
        if new.ref != CITATION_TYPES[old.type].followed(old, verdict):
            yield _Loss("edited", old.ref, f"it is now {new.ref}", path)
    elif old.pin and new.pin != old.pin and path == old.source_record.path:
        yield _Loss("edited", old.ref, "its pin was rewritten, with no reaffirmation", path)


def _accepted(old: Citation | None, new: Citation) -> Iterator[_Loss]:
    # Not by path, since an accepted violation follows a renamed file. Format 2 has only the text.
    before, more = old.accepted if old else (), []
    unused = Counter(key for each in before for key in each.statements or [each.text])
    for each in new.accepted:
        keys = each.statements if any(map(unused.get, each.statements)) else [each.text]
        unused.subtract(keys)
        if any(unused[key] < 0 for key in keys):
            more.append(each)
    if more:
        detail = f"{count(len(more), 'violation is', 'violations are')} accepted{_where(more)}"
        yield _Loss("accepted", new.ref, detail, new.source_record.path)
