"""The one way that records get written: checked, pinned, masked, and then all or none."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import Any, NamedTuple

from agent_journal.model import ids, kinds, times, validation
from agent_journal.model.errors import MachineError, UsageError
from agent_journal.model.kinds import KINDS, MAX_BYTES, MAX_DEPTH, PATH_TYPES, RECORD_TYPES
from agent_journal.model.records import Json, Record, cited_items
from agent_journal.model.redaction import Redactor, find_secrets
from agent_journal.model.wording import clip, count
from agent_journal.services.session import Session, View
from agent_journal.store import files, yaml_writer

_TOO_BIG = f"larger than {MAX_BYTES // 2**20} MiB"
_MAX_ERRORS = 10
_MAX_HINTS = 20


class Draft(NamedTuple):
    fields: (
        Json  # in the shape of a record's file; schema, id, time, author and base may be left out
    )
    origin: str = ""  # names it in messages, as in "line 3"
    pinned: bool = False  # its refs are from the root, and its pins are final


class _PastLimit(Exception):
    pass


def write(
    session: Session, drafts: list[Draft], *, workspace: str | None = None, stage: bool = False
) -> list[Record]:
    """Write every draft or none. A draft past a limit leaves a void."""
    root = session.repo.worktree("writing a record")
    view = session.current_journal
    workspace = workspace or View(view.store, session.workspace or "default").workspace or ""
    writer = _Writer(session, view, workspace)
    try:
        contents, records = writer.prepare(drafts)
    except _PastLimit as limit:
        reason = f"a write was refused: {limit}"
        (void,) = write(
            session, [Draft({"kind": "void", "reason": reason})], workspace=workspace, stage=stage
        )
        raise UsageError(f"{limit}; nothing was written but the void {void.id}") from None
    if contents:
        files.create_all(root, contents)
        if session.repo.ignores(records[0].path):
            session.warn(f"git ignores {records[0].path}, so it will not be committed")
    if view.damage:
        session.warn("the journal has damaged files: see git journal validate")
    if stage and contents:
        stage_files(session, list(contents))
    return records


def stage_files(session: Session, paths: list[str]) -> None:
    try:
        session.repo.stage(paths)
    except MachineError as error:
        what = paths[0] if len(paths) == 1 else count(len(paths), "file")
        raise MachineError(f"{what} was written but not staged: {error}") from error


def receipt(record: Record) -> Json:
    return {
        "id": record.id,
        "kind": record.kind,
        "workspace": record.workspace,
        "path": record.path,
    }


class _Writer:
    def __init__(self, session: Session, view: View, workspace: str) -> None:
        self._session = session
        self._view = view
        self._workspace = workspace
        self._allowed = view.store.settings.allowed_secrets
        self._redactor = Redactor(os.path.expanduser("~"), self._allowed)
        self._batch: dict[str, Record] = {}

    def prepare(self, drafts: list[Draft]) -> tuple[dict[str, bytes], list[Record]]:
        shaped, errors = [], []
        for draft in drafts:
            try:
                shaped.append((draft, self._shaped(draft)))
            except UsageError as error:
                errors.append(_from(draft, error))
        if not errors:
            self._pin([data for draft, data in shaped if not draft.pinned])
        contents = {}
        for done, (draft, data) in enumerate(shaped):
            self._session.progress("writing records", done, len(shaped))
            try:
                record = self._finished(data)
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
            self._session.warn(f"masked before writing: {', '.join(self._redactor.masked)}")
        return contents, list(self._batch.values())

    def _shaped(self, draft: Draft) -> Json:
        session = self._session
        if _size(draft.fields, draft) > MAX_BYTES:
            raise _PastLimit(_from(draft, f"the record is {_TOO_BIG}"))
        given = {k: v for k, v in yaml_writer.as_text(draft.fields).items() if v != ""}
        usual = {"schema": str(kinds.SCHEMA), "time": times.stamp(session.now), "author": "human"}
        if "id" in draft.fields and draft.fields["id"] == "":
            raise UsageError("the id is empty")
        data, errors, warnings = validation.read(
            usual | {"id": "generated", "base": session.repo.head or ""} | given
        )
        if any(error.message == validation.TOO_MANY for error in errors):
            raise _PastLimit(_from(draft, f"the entry has {validation.TOO_MANY}"))
        if errors:
            raise UsageError(self._redactor.text("; ".join(error.message for error in errors)))
        for warning in warnings:
            session.warn(self._redactor.text(_from(draft, warning.message)))
        if not draft.pinned and any("pin" in item for item, _ in cited_items(data)):
            raise UsageError("leave out pin: the tool pins each citation itself")
        return data if "id" in given else data | {"id": ""}

    def _pin(self, records: list[Json]) -> None:
        items = [
            item
            for data in records
            for key in ("influences", "anchors")
            for item in data.get(key, ())
        ]
        for item in items:
            if item["type"] == "commit":  # a name such as HEAD means another commit tomorrow
                known = self._session.repo.resolve(item["ref"])
                item["ref"] = known if known and not known.startswith(item["ref"]) else item["ref"]
        paths = sorted((i for i in items if i["type"] in PATH_TYPES), key=lambda i: i["ref"])
        if not paths:
            return
        from agent_journal.services.pinning import Pinner

        pinner = Pinner(self._session)
        for done, item in enumerate(paths):
            self._session.progress("pinning citations", done, len(paths))
            item["ref"], pin = pinner.typed(item["type"], item["ref"])
            if pin:
                item["pin"] = pin.to_json()

    def _finished(self, data: Json) -> Record:
        names = [data["id"], data.get("target", ""), *data.get("supersedes", ())]
        if any(any(find_secrets(name, self._allowed)) for name in names if name):
            raise UsageError("an id looks like a secret")
        data = self._masked(data)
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
        self._batch[ids.fold(record.id)] = record
        return record

    def _masked(self, data: Json) -> Json:
        mask = self._redactor
        masked = {}
        for key, value in data.items():
            if key in ("influences", "anchors", "citations"):
                # Only refs are the author's text; the rest comes from tables and hashes.
                value = [
                    item | {k: mask.text(item[k]) for k in ("ref", "to") if k in item}
                    for item in value
                ]
            elif key not in ("id", "kind", "time", "author"):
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
                    self._session.warn(
                        f"{clip(name, 200)} is not in this workspace; it may be on another branch"
                        + hint
                    )
                elif must_be_entry and other is record:
                    raise UsageError(f"{record.id} cannot supersede itself")
                elif must_be_entry and other.family != "entry":
                    raise UsageError(f"{other.id} is not an entry: its kind is {other.kind}")


def _links(record: Record) -> Iterator[tuple[str, bool]]:
    """The ids that a record names, and whether each has to be an entry."""
    yield from ((name, True) for name in record.data.get("supersedes", ()))
    if "target" in record.data:
        yield record.data["target"], True
    for item, ref in cited_items(record.data):
        if item["type"] in RECORD_TYPES and "drop" not in item:
            yield ref, False


def _size(value: Any, draft: Draft, depth: int = 1) -> int:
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
