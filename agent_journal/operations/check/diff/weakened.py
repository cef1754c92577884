"""What in a change makes the journal check less. A reviewer reads this first."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from agent_journal.checks.run import check_citation
from agent_journal.checks.table import CITATION_TYPES
from agent_journal.model import settings
from agent_journal.model.kinds import JOURNAL_FOLDER
from agent_journal.model.records import Citation, Record, RecordKey
from agent_journal.model.settings import Settings
from agent_journal.model.wording import count, listing
from agent_journal.operations.check.diff.sides import Side
from agent_journal.services.describing import summary

if TYPE_CHECKING:
    from agent_journal import results

_CONFIG = f"{JOURNAL_FOLDER}/config.yaml"


class _Loss(NamedTuple):
    change: results.Weakening
    ref: str
    detail: str
    path: str  # the record that does it


def weakened(before: Side, after: Side) -> list[results.Weakened]:
    found = list(_settings(before.own_settings, after.own_settings))
    if before.view.store.files.records == after.view.store.files.records:
        return found
    # The findings of a damaged file are gone too, but that is reported as damage.
    damaged = {problem.path for problem in after.view.damage}
    rules = {f.citation.ref for f in after.findings.values() if f.citation.type == "rule"}
    for key, entry in (before.records | after.records).items():
        if entry.family == "entry" and entry.path not in damaged:
            found += [
                {
                    "change": loss.change,
                    "entryId": entry.id,
                    "workspace": entry.workspace,
                    "title": summary(entry)["title"],
                    "ref": loss.ref,
                    "detail": loss.detail,
                    "path": loss.path,
                }
                for loss in _losses(before, after, key, rules)
            ]
    return found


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
                "path": _CONFIG,
            }


def _spelled(value: object) -> str:
    return f"[{', '.join(value)}]" if isinstance(value, tuple) else str(value).lower()


def _counted(value: object) -> str:
    return count(len(value) if isinstance(value, tuple) else 0, "item")


def _losses(before: Side, after: Side, key: RecordKey, rules: set[str]) -> Iterator[_Loss]:
    """`rules` are the sentences that some entry still checks after the change."""
    old, new = before.records.get(key), after.records.get(key)
    then, now = _standing(before, old), _standing(after, new)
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


def _standing(side: Side, entry: Record | None) -> list[Citation]:
    lifecycle = side.view.lifecycle
    if entry is None or lifecycle.retired(entry):
        return []
    return [versions[-1] for versions in lifecycle.citations(entry)]


def _dropped(citation: Citation, why: str, by: Record) -> _Loss:
    return _Loss("dropped", citation.ref or citation.type, f"no longer checked: {why}", by.path)


def _expiry(old: Record, new: Record) -> Iterator[_Loss]:
    then, now = old.data.get("expiry"), new.data.get("expiry")
    if now and (not then or now < then):
        yield _Loss("expiry", "expiry", f"its rules rest after {now}", new.path)


def _in_citations(
    after: Side, entry: Record, then: list[Citation], now: list[Citation]
) -> Iterator[_Loss]:
    kept = {citation.key: citation for citation in now}
    known = {citation.key for citation in then}
    added = [citation for citation in now if citation.key not in known]
    for old in then:
        new = kept.get(old.key) or next((c for c in added if c.type == old.type), None)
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
    if not new.accepted:
        return
    # By text alone, since an accepted violation follows a renamed file.
    more = Counter(v.text for v in new.accepted) - Counter(
        v.text for v in (old.accepted if old else ())
    )
    if more:
        paths = list(dict.fromkeys(v.path for v in new.accepted if v.text in more and v.path))
        where = f", in {listing(paths)}" if paths else ""
        detail = f"{count(more.total(), 'violation is', 'violations are')} accepted{where}"
        yield _Loss("accepted", new.ref, detail, new.source_record.path)
