"""One version of the journal, and the look-up of a record by the id that a person typed."""

from __future__ import annotations

from agent_journal.model import ids, kinds
from agent_journal.model.errors import DamageError, Problem, UsageError
from agent_journal.model.kinds import DEFAULT_WORKSPACE
from agent_journal.model.lifecycle import Lifecycle
from agent_journal.model.records import Record
from agent_journal.model.wording import clip, listing, near, suggestion
from agent_journal.store.record_store import RecordStore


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
