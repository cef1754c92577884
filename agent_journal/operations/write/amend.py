"""`amend`: change an entry in its own file. Comments, unknown keys and existing pins stay."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from agent_journal.model import kinds, validation
from agent_journal.model.errors import COMMITTED, STALE, UsageError
from agent_journal.model.records import Json
from agent_journal.model.wording import clip, listing, near, suggestion
from agent_journal.operations.write import fields
from agent_journal.operations.write.amendment import Amendment
from agent_journal.operations.write.citing import RefReader
from agent_journal.operations.write.entry_file import was_committed
from agent_journal.operations.write.request import Request, drafted, ref_reader
from agent_journal.services.session import Session
from agent_journal.services.writer import Draft
from agent_journal.store import files

if TYPE_CHECKING:
    from agent_journal import results

_CITING = ("influences", "anchors", *kinds.RULE_TYPES)
_FLAG_NAMES = {
    "cite": "influences",
    "influence": "influences",
    "anchor": "anchors",
    "rule": "rules",
}
_NOT_AMENDED = ("id", "time", "base", "accepted")
_EDITING = [
    "Change this entry, save it and close the editor. To give up, delete it all.",
    "A citation that stays keeps its pin, and a new one gets one.",
    "To cite more, add a line such as   cite: src/queue.py:push",
]


class Options(NamedTuple):
    remove: object = ()  # items of any list
    unset: object = ()  # names of fields
    only_uncommitted: bool = False
    stage: bool = False


def amend(
    session: Session, entry_id: str, request: Request, options: Options
) -> results.AmendResult:
    asked = (*request[1:], options.remove, options.unset)
    if not any(asked) and all(value in (None, (), []) for value in request.fields.values()):
        raise UsageError("say what to change: a field's flag, --cite, --remove, --unset or --edit")
    # With the journal read under the lock, two amendments at once both arrive.
    with files.lock(session.repo.git_dir):
        amendment = _opened(session, entry_id, options)
        draft, data = _applied(session, amendment, request, options)
        return amendment.write(amendment.with_accepted(data, draft), None, options.stage)


def amend_in_editor(
    open_session: Callable[[], Session], entry_id: str, request: Request, options: Options
) -> results.AmendResult:
    """Each attempt gets a new session, since the files may change while the editor is open."""
    from agent_journal.operations.write.editing import edit_until_taken
    from agent_journal.operations.write.template import CITE

    with open_session() as first:
        opened = _opened(first, entry_id, options)
        draft, data = _applied(first, opened, request, options)
        start = opened.file.holding(data)
    cited = {item.get("ref", "") for key in _CITING[:2] for item in data.get(key, ())}

    def take(text: str, keys: Json) -> results.AmendResult:
        with open_session() as session:
            amendment = _opened(session, entry_id, options)
            if amendment.entry.blob != opened.entry.blob:
                message = f"{opened.entry.path} changed while you edited it; nothing was written"
                raise UsageError(message, code=STALE)
            more = Request({}, cite=[ref for ref in fields.as_texts(keys.pop(CITE, None)) if ref])
            typed = drafted(session, amendment.entry.workspace, keys, more, ())
            edited = draft._replace(fields=typed.fields, offered=frozenset(cited))
            data = amendment.settled(edited, staying=None)
            return amendment.write(amendment.with_accepted(data, edited), text, options.stage)

    return edit_until_taken(first.repo, start, take, notes=_EDITING, original=opened.file.text)


def _opened(session: Session, entry_id: str, options: Options) -> Amendment:
    session.repo.worktree("amending an entry")
    entry = session.current_journal.entry(entry_id)
    is_committed = was_committed(session.head, entry)
    if is_committed and options.only_uncommitted:
        raise UsageError(
            f"{entry.id} is committed, so only a person may amend it: record an entry with "
            f"--supersedes {entry.id} and --inherit instead",
            code=COMMITTED,
        )
    return Amendment(session, entry, is_committed)


def _applied(
    session: Session, amendment: Amendment, request: Request, options: Options
) -> tuple[Draft, Json]:
    """What the request adds, and the entry's data with that. Removals come first."""
    entry = amendment.entry
    kind, reader = kinds.KINDS[entry.kind], ref_reader(session, entry.workspace)
    given = dict(request.fields)
    if given.pop("kind", None) not in (None, entry.kind):
        raise UsageError(f"the kind of {entry.id} stays {entry.kind}: supersede it with --inherit")
    kept = validation.as_written(entry.data)
    for name in fields.as_texts(options.unset):
        _unset(kept, kind, name)
    for item in fields.as_texts(options.remove):
        _remove(kept, amendment, item, reader)
    given = fields.named(kind, given)
    superseded = fields.as_texts(given.get("supersedes") or kept.get("supersedes"))
    added = drafted(session, entry.workspace, given, request, superseded)
    merged = dict(kept)
    for name, value in added.fields.items():
        field = _amendable(kind, name)
        if field.repeats and name in entry.data.get(validation.UNKNOWN, ()):
            raise UsageError(f"{entry.id} has a key {name} that holds other things: use --edit")
        old = fields.as_list(kept.get(name))
        new = [item for item in fields.as_list(value) if name in _CITING or item not in old]
        merged[name] = old + new if field.repeats else value
    staying = {key: len(entry.data.get(key, ()) and kept.get(key, ())) for key in _CITING}
    data = amendment.settled(added._replace(fields=merged), staying)
    for ref in fields.as_texts(request.living):
        _set_living(data, amendment, ref, reader)
    return added, data


