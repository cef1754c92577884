"""`reaffirm`: a person has looked, and the entry stands. Its citations are pinned again."""

from __future__ import annotations

import os
import shlex
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from agent_journal.citations import covered, profiles, targets
from agent_journal.citations.context import Context
from agent_journal.citations.targets import path_hint
from agent_journal.git.objects import Unavailable
from agent_journal.git.snapshot import Snapshot
from agent_journal.masking import Redactor
from agent_journal.model import kinds, refs
from agent_journal.model.errors import UsageError
from agent_journal.model.findings import CLOSED_SINCE, FAILING, PASSING, TROUBLED, Finding, Reason
from agent_journal.model.kinds import CITATION_KEYS
from agent_journal.model.lifecycle import Lifecycle, Versions
from agent_journal.model.records import (
    Citation,
    CitationKey,
    CitedItem,
    Json,
    Pin,
    Record,
    key_of,
    violations_item,
    with_pin,
)
from agent_journal.model.sentences import invalid_reason
from agent_journal.model.wording import Warn, listing, one_line
from agent_journal.output import phrases
from agent_journal.output.phrases import is_unchanged_move
from agent_journal.record.new_records import require_text
from agent_journal.record.request import spellings
from agent_journal.session import Session, symbol_diff
from agent_journal.session.pinning import Pinner, violations_today
from agent_journal.session.symbol_diff import as_pinned
from agent_journal.session.verdicts import (
    CITATION_TYPES,
    check_citation,
    check_entries,
    dependencies,
)
from agent_journal.session.view import receipt
from agent_journal.session.writer import Draft, stage_files
from agent_journal.store.entry_file import EntryFile, was_committed

if TYPE_CHECKING:
    from agent_journal import results


def reaffirm(
    session: Session,
    entry_ids: Sequence[str],
    note: str | None,
    request: RepinRequest,
    author: str | None,
    stage: bool,
) -> list[results.ReaffirmResult]:
    """If one of the entries cannot be reaffirmed, none is."""
    if (request.to is not None) + request.follow + request.drop > 1:
        raise UsageError("give just one of --to, --follow and --drop")
    if request.accept and request.drop:
        raise UsageError("give just one of --accept and --drop")
    if not entry_ids and request == RepinRequest(follow=True):
        return _follow_all(session, note, author, stage)
    if not entry_ids:
        raise UsageError("give the id of an entry, --follow alone, or --interactive")
    entries = {entry.path: entry for entry in map(session.current_journal.entry, entry_ids)}
    planned, errors = [], []
    for entry in entries.values():
        name = f"{entry.id}: " if len(entries) > 1 else ""
        try:
            each = Reaffirmation(session, entry, all_anchors=request.ref is not None, name=name)
            if not each.in_place:
                require_text("note", note)
            each.decide_all(request)
            planned.append(each)
        except UsageError as error:
            if len(entries) == 1:
                raise
            errors += [name + line for line in str(error).split("\n")]
    if errors:
        raise UsageError("\n".join([*errors, "nothing was reaffirmed"]))
    return [each.write(note, author, stage) for each in planned]


def _follow_all(
    session: Session, note: str | None, author: str | None, stage: bool
) -> list[results.ReaffirmResult]:
    """Cite all code that moved unchanged where it is now. Nothing else is settled."""
    view = session.current_journal
    findings = session.checker.check(view, session.worktree, profiles.CHANGE, view.entries())
    moved = [f for f in findings if f.verdict.reason is Reason.MOVED]
    planned = []
    for entry in {f.entry.path: f.entry for f in moved if _moved_unchanged(f)}.values():
        each = Reaffirmation(session, entry, name=f"{entry.id}: ")
        each.decide(list(filter(_moved_unchanged, each.findings)), RepinRequest(follow=True))
        planned.append(each)
    if left := [f.entry.id for f in moved if not _moved_unchanged(f)]:
        names = listing(list(dict.fromkeys(left)))
        session.warn(f"not followed, as the code changed too or fits several places: {names}")
    elif not planned:
        session.warn("no cited code has moved")
    return [each.write(note or "The code moved, unchanged.", author, stage) for each in planned]


def _moved_unchanged(finding: Finding) -> bool:
    return is_unchanged_move(finding.to_json())


