"""The one way that records get written: checked, pinned, masked, and then all or none."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from agent_journal.citations.profiles import REPORT
from agent_journal.git.objects import Unavailable
from agent_journal.git.repository import Repository
from agent_journal.masking import Redactor, find_secrets, secret_in_rules
from agent_journal.model import ids, kinds, times, validation
from agent_journal.model.errors import MachineError, Problem, UsageError
from agent_journal.model.kinds import (
    CITATION_FORMS,
    CITATION_KEYS,
    KINDS,
    MAX_BYTES,
    MAX_DEPTH,
    RULE_TYPES,
    describe_fields,
    short_form,
)
from agent_journal.model.records import Json, Record, Violation, cited_items, distinct
from agent_journal.model.validation import NEWEST
from agent_journal.model.wording import Warn, clip, count, one_line, with_progress
from agent_journal.session.view import View
from agent_journal.store import files, yaml_text
from agent_journal.store.record_store import RecordStore

if TYPE_CHECKING:
    from agent_journal.citations.context import Context
    from agent_journal.session import Session

_TOO_BIG = f"the record is larger than {MAX_BYTES // 2**20} MiB"
_MAX_HINTS = 20
_MAX_ERRORS = 10
_TITLE_LENGTH = 160
_MAX_SECRETS_PER_FILE = 20
_CONSTANT_WITH_HASH = re.compile(r"\S+ [0-9a-f]{10}")

AGENT_VARIABLES = (
    "AI_AGENT",  # several clients
    "CLAUDECODE",
    "CLAUDE_CODE_CHILD_SESSION",
    "CODEX_SANDBOX",
    "CODEX_THREAD_ID",
    "COPILOT_AGENT",  # VS Code
    "COPILOT_CLI",
    "CURSOR_AGENT",
    "GEMINI_CLI",
    "OPENCODE",
)


class LimitExceeded(UsageError):
    """The record is too large, too deep or has too many citations."""


class Draft(NamedTuple):
    """A record that is yet to be written. It may lack schema, id, time, author and base."""

    fields: Json  # in the shape of a record's file
    origin: str = ""  # names it in messages, as in "line 3"
    pinned: bool = False  # its refs are from the root, and its pins are final
    accept: bool = False  # store what breaks its rules today
    # Refs that the tool has added: they are from the root, and give way to the author's own.
    offered: frozenset[str] = frozenset()
    known: Mapping[str, tuple[Violation, ...]] = {}  # accepted in a superseded entry, by rule


class Writer:
    def __init__(self, session: Session) -> None:
        self._root = session.repo.worktree("writing a record")
        self._session = session
        self.view = session.current_journal

    def write(
        self, drafts: list[Draft], *, workspace: str | None = None, stage: bool = False
    ) -> list[Record]:
        """Write every draft or none. A draft past a limit leaves a void."""
        repo, warn = self._session.repo, self._session.warn
        workspace = workspace or self.view.workspace_for_writes
        try:
            contents, records = _Batch(self._session, workspace).prepare(drafts)
        except LimitExceeded as limit:
            trace = Draft({"kind": "void", "reason": f"a write was refused: {limit}"})
            (void,) = self.write([trace], workspace=workspace, stage=stage)
            raise UsageError(f"{limit}; nothing was written but the void {void.id}") from None
        if contents:
            files.create_all(self._root, contents)
            if repo.ignores(records[0].path):
                warn(f"git ignores {records[0].path}, so it will not be committed")
        if self.view.damage:
            warn("the journal has damaged files: see git journal validate")
        if stage and contents:
            stage_files(repo, list(contents))
        return records


class _Batch:
    """The records of one write, which may name each other."""

    def __init__(self, session: Session, workspace: str) -> None:
        self._session = session
        self._workspace = workspace
        self._validator = WriteValidator(session.current_journal, session.warn)
        self._batch: dict[str, Record] = {}

    def prepare(self, drafts: list[Draft]) -> tuple[dict[str, bytes], list[Record]]:
        validated: list[tuple[Draft, Json]] = []
        errors: list[str] = []
        for draft in drafts:
            with _collecting_errors(errors, draft):
                validated.append((draft, self._validated(draft)))
        if not errors:
            self._pin([(draft, data) for draft, data in validated if not draft.pinned])
        contents = {}
        for draft, data in with_progress(validated, "writing records", self._session.progress):
            with _collecting_errors(errors, draft):
                record = self._finished(data, draft)
                contents[record.path] = yaml_text.dump(validation.as_written(record.data))
                if len(contents[record.path]) > MAX_BYTES:
                    raise LimitExceeded(_TOO_BIG)
        if errors:
            if len(errors) > _MAX_ERRORS:
                errors[_MAX_ERRORS:] = [f"and {len(errors) - _MAX_ERRORS} more"]
            raise UsageError("\n".join(errors))
        for record in self._batch.values():
            self._validator.check_links(record, self._existing)
        self._validator.report_masking()
        return contents, list(self._batch.values())

    def _validated(self, draft: Draft) -> Json:
        if draft.fields.get("id") == "":
            raise UsageError("the id is empty")
        usual = {
            "schema": str(NEWEST),
            "time": times.stamp(self._session.now),
            "author": default_author(),
            "id": "generated",  # for validation; the real one is made once the title is masked
            "base": self._session.repo.head or "",
        }
        data = self._validator.validated(draft.fields, usual, draft.origin)
        if not draft.pinned and any("pin" in item for item, _ in cited_items(data)):
            raise UsageError("leave out pin: the tool pins each citation itself")
        if "accepted" in data:
            raise UsageError("leave out accepted: only a person's --accept stores violations")
        if draft.accept and "rules" not in data:
            raise UsageError("--accept stores what breaks an entry's rules, and it has no --rule")
        if "target" in data and (entry := self._existing(data["target"])):
            data = {"target": data["target"], "title": one_line(entry.title, _TITLE_LENGTH)} | data
        return data if draft.fields.get("id") is not None else data | {"id": ""}

    def _pin(self, drafts: list[tuple[Draft, Json]]) -> None:
        pinnable = [
            (item, item["ref"] in draft.offered, data)
            for draft, data in drafts
            for key in CITATION_KEYS
            for item in data.get(key, ())
            if "ref" in item
        ]
        if not pinnable:
            return
        self._session.pinner().pin_all(pinnable, self._session.progress)
        for draft, data in drafts:
            if draft.offered:
                data |= {key: distinct(data[key]) for key in CITATION_KEYS if key in data}

    def _finished(self, data: Json, draft: Draft) -> Record:
        data = self._validator.masked(data, {}) | {"schema": NEWEST}
        kind = KINDS[data["kind"]]
        while not data["id"]:
            title = data[kind.fields[0].name] if kind.family != "void" else ""
            fresh = ids.generate(kind.prefix, title, os.urandom(ids.SUFFIX_LENGTH))
            if not self._existing(fresh) and not any(find_secrets(fresh)):
                data["id"] = fresh
        if other := self._existing(data["id"]):
            where = "is given twice" if ids.fold(other.id) in self._batch else f"is in {other.path}"
            raise UsageError(f"the id {other.id} already exists: it {where}")
        folder = self._workspace
        if kind.family == "act":
            folder += f"/{kinds.ACTS_FOLDER}"
        path = f"{kinds.JOURNAL_FOLDER}/{folder}/{data['id']}.yaml"
        record = Record(self._workspace, data["id"], kind.name, path, "", data)
        if record.family == "entry" and not data.keys().isdisjoint(RULE_TYPES):
            from agent_journal.session.pinning import check_new_rules

            rules = [citation for citation in record.citations() if citation.is_rule]
            context, warn = self._working_context, self._session.warn
            if accepted := check_new_rules(context, record, rules, draft.accept, draft.known, warn):
                data["accepted"] = accepted
        self._batch[ids.fold(record.id)] = record
        return record

    @cached_property
    def _working_context(self) -> Context:
        session = self._session
        return session.checker.context(session.current_journal, session.worktree, REPORT)

    def _existing(self, record_id: str) -> Record | None:
        lifecycle = self._session.current_journal.lifecycle
        return self._batch.get(ids.fold(record_id)) or lifecycle.get(self._workspace, record_id)


class WriteValidator:
    """Checks the format, limits and links of one write's records, and masks their secrets."""

    def __init__(self, view: View, warn: Warn) -> None:
        self._view = view
        self._warn = warn
        self._allowed = view.store.settings.allowed_secrets
        self._redactor = Redactor(os.path.expanduser("~"), self._allowed)
        self._unknown = 0

    def validated(self, fields: Json, defaults: Json, origin: str = "") -> Json:
        """The record's data. `origin` names it in warnings."""
        if _size(fields) > MAX_BYTES:
            raise LimitExceeded(_TOO_BIG)
        given = {key: value for key, value in yaml_text.as_text(fields).items() if value != ""}
        data, errors, warnings = validation.read(defaults | given)
        if any(error.code == "too-many-citations" for error in errors):
            raise LimitExceeded(f"the entry has {validation.TOO_MANY}")
        if errors:
            lines = ["; ".join(error.message for error in errors), *_usage_hints(data, errors)]
            raise UsageError(self._redactor.text("\n".join(lines[:1] if origin else lines)))
        for warning in warnings:
            self._warn(self._redactor.text(_with_origin(origin, warning.message)))
        return data

    def masked(self, data: Json, earlier: Json) -> Json:
        """What `earlier` holds already is left as it is. A secret in an id or a rule is refused."""
        names = [data["id"], data.get("target", ""), *data.get("supersedes", ())]
        if any(self.is_secret(name) for name in names if name):
            raise UsageError("an id looks like a secret")
        if message := secret_in_rules(data, self._allowed):
            raise UsageError(message)
        return self._redactor.record(data, earlier)

    def is_secret(self, name: str) -> bool:
        return any(find_secrets(name, self._allowed))

    def report_masking(self) -> None:
        if self._redactor.masked:
            self._warn(f"masked before writing: {', '.join(self._redactor.masked)}")

    def check_links(
        self, record: Record, find: Callable[[str], Record | None], earlier: Record | None = None
    ) -> None:
        """Those that `earlier` has too were checked when it was written."""
        known = set(_links(earlier)) if earlier else set()
        for name, must_be_entry in (link for link in _links(record) if link not in known):
            other = find(name)
            if other is None:
                self._unknown += 1
                hint = self._view.hint(name) if self._unknown <= _MAX_HINTS else ""
                self._warn(
                    f"{clip(name, 200)} is not in this workspace; it may be on another branch{hint}"
                )
            elif must_be_entry and other.key == record.key:
                raise UsageError(f"{record.id} cannot supersede itself")
            elif must_be_entry and other.family != "entry":
                raise UsageError(f"{other.id} is not an entry: its kind is {other.kind}")


