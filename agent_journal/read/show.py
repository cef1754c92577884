"""Looks entries up: `show` by filters or an id, `why` by code, and `trace` by what they rest on."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import date
from typing import TYPE_CHECKING, NamedTuple, cast

from agent_journal.citations import profiles
from agent_journal.citations.targets import path_hint
from agent_journal.git.objects import Unavailable
from agent_journal.model import refs, times
from agent_journal.model.errors import UsageError
from agent_journal.model.findings import STATUSES, by_entry, worst
from agent_journal.model.ids import fold
from agent_journal.model.kinds import MAX_BYTES, kinds_of
from agent_journal.model.lifecycle import STATES, TOMBSTONED, Lifecycle
from agent_journal.model.records import Record
from agent_journal.model.wording import clip, near, suggestion
from agent_journal.session import Session
from agent_journal.session.verdicts import dependencies
from agent_journal.session.view import View, describe_record
from agent_journal.store import usage

if TYPE_CHECKING:
    from agent_journal import results
    from agent_journal.session.entries_for_path import CodePlace

_DAYS = {"hour": 1 / 24, "day": 1, "week": 7, "month": 30, "year": 365}
_AGO = re.compile(rf"([0-9]{{1,4}})[ .]*({'|'.join(_DAYS)})s?(?:[ .]+ago)?")

Choices = str | Iterable[str] | None

_MAX_RELATED = 5


class Filters(NamedTuple):
    """An entry must pass each one that is set, with any of its values."""

    kinds: frozenset[str]
    states: frozenset[str]
    statuses: frozenset[str]
    path: str | None
    since: float | None

    @property
    def are_set(self) -> bool:
        chosen = self.kinds or self.states or self.statuses
        return bool(chosen) or self.path is not None or self.since is not None


def show(
    session: Session, record_id: str | None, filters: Filters, track: bool = True
) -> results.ShowResult:
    if record_id is not None and filters.are_set:
        raise UsageError("filters narrow the list: give them without an id")
    shown = _listed(session, filters) if record_id is None else [_one(session, record_id, track)]
    return {"entries": shown, **session.problems(session.current_journal)}


def _listed(session: Session, filters: Filters) -> list[results.ShownRecord]:
    view = session.current_journal
    entries = view.entries()
    if TOMBSTONED in filters.states:
        entries = sorted(entries + session.tombstoned_entries(), key=lambda entry: entry.order)
    if filters.kinds:
        entries = [entry for entry in entries if entry.kind in filters.kinds]
    if filters.states:
        entries = [entry for entry in entries if _state(view, entry) in filters.states]
    if filters.since is not None:
        entries = [e for e in entries if e.time and times.seconds(e.time) >= filters.since]
    if filters.path is not None:
        entries = _related_to(session, filters.path, entries)
    if not filters.statuses:
        return [_described(view, entry) for entry in entries]
    findings = by_entry(session.check_at_head(profiles.STATUS, [e for e in entries if e.path]))
    shown = []
    for entry in entries:
        if (status := worst(findings.get(entry.path, []))) in filters.statuses:
            shown.append(_described(view, entry))
            shown[-1]["status"] = status
    return shown


def _related_to(session: Session, ref: str, entries: list[Record]) -> list[Record]:
    """Those that `why` gives, and the withdrawn ones that it would give if they were live."""
    from agent_journal.session.entries_for_path import EntriesForPath

    view = session.current_journal
    search = EntriesForPath(session.checker, view, session.current_tree)
    place = search.place(ref, session.typed_paths, session.warn, suggest=True)
    live = {each.entry.path for each in search.find(place)}
    return [
        entry
        for entry in entries
        if entry.path in live or (_state(view, entry) != "live" and search.applies_to(entry, place))
    ]


def _one(session: Session, record_id: str, track: bool) -> results.ShownRecord:
    record = _record(session, record_id)
    if record.family != "entry":
        return _described(session.current_journal, record)
    shown = _in_full(session, record)
    if track:
        usage.add_uses(session.usage, [record.key], "show", session.now)
    return shown


def _record(session: Session, record_id: str) -> Record:
    view = session.current_journal
    if found := view.lookup(record_id):
        return found
    # A file that is damaged has a tombstone too, which must not hide the damage.
    gone = [
        entry
        for entry in session.tombstoned_entries()
        if fold(entry.id) == fold(record_id.strip())
        and not view.store.damaged_file(entry.workspace, entry.id)
    ]
    return view.one_of(record_id, gone) or view.record(record_id)


def _state(view: View, entry: Record) -> str:
    return view.lifecycle.state(entry) if entry.path else TOMBSTONED


def _described(view: View, record: Record) -> results.ShownRecord:
    shown = cast("results.ShownRecord", describe_record(view.lifecycle, record))
    if not record.path:
        shown["state"], shown["live"] = TOMBSTONED, False
    return shown


def _in_full(session: Session, entry: Record) -> results.ShownRecord:
    lifecycle = session.current_journal.lifecycle
    strength = session.strengths(session.now).of(entry)
    linked = usage.related(session.usage, entry.key, session.now)
    others = [lifecycle.get(entry.workspace, other) for other in linked]
    findings = session.check_at_head(profiles.REPORT, [entry]) if entry.path else []
    shown = _described(session.current_journal, entry)
    shown["status"], shown["findings"] = worst(findings), [each.to_json() for each in findings]
    shown["strength"], shown["vitality"] = strength, usage.band(strength)
    shown["related"] = [other.id for other in others if other][:_MAX_RELATED]
    if "extractOf" in entry.data and (document := first_document(session, entry)):
        shown["document"] = document
    return shown


def first_document(session: Session, entry: Record) -> results.SourceDocument | None:
    """The document that an entry cites first, masked: as HEAD has it, or else as it was pinned."""
    from agent_journal import masking
    from agent_journal.code.source import SourceText

    view = session.current_journal
    cited = view.lifecycle.standing(entry)[:1]
    if not cited or cited[0].type != "document" or cited[0].pin is None:
        return None
    path, pinned = cited[0].pin.path, cited[0].pin.blob
    if session.repo.attributes.of(path).filter:
        session.warn(f"git stores {path} through a filter, so it is not quoted")
        return None
    content = None
    with suppress(Unavailable):
        # A journal is untrusted, so a working file counts only if it is the one that was pinned.
        for tree in (session.head, session.current_tree):
            kind, found = tree.locate(path)
            if kind == "file" and (tree is session.head or tree.oid(found) == pinned):
                content = tree.read(found, MAX_BYTES)
                break
    is_current = content is not None
    try:
        content = session.repo.objects.blob(pinned, MAX_BYTES) if content is None else content
    except Unavailable:
        session.warn(f"{path} cannot be read, so only the extract in {entry.id} is shown")
        return None
    text = masking.source(SourceText(content).text.decode(), view.store.settings.allowed_secrets)
    return {"path": path, "text": text, "current": is_current}


def read_filters(
    kind: Choices,
    state: Choices,
    status: Choices,
    path: str | None,
    since: str | date | None,
    now: float,
) -> Filters:
    return Filters(
        _chosen("kind", kind, [each.name for each in kinds_of("entry")]),
        _chosen("state", state, STATES),
        _chosen("status", status, STATUSES),
        path,
        None if since is None else _start(since, now),
    )


def _chosen(noun: str, given: Choices, known: Sequence[str]) -> frozenset[str]:
    texts = [given] if isinstance(given, str) else given or ()
    chosen = [name.strip() for text in texts for name in text.split(",")]
    for name in chosen:
        if name not in known:
            hint = suggestion(near(name, known, 1)) or f": there are {', '.join(known)}"
            raise UsageError(f"no entry can have the {noun} {clip(name, 60)!r}{hint}")
    return frozenset(chosen)


def _start(since: str | date, now: float) -> float:
    """A date, or an age as git's own `--since` takes it."""
    text = str(since).strip().lower()
    if ago := _AGO.fullmatch("1 day" if text == "yesterday" else text):
        return now - int(ago[1]) * _DAYS[ago[2]] * times.DAY
    return now - now % times.DAY if text == "today" else times.moment(since, now)