def alarmed_entries(session: Session, entry_ids: Sequence[str]) -> list[tuple[Record, int]]:
    """For `--interactive`: each entry with its number of alarms, the failing first. No ids: all."""
    view = session.current_journal
    entries = list({e.path: e for e in map(view.entry, entry_ids)}.values()) or view.entries()
    findings = session.checker.check(view, session.worktree, profiles.STATUS, entries)
    found: dict[str, list[Record]] = {}
    for status in TROUBLED:
        for entry in (f.entry for f in findings if f.verdict.status == status):
            found.setdefault(entry.path, []).append(entry)
    return [(each[0], len(each)) for each in found.values()]


class Alarm(NamedTuple):
    """What `--interactive` asks about."""

    finding: Finding
    shown: results.WorsenedFinding
    stands: RepinRequest | None  # from `request_if_it_stands`


class Reaffirmation:
    """One entry's findings in the working files, and what has been decided about them so far."""

    def __init__(
        self, session: Session, entry: Record, *, all_anchors: bool = False, name: str = ""
    ) -> None:
        """`name` starts each warning, where several entries are reaffirmed."""
        view = session.current_journal
        if view.lifecycle.retired(entry):
            raise UsageError(
                f"{entry.id} is {view.lifecycle.state(entry)}, so there is nothing to reaffirm"
            )
        self._session = session
        self._entry = entry
        self._name = name
        self._earlier = view.lifecycle.acts(entry, "reaffirmation")
        profile = profiles.reaffirming(all_anchors=all_anchors)
        self._context = session.checker.context(view, session.worktree, profile)
        self.findings = check_entries(self._context, [entry])
        # A record that was never committed is still its author's draft.
        is_draft = not self._earlier and not was_committed(session.head, entry)
        needs_its_time = any(f.verdict.reason in CLOSED_SINCE for f in self.findings)
        self.in_place = is_draft and not needs_its_time
        self.changes: dict[CitationKey, Change] = {}

    def alarms(self) -> list[Alarm]:
        context, alarms = self._context, []
        for finding in {f.key: f for f in self.findings if f.verdict.troubled}.values():
            now = covered.as_found(context.reader, context.snapshot, finding)
            diff = symbol_diff.between(as_pinned(context, finding), now)
            shown: results.WorsenedFinding
            shown = {**finding.to_json(), "was": None, "diff": diff, "calls": []}
            alarms.append(Alarm(finding, shown, request_if_it_stands(finding)))
        return alarms

    def decide_all(self, request: RepinRequest) -> None:
        """For the citation that the request names, or else for all."""
        entry, findings, session = self._entry, self.findings, self._session
        if request.accept and not any(finding.citation.type == "rule" for finding in findings):
            raise UsageError(
                f"--accept stores what breaks an entry's rules, and {entry.id} has none"
            )
        self.decide(chosen_findings(session, entry, findings, request), request)
        if findings and not self.changes:
            self._warn("nothing is pinned again: no citation has drifted in the working files")

    def decide(self, findings: list[Finding], request: RepinRequest) -> None:
        """A request that is refused leaves nothing behind, not even its warnings."""
        warnings: list[str] = []
        pinner = self._session.pinner(warn=warnings.append)
        self.changes |= plan(self._context, pinner, findings, request, warnings.append)
        for message in warnings:
            self._warn(message)

    def write(self, note: str | None, author: str | None, stage: bool) -> results.ReaffirmResult:
        if self.in_place and note:
            self._session.warn(
                f"{self._entry.id} was never committed: it is pinned in place, without the note"
            )
        for change in self.changes.values():
            with suppress(Unavailable):
                self._warn_of_new_helpers(change)
        written = self._rewrite(stage) if self.in_place else self._add_act(note, author, stage)
        return {
            **receipt(written),
            "target": self._entry.id,
            "inPlace": self.in_place,
            "citations": [describe_change(self._context, c) for c in self.changes.values()],
            "warnings": self._session.warnings(),
        }

    def _add_act(self, note: str | None, author: str | None, stage: bool) -> Record:
        session, entry = self._session, self._entry
        fields = {
            "kind": "reaffirmation",
            "target": entry.id,
            "author": author,
            "note": note,
            "replaces": [act.id for act in self._earlier],
            "citations": _act_items(
                self._context.lifecycle, session.head, entry, self.findings, self.changes
            ),
        }
        draft = Draft(fields, pinned=True)
        return session.writer.write([draft], workspace=entry.workspace, stage=stage)[0]

    def _rewrite(self, stage: bool) -> Record:
        entry, store, worktree = self._entry, self._context.store, self._session.worktree
        if self.changes:
            mask = Redactor(os.path.expanduser("~"), store.settings.allowed_secrets)
            data = mask.record(_entry_data(entry, self.changes), entry.data)
            data |= {"base": worktree.commit} if worktree.commit else {}
            redirects = {key.cited_as: c.now.ref for key, c in self.changes.items() if c.now}
            file = EntryFile(worktree.root, store, entry)
            file.write(file.holding(data, redirects=redirects))
        if stage:
            stage_files(self._session.repo, [entry.path])
        return entry

    def _warn_of_new_helpers(self, change: Change) -> None:
        """Once its body is extracted into a helper, a symbol passes whatever the helper does."""
        old, pin = change.finding.citation.pin, change.now and change.now.pin
        if not (old and pin and pin.fingerprint) or pin.pieces or change.action != "repinned":
            return
        reader = self._context.reader
        before = covered.pinned_file(reader, old)
        cited = {each.pin.symbol for f in self.findings if (each := f.citation).pin}
        for name in reader.file(self._session.worktree, pin.path).helpers(pin.symbol):
            if before and not before.spans(name) and name not in cited:
                self._warn(
                    f"{pin.symbol} now calls the new {name}, which is not covered: "
                    f"amend the entry with --cite {shlex.quote(refs.join(pin.path, name))}"
                )

    def _warn(self, message: str) -> None:
        self._session.warn(self._name + message)