def default_author() -> str:
    """`agent` where a client says that its agent runs this command, and else `human`."""
    found = {name for name in AGENT_VARIABLES if os.environ.get(name, "") not in ("", "0", "false")}
    if os.isatty(0) and os.isatty(1):
        found.discard("CLAUDECODE")  # Its extensions set that in a person's terminal too.
    return "agent" if found else "human"


def stage_files(repo: Repository, paths: list[str]) -> None:
    try:
        repo.stage(paths)
    except MachineError as error:
        what = paths[0] if len(paths) == 1 else count(len(paths), "file")
        raise MachineError(f"{what} was written but not staged: {error}") from error


def _with_origin(origin: str, message: object) -> str:
    return f"{origin}: {message}" if origin else str(message)


def _usage_hints(data: Json, errors: Iterable[validation.Complaint]) -> Iterator[str]:
    """The right form of what was wrong."""
    keys = {str(error.where[0]) for error in errors if error.where}
    yield from (form for key, form in CITATION_FORMS.items() if key in keys)
    kind = KINDS.get(data.get("kind", ""))
    if kind and kind.family == "entry" and any(f.required and f.name in keys for f in kind.fields):
        yield f"{describe_fields(kind)}; in short: {short_form(kind)}"


def _links(record: Record) -> Iterator[tuple[str, bool]]:
    """The ids that a record names, and whether each has to be an entry."""
    yield from ((name, True) for name in record.supersedes)
    if record.target:
        yield record.target, True
    for item, ref in cited_items(record.data):
        from agent_journal.session.verdicts import CITATION_TYPES

        if "drop" not in item and CITATION_TYPES[item["type"]].dependencies(ref, None).record:
            yield ref, False


