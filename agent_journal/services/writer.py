"""The one way that records get written: checked, pinned, masked, and then all or none."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from agent_journal.git.repository import Repository
from agent_journal.model import ids, kinds, sources, times, validation
from agent_journal.model.callbacks import Progress, Warn
from agent_journal.model.errors import MachineError, UsageError
from agent_journal.model.format_version import NEWEST, schema_for
from agent_journal.model.kinds import KINDS, MAX_BYTES, RULE_TYPES
from agent_journal.model.records import Json, Record, Violation, cited_items
from agent_journal.model.redaction import find_secrets
from agent_journal.model.wording import count
from agent_journal.services.vetting import TOO_BIG, PastLimit, Vetter, located
from agent_journal.services.view import View
from agent_journal.store import files, yaml_writer

if TYPE_CHECKING:
    from agent_journal.checks.context import Context
    from agent_journal.services.pinning import Pinner

_MAX_ERRORS = 10
_PINNED_KEYS = ("influences", "anchors")


class Draft(NamedTuple):
    """A record that is yet to be written. It may lack schema, id, time, author and base."""

    fields: Json  # in the shape of a record's file
    origin: str = ""  # names it in messages, as in "line 3"
    pinned: bool = False  # its refs are from the root, and its pins are final
    accept: bool = False  # store what breaks its rules today
    # Refs that the tool has added: they are from the root, and give way to the author's own.
    offered: frozenset[str] = frozenset()
    known: Mapping[str, tuple[Violation, ...]] = {}  # accepted in a superseded entry, by rule


class Writer(NamedTuple):
    repo: Repository
    view: View
    pinner: Callable[[], Pinner]
    working_context: Callable[[], Context]
    now: float
    warn: Warn
    progress: Progress

    def write(
        self, drafts: list[Draft], *, workspace: str | None = None, stage: bool = False
    ) -> list[Record]:
        """Write every draft or none. A draft past a limit leaves a void."""
        root = self.repo.worktree("writing a record")
        workspace = workspace or self.view.workspace_for_writes
        try:
            contents, records = _Batch(self, workspace).prepare(drafts)
        except PastLimit as limit:
            trace = Draft({"kind": "void", "reason": f"a write was refused: {limit}"})
            (void,) = self.write([trace], workspace=workspace, stage=stage)
            raise UsageError(f"{limit}; nothing was written but the void {void.id}") from None
        if contents:
            files.create_all(root, contents)
            if self.repo.ignores(records[0].path):
                self.warn(f"git ignores {records[0].path}, so it will not be committed")
        if self.view.damage:
            self.warn("the journal has damaged files: see git journal validate")
        if stage and contents:
            stage_files(self.repo, list(contents))
        return records


def stage_files(repo: Repository, paths: list[str]) -> None:
    try:
        repo.stage(paths)
    except MachineError as error:
        what = paths[0] if len(paths) == 1 else count(len(paths), "file")
        raise MachineError(f"{what} was written but not staged: {error}") from error


class _Batch:
    """The records of one write, which may name each other."""

    def __init__(self, writer: Writer, workspace: str) -> None:
        self._writer = writer
        self._view = writer.view
        self._workspace = workspace
        self._vetter = Vetter(writer.view, writer.warn)
        self._batch: dict[str, Record] = {}

    def prepare(self, drafts: list[Draft]) -> tuple[dict[str, bytes], list[Record]]:
        validated: list[tuple[Draft, Json]] = []
        errors: list[str] = []
        for draft in drafts:
            with _collecting(errors, draft):
                validated.append((draft, self._validated(draft)))
        if not errors:
            self._pin([(draft, data) for draft, data in validated if not draft.pinned])
        contents = {}
        for done, (draft, data) in enumerate(validated):
            self._writer.progress("writing records", done, len(validated))
            with _collecting(errors, draft):
                record = self._finished(data, draft)
                contents[record.path] = yaml_writer.dump(validation.as_written(record.data))
                if len(contents[record.path]) > MAX_BYTES:
                    raise PastLimit(TOO_BIG)
        if errors:
            more = [f"and {len(errors) - _MAX_ERRORS} more"] * (len(errors) > _MAX_ERRORS)
            raise UsageError("\n".join(errors[:_MAX_ERRORS] + more))
        for record in self._batch.values():
            self._vetter.check_links(record, self._existing)
        self._vetter.report_masking()
        return contents, list(self._batch.values())

    def _validated(self, draft: Draft) -> Json:
        writer = self._writer
        if draft.fields.get("id") == "":
            raise UsageError("the id is empty")
        usual = {"schema": str(NEWEST), "time": times.stamp(writer.now), "author": "human"}
        usual |= {"id": "generated", "base": writer.repo.head or ""}
        data = self._vetter.validated(draft.fields, usual, draft.origin)
        if not draft.pinned and any("pin" in item for item, _ in cited_items(data)):
            raise UsageError("leave out pin: the tool pins each citation itself")
        if "accepted" in data:
            raise UsageError("leave out accepted: only a person's --accept stores violations")
        if draft.accept and "rules" not in data:
            raise UsageError("--accept stores what breaks an entry's rules, and it has no --rule")
        return data if draft.fields.get("id") is not None else data | {"id": ""}

    def _pin(self, drafts: list[tuple[Draft, Json]]) -> None:
        pinnable = [
            (item, item["ref"] in draft.offered)
            for draft, data in drafts
            for key in _PINNED_KEYS
            for item in data.get(key, ())
            if "ref" in item
        ]
        if not pinnable:
            return
        pinner = self._writer.pinner()
        for done, (item, is_offered) in enumerate(sorted(pinnable, key=lambda p: p[0]["ref"])):
            self._writer.progress("pinning citations", done, len(pinnable))
            pin_as = pinner.stored if is_offered else pinner.typed
            item["ref"], pin = pin_as(item["type"], item["ref"])
            if pin:
                item["pin"] = pin.to_json()
        for draft, data in drafts:
            for key in (key for key in _PINNED_KEYS if draft.offered and key in data):
                data[key] = sources.distinct(data[key])

    def _finished(self, data: Json, draft: Draft) -> Record:
        data = self._vetter.masked(data, {}) | {"schema": schema_for(data)}
        kind = KINDS[data["kind"]]
        while not data["id"]:
            title = data[kind.fields[0].name] if kind.family != "void" else ""
            fresh = ids.generate(kind.prefix, title, os.urandom(ids.SUFFIX_LENGTH))
            if not self._existing(fresh) and not any(find_secrets(fresh)):
                data["id"] = fresh
        if other := self._existing(data["id"]):
            where = "is given twice" if ids.fold(other.id) in self._batch else f"is in {other.path}"
            raise UsageError(f"the id {other.id} already exists: it {where}")
        path = f"{kinds.JOURNAL_FOLDER}/{self._workspace}/{data['id']}.yaml"
        record = Record(self._workspace, data["id"], kind.name, path, "", data)
        if record.family == "entry" and not data.keys().isdisjoint(RULE_TYPES):
            from agent_journal.services.accepting import tried

            rules = [citation for citation in record.citations() if citation.is_rule]
            context, warn = self._working_context, self._writer.warn
            if accepted := tried(context, record, rules, draft.accept, draft.known, warn):
                data["accepted"] = accepted
        self._batch[ids.fold(record.id)] = record
        return record

    @cached_property
    def _working_context(self) -> Context:
        return self._writer.working_context()

    def _existing(self, record_id: str) -> Record | None:
        return self._batch.get(ids.fold(record_id)) or self._view.lifecycle.get(
            self._workspace, record_id
        )


@contextmanager
def _collecting(errors: list[str], draft: Draft) -> Iterator[None]:
    """A mistake is noted, so that all are named at once. A limit ends the write."""
    try:
        yield
    except PastLimit as limit:
        raise PastLimit(located(draft.origin, limit)) from None
    except UsageError as error:
        errors.append(located(draft.origin, error))