def _act_items(
    lifecycle: Lifecycle,
    head: Snapshot,
    entry: Record,
    findings: list[Finding],
    changes: dict[CitationKey, Change],
) -> list[CitedItem]:
    """This act replaces the earlier ones, so it repeats what they said that still applies."""
    # A rule that two branches changed stands as several citations, under one of the entry's own.
    standing: dict[CitationKey, list[Versions]] = {each.key: [] for each in entry.citations()}
    for versions in lifecycle.citations(entry):
        standing[versions[0].key._replace(rival="")].append(versions)
    holding = {f.citation.key: f.citation for f in findings if f.verdict.status == PASSING}
    committed = head.files(kinds.JOURNAL_FOLDER)
    items: list[CitedItem] = []
    for key, rivals in standing.items():
        named: CitedItem = {"type": key.type, "ref": key.cited_as}
        made = [changes.get(versions[0].key) for versions in rivals]
        is_chosen = any(change and change.action in ("dropped", "redirected") for change in made)
        is_dropped = all(change and change.now is None for change in made)
        if is_dropped or ("" in rivals[0][0].rivals and not is_chosen):
            items.append(_saying(named, made[0] if made and is_dropped else None) | {"drop": True})
        for versions, change in zip(rivals, made, strict=True):
            for citation in _versions_to_state(versions, holding.get(versions[0].key), change):
                pin = citation.pin
                if pin and citation.source_record.path in committed and citation in versions:
                    pin = pin._replace(dirty=False)  # That spoke of the time before the commit.
                item = named | {"to": citation.ref} if citation.ref != key.cited_as else named
                item = _saying(item, change if change and citation is change.now else None)
                items.append({**with_pin(item, pin), **violations_item(citation.accepted)})
    return sorted(items, key=lambda item: "change" not in item)


def _saying(item: CitedItem, change: Change | None) -> CitedItem:
    return item | {"change": change_in_words(change)} if change else item


def _versions_to_state(
    versions: Versions, holding: Citation | None, change: Change | None
) -> list[Citation]:
    """The versions of one citation that a new act has to state."""
    # Each machine may have its own accepted version, so none of those is left behind.
    per_machine = CITATION_TYPES[versions[0].type].needs_machine
    earlier = [
        each
        for each in ([holding] if holding and not per_machine else versions)
        if each.source_record.family == "act" or (each.pin and per_machine and change)
    ]
    if change is None:
        return earlier
    if change.now is None:
        return []
    adds_one = per_machine and change.action == "accepted"
    return [*earlier, change.now] if adds_one else [change.now]


def _entry_data(entry: Record, changes: dict[CitationKey, Change]) -> Json:
    """The entry's own data, with the changes made in it."""
    data = dict(entry.data)
    for group in CITATION_KEYS:
        data[group] = []
        for item in entry.data.get(group, ()):
            change = changes.get(key_of(item))
            if change is None:
                data[group].append(item)
            elif change.now:
                data[group].append(with_pin(item | {"ref": change.now.ref}, change.now.pin))
    rules = [changes[c.key].now if c.key in changes else c for c in entry.citations() if c.is_rule]
    for key, rule_type in kinds.RULE_TYPES.items():
        data[key] = [rule.ref for rule in rules if rule and rule.type == rule_type]
    data["accepted"] = [
        {"rule": r.ref} | violations_item(r.accepted) for r in rules if r and r.accepted
    ]
    return data


