"""What a change does to the records, and where it makes the journal check less."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from agent_journal.check.diff.sides import Side
from agent_journal.citations.parsed_files import FileReader
from agent_journal.model import settings
from agent_journal.model.findings import FindingKey
from agent_journal.model.kinds import CONFIG
from agent_journal.model.records import Citation, Record, RecordKey, Violation
from agent_journal.model.settings import Settings
from agent_journal.model.wording import count, listing
from agent_journal.session import symbol_diff
from agent_journal.session.describing import describe_briefly, describe_entry
from agent_journal.session.verdicts import CITATION_TYPES, check_citation

if TYPE_CHECKING:
    from agent_journal import results


def entries(before: Side, after: Side) -> results.ChangedEntries:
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
            fields = [k for k in old.data | record.data if old.data.get(k) != record.data.get(k)]
            changes: list[results.EditedField] = [
                {
                    "field": key,
                    "before": _lines(old.data.get(key)),
                    "after": _lines(record.data.get(key)),
                }
                for key in fields
            ]
            groups["edited"].append(
                {
                    **describe_briefly(record),
                    "path": record.path,
                    "fields": fields,
                    "changes": changes,
                }
            )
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


def _lines(value: object) -> list[str]:
    """A field's value as text, a line for each item."""
    if isinstance(value, list):
        return [_flat(item) for item in value]
    return [] if value is None else _flat(value).splitlines()


def _flat(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {_flat(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(_flat, value))}]"
    return str(value).lower() if isinstance(value, bool) else str(value)


def reaffirmed(reader: FileReader, before: Side, after: Side) -> list[results.Reaffirmation]:
    """Each hunk is shown once: not again for a second act, nor where an alarm has it."""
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
            then = symbol_diff.cited_in(reader, before.tree, old.citation) if old else None
            now = symbol_diff.cited_in(reader, after.tree, new.citation) if new else None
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


class _Loss(NamedTuple):
    change: results.Weakening
    ref: str
    detail: str
    path: str  # the record that does it


def weakened(before: Side, after: Side) -> list[results.Weakened]:
    """What in the change makes the journal check less. A reviewer reads this first."""
    found = list(_settings(before.own_settings, after.own_settings))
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


def _settings(old: Settings, new: Settings) -> Iterator[results.Weakened]:
    for key in settings.KEYS:
        then, now = (getattr(each, key.rpartition(".")[2]) for each in (old, new))
        if then != now:
            # What looks like a secret is not to be copied into a pull request.
            spell = _counted if key == "allowed_secrets" else _spelled
            yield {
                "change": "setting",
                "entryId": None,
                "workspace": None,
                "title": None,
                "ref": key,
                "detail": f"the setting was {spell(then)}, and is now {spell(now)}",
                "path": CONFIG,
            }


def _spelled(value: object) -> str:
    return f"[{', '.join(value)}]" if isinstance(value, tuple) else str(value).lower()


def _counted(value: object) -> str:
    return count(len(value) if isinstance(value, tuple) else 0, "item")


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
        more += [each] * any(unused[key] < 0 for key in keys)
    if more:
        detail = f"{count(len(more), 'violation is', 'violations are')} accepted{_where(more)}"
        yield _Loss("accepted", new.ref, detail, new.source_record.path)