# `why` and `trace`: the reasons behind a piece of code, and those behind an entry.


def why(session: Session, ref: str, track: bool = True) -> results.WhyResult:
    """The live entries that apply to a piece of code."""
    from agent_journal.session.entries_for_path import EntriesForPath

    view, tree = session.current_journal, session.current_tree
    search = EntriesForPath(session.checker, view, tree)
    place = search.place(ref, session.typed_paths, session.warn, suggest=True)
    related = search.find(place)
    entries = search.checked(related)
    if track and not _is_folder(place, view):  # a folder's listing is presence, not use
        usage.add_uses(session.usage, [b.entry.key for b in related], "why", session.now)
    return {
        "path": place.path or ".",
        "symbol": place.names[0] if place.names else None,
        "entries": entries,
        "against": tree.describe(),
        **session.problems(view),
    }


def _is_folder(place: CodePlace, view: View) -> bool:
    """A folder that is gone is known by the citations that lead into it."""
    if place.file or place.is_folder:
        return place.is_folder
    return any(path.startswith(f"{place.path}/") for path in view.store.cited_paths())


def trace(session: Session, key: str) -> results.TraceResult:
    """From an id, a subject or a ref, back through all that it rests on."""
    view = session.current_journal
    starts = _starts(view, key)
    if not starts:
        session.warn(
            f"no id, subject or ref is exactly {key}{view.hint(key) or _near_ref(view, key)}"
        )
    queue: deque[tuple[Record, int, results.Link | None]] = deque((r, 0, None) for r in starts)
    seen = {record.key for record in starts}
    entries: list[results.TracedRecord] = []
    observations: list[results.TracedRecord] = []
    missing: list[results.MissingRecord] = []
    while queue:
        record, depth, via = queue.popleft()
        group = entries if record.family == "entry" else observations
        group.append({**describe_record(view.lifecycle, record), "depth": depth, "via": via})
        for name, relation in _rests_on(view.lifecycle, record):
            other = view.lifecycle.get(record.workspace, name)
            link: results.Link = {"id": record.id, "as": relation}
            if other is None:
                missing.append({"id": name, "workspace": record.workspace, "via": link})
            elif other.key not in seen:
                seen.add(other.key)
                queue.append((other, depth + 1, link))
    return {
        "key": key,
        "entries": entries,
        "observations": observations,
        "missing": missing,
        **session.problems(view),
    }


def _starts(view: View, key: str) -> list[Record]:
    if found := view.lookup(key):
        return [found]
    spellings = {key, refs.tidy(key)}
    named = [
        record
        for record in view.records()
        if record.data.get("subject") == key
        or any({c.ref, c.cited_as} & spellings for c in view.lifecycle.standing(record))
    ]
    return named or list(filter(None, [view.find(key)]))


def _near_ref(view: View, key: str) -> str:
    cited = {c.ref for record in view.records() for c in view.lifecycle.standing(record) if c.ref}
    return path_hint(key, cited)


def _rests_on(lifecycle: Lifecycle, record: Record) -> Iterator[tuple[str, str]]:
    for citation in lifecycle.standing(record):
        if dependencies(citation).record and (citation.bears_load or not citation.role):
            yield citation.ref, citation.role or "anchor"
    yield from ((name, "supersedes") for name in record.supersedes)
    if record.target:
        yield record.target, "target"