# What a reaffirmation does to each of an entry's citations.


class RepinRequest(NamedTuple):
    """The flags of `reaffirm`."""

    ref: str | None = None
    to: str | None = None
    follow: bool = False
    drop: bool = False
    accept: bool = False


class Change(NamedTuple):
    finding: Finding
    action: str  # "repinned", "redirected", "accepted", "dropped", or "pinned" without an alarm
    now: Citation | None  # None if it is dropped


def chosen_findings(
    session: Session, entry: Record, findings: list[Finding], request: RepinRequest
) -> list[Finding]:
    """Those of the entry's findings that the request is about."""
    if request.ref is not None:
        meant = spellings(session, request.ref)
        chosen = [f for f in findings if meant & {f.citation.ref, f.citation.cited_as}]
        if not chosen:
            typed = str(session.typed_paths.resolve(request.ref, session.worktree))
            cited = [f.citation.ref for f in findings if f.citation.ref]
            known = f"it cites {listing(cited) or 'nothing'}{path_hint(typed, cited)}"
            raise UsageError(f"{entry.id} does not cite {request.ref}; {known}")
        # One of two rivals may have the entry's own sentence, by which both are cited.
        return [f for f in chosen if f.citation.rivals and f.citation.ref in meant] or chosen
    if request.to is None and not request.drop:
        return findings
    # `--to "REF about WORD"` narrows the citation of REF.
    if narrowed := [f for f in findings if refs.narrows(request.to or "", f.citation.ref)]:
        findings = narrowed
    troubled = [f for f in findings if f.verdict.troubled]
    chosen = [f for f in troubled if f.verdict.status == FAILING] or troubled or findings
    if len({finding.key for finding in chosen}) != 1 or (request.drop and not troubled):
        known = listing([finding.citation.ref for finding in chosen]) or "none"
        raise UsageError(f"say which citation with --ref: {known}")
    return chosen


def plan(
    context: Context, pinner: Pinner, findings: list[Finding], request: RepinRequest, warn: Warn
) -> dict[CitationKey, Change]:
    """Raises UsageError if there are alarms, and the request settles none of them."""
    changes, stuck = {}, []
    for finding in findings:
        _, citation, verdict = finding
        if change := _change(context, pinner, finding, request):
            changes[citation.key] = change
        elif verdict.troubled or verdict.reason is Reason.UNPARSABLE:
            stuck.append(f"{citation.ref}: {verdict.detail}; it needs {_remedies(finding)}")
    if stuck and not any(change.action != "pinned" for change in changes.values()):
        raise UsageError("\n".join(stuck))
    for message in stuck:
        warn(message)
    return changes


def _remedies(finding: Finding) -> str:
    verdict = finding.verdict
    if "unparsed" in verdict.facts or verdict.reason is Reason.UNPARSABLE:
        return "a fix, or --ref if it is valid"
    if verdict.reason is Reason.VIOLATED:
        return "a fix, --accept, --to SENTENCE or --drop"
    return "--follow, --to REF or --drop" if _destination(finding) else "--to REF or --drop"


def request_if_it_stands(finding: Finding) -> RepinRequest | None:
    """What the answer "it still stands" comes to; None if that cannot settle the alarm."""
    verdict = finding.verdict
    if _destination(finding):
        return RepinRequest(follow=True)
    if verdict.reason is Reason.VIOLATED:
        return RepinRequest(accept=True)
    if verdict.reason is Reason.CHANGED or verdict.facts.get("current"):
        return RepinRequest(ref=finding.citation.ref)
    return None


def _change(
    context: Context, pinner: Pinner, finding: Finding, request: RepinRequest
) -> Change | None:
    entry, citation, verdict = finding
    if request.drop:
        return Change(finding, "dropped", None)
    to = request.to or (_destination(finding) if request.follow else None)
    if citation.is_rule:
        return _rule_change(context, finding, to, request.accept)
    if request.to and citation.type == "codebase":
        _refuse_a_rule(context.snapshot, finding, request.to.strip())
    if to:
        pin = None
        if dependencies(citation).paths:
            to, pin = (pinner.typed if request.to else pinner.stored)(citation.type, to, entry.data)
        now = citation._replace(ref=to, pin=pin)
        there = check_citation(context, entry, (now,)).verdict
        if there.status == FAILING:
            raise UsageError(f"{to} would fail too: {there.detail}{pinner.hint(to)}")
        return Change(finding, "redirected", now)
    if verdict.reason in CLOSED_SINCE:
        return Change(finding, "accepted", citation)
    if current := verdict.facts.get("current"):
        return Change(finding, "accepted", citation._replace(pin=Pin(**current)))
    return _repin(pinner, finding, is_named=request.ref is not None)


