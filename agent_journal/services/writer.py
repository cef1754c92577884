"""The one way that records get written: checked, pinned, masked, and then all or none."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from agent_journal.git.repository import Repository
from agent_journal.model import ids, kinds, times, validation
from agent_journal.model.callbacks import Progress, Warn
from agent_journal.model.errors import MachineError, UsageError
from agent_journal.model.format_version import NEWEST, schema_for
from agent_journal.model.kinds import KINDS, MAX_BYTES, MAX_DEPTH, RULE_TYPES
from agent_journal.model.records import Json, Record, cited_items, with_text_masked
from agent_journal.model.redaction import Redactor, find_secrets
from agent_journal.model.wording import clip, count
from agent_journal.services.view import View
from agent_journal.store import files, yaml_writer

if TYPE_CHECKING:
    from agent_journal.checks.context import Context
    from agent_journal.services.pinning import Pinner

_TOO_BIG = f"larger than {MAX_BYTES // 2**20} MiB"
_AUTHORS = ("human", "agent")
_MAX_ERRORS = 10
_MAX_HINTS = 20


class Draft(NamedTuple):
    """A record that is yet to be written. It may lack schema, id, time, author and base."""

    fields: Json  # in the shape of a record's file
    origin: str = ""  # names it in messages, as in "line 3"
    pinned: bool = False  # its refs are from the root, and its pins are final
    accept: bool = False  # store what breaks its rules today


class _PastLimit(Exception):
    pass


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
        except _PastLimit as limit:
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
        self._allowed = writer.view.store.settings.allowed_secrets
        self._redactor = Redactor(os.path.expanduser("~"), self._allowed)
        self._batch: dict[str, Record] = {}

    def prepare(self, drafts: list[Draft]) -> tuple[dict[str, bytes], list[Record]]:
        validated, errors = [], []
        for draft in drafts:
            try:
                validated.append((draft, self._validated(draft)))
            except UsageError as error:
                errors.append(_from(draft, error))
        if not errors:
            self._pin([data for draft, data in validated if not draft.pinned])
        contents = {}
        for done, (draft, data) in enumerate(validated):
            self._writer.progress("writing records", done, len(validated))
            try:
                record = self._finished(data, draft)
            except UsageError as error:
                errors.append(_from(draft, error))
                continue
            contents[record.path] = yaml_writer.dump(validation.as_written(record.data))
            if len(contents[record.path]) > MAX_BYTES:
                raise _PastLimit(_from(draft, f"the record is {_TOO_BIG}"))
        if errors:
            more = [f"and {len(errors) - _MAX_ERRORS} more"] * (len(errors) > _MAX_ERRORS)
            raise UsageError("\n".join(errors[:_MAX_ERRORS] + more))
        self._check_links()
        if self._redactor.masked:
            self._writer.warn(f"masked before writing: {', '.join(self._redactor.masked)}")
        return contents, list(self._batch.values())

    def _validated(self, draft: Draft) -> Json:
        writer = self._writer
        if _size(draft.fields, draft) > MAX_BYTES:
            raise _PastLimit(_from(draft, f"the record is {_TOO_BIG}"))
        given = {k: v for k, v in yaml_writer.as_text(draft.fields).items() if v != ""}
        usual = {"schema": str(NEWEST), "time": times.stamp(writer.now), "author": "human"}
        if "id" in draft.fields and draft.fields["id"] == "":
            raise UsageError("the id is empty")
        data, errors, warnings = validation.read(
            usual | {"id": "generated", "base": writer.repo.head or ""} | given
        )
        if any(error.code == "too-many-citations" for error in errors):
            raise _PastLimit(_from(draft, f"the entry has {validation.TOO_MANY}"))
        if errors:
            raise UsageError(self._redactor.text("; ".join(error.message for error in errors)))
        if data.get("author", "human") not in _AUTHORS:
            # A name is read from a typed record, but older releases would take it for damage.
            raise UsageError(f"author must be one of {', '.join(_AUTHORS)}")
        for warning in warnings:
            writer.warn(self._redactor.text(_from(draft, warning.message)))
        if not draft.pinned and any("pin" in item for item, _ in cited_items(data)):
            raise UsageError("leave out pin: the tool pins each citation itself")
        if "accepted" in data:
            raise UsageError("leave out accepted: only a person's --accept stores violations")
        if draft.accept and "rules" not in data:
            raise UsageError("--accept stores what breaks an entry's rules, and it has no --rule")
        return data if "id" in given else data | {"id": ""}

    def _pin(self, records: list[Json]) -> None:
        items = [
            item
            for data in records
            for key in ("influences", "anchors")
            for item in data.get(key, ())
        ]
        pinnable = sorted((item for item in items if "ref" in item), key=lambda item: item["ref"])
        if not pinnable:
            return
        pinner = self._writer.pinner()
        for done, item in enumerate(pinnable):
            self._writer.progress("pinning citations", done, len(pinnable))
            item["ref"], pin = pinner.typed(item["type"], item["ref"])
            if pin:
                item["pin"] = pin.to_json()

    def _finished(self, data: Json, draft: Draft) -> Record:
        names = [data["id"], data.get("target", ""), *data.get("supersedes", ())]
        if any(any(find_secrets(name, self._allowed)) for name in names if name):
            raise UsageError("an id looks like a secret")
        sentences = [ref for item, ref in cited_items(data) if item["type"] in RULE_TYPES.values()]
        if secret := next((s for ref in sentences for s in find_secrets(ref, self._allowed)), None):
            # Masking would turn it into another rule, which passes.
            raise UsageError(
                f"a rule holds what looks like {secret.kind}: describe it with match, or add "
                f"{secret.digest} to allowed_secrets"
            )
        data = self._masked(data) | {"schema": schema_for(data)}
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
        if sentences and record.family == "entry":
            from agent_journal.services.accepting import tried

            if accepted := tried(self._working_context, record, draft.accept, self._writer.warn):
                data["accepted"] = accepted
        self._batch[ids.fold(record.id)] = record
        return record

    @cached_property
    def _working_context(self) -> Context:
        return self._writer.working_context()

    def _masked(self, data: Json) -> Json:
        mask = self._redactor
        masked = {}
        for key, value in data.items():
            if key in ("influences", "anchors", "citations"):
                value = [
                    item
                    if item["type"] in RULE_TYPES.values()
                    else with_text_masked(item, mask.text)
                    for item in value
                ]
            elif key not in ("id", "kind", "time", "author", *RULE_TYPES):
                value = mask.tree(value)
            masked[key] = value
        return masked

    def _existing(self, record_id: str) -> Record | None:
        return self._batch.get(ids.fold(record_id)) or self._view.lifecycle.get(
            self._workspace, record_id
        )

    def _check_links(self) -> None:
        unknown = 0
        for record in self._batch.values():
            for name, must_be_entry in _links(record):
                other = self._existing(name)
                if other is None:
                    unknown += 1
                    hint = self._view.hint(name) if unknown <= _MAX_HINTS else ""
                    self._writer.warn(
                        f"{clip(name, 200)} is not in this workspace; it may be on another branch"
                        + hint
                    )
                elif must_be_entry and other is record:
                    raise UsageError(f"{record.id} cannot supersede itself")
                elif must_be_entry and other.family != "entry":
                    raise UsageError(f"{other.id} is not an entry: its kind is {other.kind}")


def _links(record: Record) -> Iterator[tuple[str, bool]]:
    """The ids that a record names, and whether each has to be an entry."""
    yield from ((name, True) for name in record.supersedes)
    if record.target:
        yield record.target, True
    for item, ref in cited_items(record.data):
        from agent_journal.checks.table import CITATION_TYPES

        if "drop" not in item and CITATION_TYPES[item["type"]].dependencies(ref, None).record:
            yield ref, False


def _size(value: object, draft: Draft, depth: int = 1) -> int:
    """The bytes of text in a tree. Refuses one that is too deep or is not text."""
    if isinstance(value, dict | list | tuple):
        if depth > MAX_DEPTH:
            raise _PastLimit(_from(draft, f"the record is nested deeper than {MAX_DEPTH} levels"))
        items = [*value, *value.values()] if isinstance(value, dict) else value
        return sum(_size(item, draft, depth + 1) for item in items)
    try:
        return len(str(value).encode())
    except UnicodeEncodeError:
        raise UsageError("the text is not valid Unicode: pass it as UTF-8") from None


def _from(draft: Draft, message: object) -> str:
    return f"{draft.origin}: {message}" if draft.origin else str(message)