def _amendable(kind: kinds.Kind, name: str) -> kinds.Field:
    field = fields.known_field(kind, name)
    if field.name in _NOT_AMENDED:
        raise UsageError(f"amend does not change an entry's {field.name}")
    return field


def _unset(kept: Json, kind: kinds.Kind, name: str) -> None:
    name = name.removeprefix("--")
    if name == "living":
        influences = kept.get("influences", ())
        kept["influences"] = [{k: v for k, v in i.items() if k != name} for i in influences]
    elif name in kept and name not in ("schema", "kind", *_NOT_AMENDED):
        del kept[name]
    else:
        kept.pop(_amendable(kind, _FLAG_NAMES.get(name, name)).name, None)


def _remove(kept: Json, amendment: Amendment, typed: str, reader: RefReader) -> None:
    entry = amendment.entry
    meant = amendment.refs_meant(typed, reader)
    lists = [f.name for f in kinds.all_fields(kinds.KINDS[entry.kind]) if f.repeats]
    held = {name: entry.data.get(name, []) for name in lists if name not in _NOT_AMENDED}
    found = {name: [i for i in items if _name_of(i) in meant] for name, items in held.items()}
    if not any(found.values()):
        texts = [i for name, items in held.items() if name not in _CITING for i in items]
        known = [*texts, *(c.ref or c.type for c in amendment.citations.standing)]
        hint = suggestion([repr(clip(each, 200)) for each in near(typed, known, 1)])
        there = listing([repr(clip(each, 60)) for each in known], 10) or "none"
        raise UsageError(
            f"{entry.id} has no item {clip(typed, 200)!r}{hint or f'; it has {there}'}"
        )
    for name in filter(found.get, found):
        kept[name] = [item for item in kept.get(name, ()) if _name_of(item) not in meant]


def _name_of(item: Json | str) -> str:
    return item.strip() if isinstance(item, str) else str(item.get("ref") or item["type"])


def _set_living(data: Json, amendment: Amendment, ref: str, reader: RefReader) -> None:
    meant = amendment.refs_meant(ref, reader)
    cited = [item for item in data.get("influences", ()) if item.get("ref") in meant]
    if not cited:
        raise UsageError(f"--living {ref} is not the ref of any influence of {data['id']}")
    for item in cited:
        item["living"] = True