def _refuse_a_rule(tree: Snapshot, finding: Finding, to: str) -> None:
    """A file may have a name that reads as a rule, and then the file is meant."""
    if invalid_reason(to, under_until=False):
        return
    if tree.locate(targets.split(to, tree).path).kind in ("file", "folder"):
        return
    entry, citation, _ = finding
    add = phrases.command("amend", receipt(entry), "--rule", to)
    drop = phrases.command("reaffirm", receipt(entry), "--ref", citation.ref, "--drop")
    raise UsageError(
        f"'{to}' is a rule, and --to replaces cited code only with a ref\n"
        f"to add the rule: {add}\n"
        f'to drop the citation: {drop} --note "…"'
    )


def _repin(pinner: Pinner, finding: Finding, *, is_named: bool) -> Change | None:
    entry, citation, verdict = finding
    is_in_place = verdict.location is not None and bool(verdict.location.symbol)
    # What does not parse may be half typed, so it is pinned only when it is asked for by name.
    if "unparsed" in verdict.facts or verdict.reason is Reason.UNPARSABLE:
        is_stale = is_named and is_in_place
    else:
        is_stale = verdict.reason in (Reason.CHANGED, Reason.EQUIVALENT)
    old = citation.pin or Pin()
    is_unpinned = verdict.reason is Reason.PRESENT and "method" in verdict.facts
    # An older version may have pinned it, which knew nothing of surroundings or list items.
    is_intact = verdict.reason in (Reason.UNCHANGED, Reason.ELSEWHERE)
    may_cover_more = is_intact and "." not in old.around
    if not (is_stale or is_unpinned or may_cover_more):
        return None
    ref, pin = pinner.again(citation, entry.data)
    now = citation._replace(ref=ref, pin=pin)
    if is_stale:
        return Change(finding, "repinned", now)
    has_more = pin and (len(pin.around) > len(old.around) or len(pin.reads) > len(old.reads))
    is_wider = has_more or (pin and pin.symbol != old.symbol)
    is_better = pin and pin.has_content and (is_unpinned or is_wider)
    return Change(finding, "pinned", now) if is_better else None


def _rule_change(context: Context, finding: Finding, to: str | None, accept: bool) -> Change | None:
    entry, now, _ = finding
    if to:
        if why := invalid_reason(to.strip(), under_until=now.type == "until"):
            raise UsageError(why)
        now = now._replace(ref=to.strip())
    today = violations_today(context, entry, now) if accept and now.type == "rule" else None
    if today is not None:
        now = now._replace(accepted=today)
    if to:
        there = check_citation(context, entry, (now,)).verdict
        if there.status == FAILING:
            is_violated = there.reason is Reason.VIOLATED
            advice = "; add --accept to let only new ones fail" if is_violated else ""
            raise UsageError(f"{to} would fail too: {there.detail}{advice}")
        return Change(finding, "redirected", now)
    return None if now == finding.citation else Change(finding, "accepted", now)


def _destination(finding: Finding) -> str | None:
    return CITATION_TYPES[finding.citation.type].followed(finding.citation, finding.verdict)


def change_in_words(change: Change) -> str:
    """What a reviewer is told was accepted."""
    if change.action == "pinned":
        return "none; it is only pinned again"
    return one_line(phrases.problem(change.finding.to_json()), 400)


def describe_change(context: Context, change: Change) -> results.Repinned:
    _, citation, verdict = change.finding
    cited = None if citation.is_rule else change.now
    new = covered.cited_in(context.reader, context.snapshot, cited) if cited else None
    old = covered.pinned(context.reader, citation) if change.now else None
    return {
        "type": citation.type,
        "ref": citation.ref,
        "action": change.action,
        "to": change.now.ref if change.now and change.action == "redirected" else None,
        "was": verdict.status,
        "detail": verdict.detail,
        "summary": verdict.facts.get("summary"),
        "diff": symbol_diff.between(old, new) if new else None,
    }