def _size(value: object, depth: int = 1) -> int:
    """The bytes of text in a tree. Refuses one that is too deep or is not text."""
    if isinstance(value, dict | list | tuple):
        if depth > MAX_DEPTH:
            raise LimitExceeded(f"the record is nested deeper than {MAX_DEPTH} levels")
        items = [*value, *value.values()] if isinstance(value, dict) else value
        return sum(_size(item, depth + 1) for item in items)
    try:
        return len(str(value).encode())
    except UnicodeEncodeError:
        raise UsageError("the text is not valid Unicode: pass it as UTF-8") from None


@contextmanager
def _collecting_errors(errors: list[str], draft: Draft) -> Iterator[None]:
    """A mistake is noted, so that all are named at once. A limit ends the write."""
    try:
        yield
    except LimitExceeded as limit:
        raise LimitExceeded(_with_origin(draft.origin, limit)) from None
    except UsageError as error:
        errors.append(_with_origin(draft.origin, error))


# Secrets in files that did not come through the writer.


def secrets_in(store: RecordStore, path: str) -> Iterator[Problem]:
    """In the file's text, so comments count too. A message never holds the secret."""
    allowed = store.settings.allowed_secrets
    # A file that cannot be read is damage already.
    with suppress(Unavailable, yaml_text.Unreadable):
        text = yaml_text.decode(store.files.read(path, store.files.records[path]))
        if not any(find_secrets(text, allowed)):
            return
        for cited in _pinned_like_secrets(store, path):
            text = text.replace(cited, "path")
        for secret in islice(find_secrets(text, allowed), _MAX_SECRETS_PER_FILE):
            yield Problem(
                path,
                text.count("\n", 0, secret.start) + 1,
                f"a secret: it looks like {secret.kind} (if it is none, add {secret.digest} to "
                "allowed_secrets in .journal/config.yaml)",
                "secret",
            )


def _pinned_like_secrets(store: RecordStore, path: str) -> list[str]:
    """The record's pinned paths, and names of constants with their hashes, that look like one."""
    records = store.with_blobs([store.files.records[path]])
    pins = [item.get("pin", {}) for record in records for item, _ in cited_items(record.data)]
    reads = filter(_CONSTANT_WITH_HASH.fullmatch, (x for pin in pins for x in pin.get("reads", ())))
    made = [*(pin.get("path", "") for pin in pins), *reads]
    return [text for text in made if any(find_secrets(text))]
