"""One version of the journal: how its records are found, and how results show them."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, cast

from agent_journal.model import ids, kinds
from agent_journal.model.errors import DamageError, Problem, UsageError
from agent_journal.model.findings import TITLE_LENGTH, Finding, worst
from agent_journal.model.kinds import CHECKED_KEYS, DEFAULT_WORKSPACE
from agent_journal.model.lifecycle import Lifecycle, reachable
from agent_journal.model.records import Citation, Json, Record
from agent_journal.model.wording import clip, listing, near, suggestion
from agent_journal.store.record_store import RecordStore

if TYPE_CHECKING:
    from agent_journal import results

_NOT_SHOWN_AS_WRITTEN = ("schema", *CHECKED_KEYS, "accepted", kinds.UNKNOWN)


class View:
    """Its records and their lifecycle, narrowed to a workspace if the request names one."""

    def __init__(
        self, store: RecordStore, workspace: str | None, now: float, *, in_checkout: bool = False
    ) -> None:
        self.store = store
        self.in_checkout = in_checkout
        self.lifecycle = Lifecycle(store, now)
        self.workspace = workspace and _as_stored(workspace, store.workspaces)

    def of_workspace(self, workspace: str) -> View:
        return View(self.store, workspace, self.lifecycle.now, in_checkout=self.in_checkout)

    @property
    def workspace_for_writes(self) -> str:
        return self.workspace or _as_stored(DEFAULT_WORKSPACE, self.store.workspaces)

    @property
    def unknown_workspace(self) -> str | None:
        """What to say if the request names a workspace that has no records."""
        if not self.workspace or self.workspace in self.store.workspaces:
            return None
        close = suggestion(near(self.workspace, self.store.workspaces))
        return f"the workspace {self.workspace} has no records{close}"

    def require_workspace(self) -> None:
        """Pages that were made for a mistyped workspace would replace good ones with empty ones."""
        if problem := self.unknown_workspace:
            raise UsageError(f"nothing was written: {problem}")

    def narrow(self, records: list[Record]) -> list[Record]:
        return [r for r in records if r.workspace == self.workspace] if self.workspace else records

    def records(self) -> list[Record]:
        return self.narrow(self.store.all())

    def entries(self) -> list[Record]:
        return [record for record in self.records() if record.family == "entry"]

    def live(self, entries: list[Record]) -> list[Record]:
        return [entry for entry in entries if self.lifecycle.state(entry) == "live"]

    def entries_of(self, records: list[Record]) -> list[Record]:
        """The entries of this workspace that the records are, or are about."""
        return self.lifecycle.entries_of(self.narrow(records))

    def lookup(self, record_id: str) -> Record | None:
        return self.one_of(record_id, self.narrow(self.store.with_id(record_id.strip())))

    def one_of(self, record_id: str, found: list[Record]) -> Record | None:
        """The record that an id means, among those that have it."""
        workspaces = sorted({record.workspace for record in found})
        if len(workspaces) > 1:
            raise UsageError(
                f"{record_id} is in the workspaces {listing(workspaces)}: pick one with --workspace"
            )
        return min(found, key=lambda record: record.path, default=None)

    def find(self, typed: str) -> Record | None:
        """The record with this id or, failing that, the one whose id starts so."""
        if exact := self.lookup(typed):
            return exact
        start = ids.fold(typed.strip())
        if not start or any(self.store.damaged_file(name, start) for name in self.store.workspaces):
            return None
        known = (name for name in self.store.known_ids() if name.startswith(start))
        found = self.narrow(self.store.with_ids(known))
        found = [record for record in found if record.family == "entry"] or found
        if len(names := sorted({record.id for record in found})) > 1:
            raise UsageError(f"{clip(typed, 200)} starts several ids: {listing(names)}")
        return self.one_of(typed, found)

    def record(self, record_id: str) -> Record:
        if found := self.find(record_id):
            return found
        for workspace in self.store.workspaces:
            if path := self.store.damaged_file(workspace, record_id):
                problem = next(p for p in self.store.damage if p.path == path)
                raise DamageError(str(problem))
        raise UsageError(f"no record has the id {clip(record_id, 200)}{self.hint(record_id)}")

    def entry(self, record_id: str) -> Record:
        record = self.record(record_id)
        if record.family != "entry":
            raise UsageError(f"{record.id} is not an entry: its kind is {record.kind}")
        return record

    def hint(self, record_id: str) -> str:
        close = near(ids.fold(record_id), self.store.known_ids())
        return suggestion([r.id for key in close for r in self.narrow(self.store.with_id(key))])

    def within(self, problems: list[Problem]) -> list[Problem]:
        """Those of this workspace, and those that concern every workspace."""
        return [
            problem
            for problem in problems
            if not self.workspace
            or problem.path.count("/") < 2
            or kinds.workspace_of(problem.path) == self.workspace
        ]

    @property
    def damage(self) -> list[Problem]:
        return self.within(self.store.damage)


def _as_stored(workspace: str, known: list[str]) -> str:
    """A workspace's name, in the letter case that its folder has."""
    alike = [name for name in known if ids.fold(name) == ids.fold(workspace)]
    return workspace if workspace in alike or not alike else alike[0]


# Records, and the rivalries between them, in the shapes that results give them.


def describe_briefly(record: Record) -> results.Summary:
    return {
        "id": record.id,
        "workspace": record.workspace,
        "kind": record.kind,
        "title": clip(record.title, TITLE_LENGTH),
    }


def receipt(record: Record) -> results.Receipt:
    return {
        "id": record.id,
        "kind": record.kind,
        "workspace": record.workspace,
        "path": record.path,
    }


def describe_state(lifecycle: Lifecycle, entry: Record) -> results.EntryState:
    state = lifecycle.state(entry)
    cause = lifecycle.invalidated_through(entry)
    unsoundness: results.Unsoundness = {"invalidatedThrough": cause.id} if cause else {}
    shown: results.EntryState = {
        **_fields(entry),
        "live": state == "live",
        "state": state,
        "outcome": lifecycle.outcome(entry),
        "supersededBy": [other.id for other in lifecycle.successors(entry)],
        "acts": _acts(lifecycle, entry),
        **unsoundness,
    }
    if entry.expired(lifecycle.now):
        shown["expired"] = True
    if "rules" in entry.data or "until" in entry.data:
        _add_rules(shown, lifecycle.latest_citations(entry))
    return shown


def describe_entry(lifecycle: Lifecycle, entry: Record) -> results.Entry:
    """With its citations as they now stand."""
    citations = lifecycle.latest_citations(entry)
    return {
        **describe_state(lifecycle, entry),
        "influences": [citation.to_json() for citation in citations if citation.role],
        "anchors": [citation.to_json() for citation in citations if citation.is_anchor],
    }


def describe_checked(
    lifecycle: Lifecycle, entry: Record, findings: list[Finding]
) -> results.CheckedEntry:
    return {
        **describe_entry(lifecycle, entry),
        "status": worst(findings),
        "findings": [finding.to_json() for finding in findings],
    }


def describe_record(lifecycle: Lifecycle, record: Record) -> results.AnyRecord:
    is_entry = record.family == "entry"
    return cast(
        "results.AnyRecord", describe_entry(lifecycle, record) if is_entry else _fields(record)
    )


def rivalries(view: View) -> list[results.Rivalry]:
    """Where two branches each answered one entry, and nobody has chosen between them."""
    lifecycle = view.lifecycle
    found: list[results.Rivalry] = []
    index = view.store.derived_index("answers", _superseded_or_reaffirmed)
    contested = view.store.with_ids(name for name, blobs in index.items() if name and " " in blobs)
    for entry in view.entries_of([record for record in contested if record.family == "entry"]):
        brief = describe_briefly(entry)
        if len(lifecycle.successors(entry)) > 1:
            successors = view.live(reachable(entry, lifecycle.successors))
            is_settled = all(lifecycle.acts(each, "confirmation") for each in successors)
            if len(successors) > 1 and not is_settled:
                names = [successor.id for successor in successors]
                found.append({**brief, "successors": names, "rule": None, "versions": []})
        if not lifecycle.retired(entry):
            for rule, versions in lifecycle.rival_rules(entry).items():
                found.append({**brief, "successors": [], "rule": rule, "versions": versions})
    return found


def new_rivalries(view: View, earlier: Iterable[View]) -> list[results.Rivalry]:
    """Those that none of the `earlier` versions had. Those are opened only if there are any."""
    found = rivalries(view)
    for each in earlier if found else ():
        known = rivalries(each)
        found = [rivalry for rivalry in found if rivalry not in known]
    return found


def _superseded_or_reaffirmed(data: Json) -> list[str]:
    """The ids of the entries that a record supersedes or reaffirms."""
    names = [data["target"]] if data["kind"] == "reaffirmation" else data.get("supersedes", [])
    return list(set(map(ids.fold, names)))


def _add_rules(shown: results.Fields, citations: list[Citation]) -> None:
    """As reaffirmations left them."""
    shown["rules"] = [citation.ref for citation in citations if citation.type == "rule"]
    shown["until"] = [citation.ref for citation in citations if citation.type == "until"]
    shown["accepted"] = [
        {"rule": citation.ref, "violations": [each.to_json() for each in citation.accepted]}
        for citation in citations
        if citation.accepted
    ]


def _fields(record: Record) -> results.Record:
    written = {key: value for key, value in record.data.items() if key not in _NOT_SHOWN_AS_WRITTEN}
    return {**describe_briefly(record), "path": record.path, **cast("results.Fields", written)}


def _acts(lifecycle: Lifecycle, entry: Record) -> list[results.Act]:
    history = lifecycle.history(entry)
    counting = {act.path for act in lifecycle.acts(entry, *{act.kind for act in history})}
    return [_act(act, replaced=act.path not in counting) for act in history]


def _act(act: Record, *, replaced: bool) -> results.Act:
    shown: results.Act = {"id": act.id, "kind": act.kind, "replaced": replaced}
    for key in ("time", "author", "reason", "note"):
        if key in act.data:
            shown[key] = act.data[key]
    return shown
