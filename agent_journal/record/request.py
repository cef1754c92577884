"""What `record` and `amend` are asked for, and the fields that it comes to."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from agent_journal.citations import profiles
from agent_journal.git.objects import Unavailable
from agent_journal.git.snapshot import Snapshot
from agent_journal.model import ids, kinds, refs, validation
from agent_journal.model.errors import UsageError
from agent_journal.model.kinds import describe_fields, short_form
from agent_journal.model.records import Citation, Json
from agent_journal.model.wording import clip, count, listing, near, suggestion
from agent_journal.session import Session
from agent_journal.session.typed_paths import TypedPaths
from agent_journal.session.view import View
from agent_journal.session.writer import Draft

_ROLE = "decisive"
_URL = re.compile(r"[a-z][a-z0-9+.-]*://\S", re.IGNORECASE)
# A key of one letter, and a project with an empty part, are more likely paths.
_TICKET = re.compile(rf"(?![A-Z]-[0-9]+\Z|.*/[/#!]){refs.SHORT_TICKET}")
_LIKE_AN_ID = re.compile(rf"(?:{'|'.join(k.prefix for k in kinds.kinds_of('entry'))})-[\w-]+")


class Request(NamedTuple):
    fields: Mapping[str, object]  # by any spelling of their names
    cite: object = ()  # Like `living`, it is one ref or several.
    cite_changed: bool = False
    inherit: bool = False
    living: object = ()
    accept: bool = False


def ref_reader(session: Session, workspace: str) -> RefReader:
    view = session.current_journal.of_workspace(workspace)
    return RefReader(view, session.worktree, session.typed_paths)


def changed_refs(session: Session) -> list[str]:
    from agent_journal.record.changed_symbols import changed_symbols

    return changed_symbols(session.checker.reader, session.head, session.worktree, session.progress)


def build_draft(
    session: Session, workspace: str, given: Json, request: Request, superseded: Sequence[str]
) -> Draft:
    """`given`, with the citations and rules that the request adds. `--living` is yet to be done."""
    reader = ref_reader(session, workspace)
    added: list[tuple[str, Json | str]] = [
        ("influences", reader.influence(ref)) for ref in dict.fromkeys(as_texts(request.cite))
    ]
    offered: list[tuple[str, Json | str]] = []
    if request.cite_changed:
        offered += [("influences", influence("codebase", r)) for r in _most_changed(session)]
    taken_over: list[Citation] = []
    if request.inherit:
        from agent_journal.record import inheriting

        view = session.current_journal.of_workspace(workspace)
        context = session.checker.context(view, session.worktree, profiles.CHANGE)
        taken_over = inheriting.inherited(view, context, list(superseded), session.warn)
        offered += map(inheriting.as_item, taken_over)
    merged = dict(given)
    if named := as_texts(given.get("supersedes")):
        find = session.current_journal.of_workspace(workspace).find
        merged["supersedes"] = [found.id if (found := find(name)) else name for name in named]
    for key, item in added + offered:
        items = as_list(merged.get(key))
        merged[key] = items if item in items else [*items, item]
    return Draft(
        merged,
        accept=request.accept,
        offered=frozenset(i["ref"] for _, i in offered if isinstance(i, dict) and "ref" in i),
        known={c.ref: c.accepted for c in taken_over if c.type == kinds.RULE_TYPES["rules"]},
    )


def _most_changed(session: Session) -> list[str]:
    from agent_journal.record.changed_symbols import MOST_CITED

    found = changed_refs(session)
    if not found:
        session.warn("--cite-changed cites nothing: uncommitted work has changed no symbol")
    if left := found[MOST_CITED:]:
        session.warn(f"only {MOST_CITED} of the changed symbols are cited; not {listing(left)}")
    return found[:MOST_CITED]


def known_kind(family: kinds.Family, name: str) -> kinds.Kind:
    choices = [known.name for known in kinds.kinds_of(family)]
    if name not in choices:
        hint = suggestion(near(name, choices, 1))
        raise UsageError(f"the kind {clip(name, 60)!r} is not one of {', '.join(choices)}{hint}")
    return kinds.KINDS[name]


def known_field(kind: kinds.Kind, name: str) -> kinds.Field:
    """In any spelling: `ifWrong`, `if_wrong` or `if-wrong`."""
    fields = {kinds.spelled(field.name, "-"): field for field in kinds.all_fields(kind)}
    flag = kinds.spelled(name, "-").replace("_", "-")
    if flag not in fields:
        hint = suggestion(near(flag, fields, 1))
        raise UsageError(
            f"the kind {kind.name} has no field {clip(flag, 60)}{hint}\n{describe_fields(kind)}"
        )
    return fields[flag]


def named_fields(kind: kinds.Kind, given: Mapping[str, object], texts: Sequence[str] = ()) -> Json:
    """Fields by their names in the format. One that the kind lacks is refused, not dropped.

    `texts` fill, in order, the required fields that were not given by name.
    """
    fields: Json = {
        known_field(kind, key).name: value
        for key, value in given.items()
        if value is not None and value != () and value != []
    }
    lacking = [field.name for field in kind.fields if field.required and field.name not in fields]
    if len(texts) > len(lacking):
        extra = clip(str(texts[len(lacking)]), 60)
        raise UsageError(
            f"{count(len(texts) - len(lacking), 'argument')} too many, from {extra!r}: put each "
            f"text in quotes, as in {short_form(kind)}"
        )
    return fields | dict(zip(lacking, texts, strict=False))


def as_list(value: object) -> list[object]:
    """One item may stand for a list of one."""
    if isinstance(value, Iterable) and not isinstance(value, str | Mapping):
        return list(value)
    return [] if value is None else [value]


def as_texts(value: object) -> list[str]:
    return [str(item).strip() for item in as_list(value)]


class RefReader:
    """Tells what a ref is. What exists wins over what it merely looks like."""

    def __init__(self, view: View, tree: Snapshot, typed_paths: TypedPaths) -> None:
        """`view` is of the workspace that the entry is in."""
        self._view = view
        self._tree = tree
        self._typed_paths = typed_paths

    def influence(self, ref: str) -> Json:
        if not ref:
            raise UsageError("--cite needs a ref: PATH:SYMBOL, an entry's id, a URL or a ticket")
        if _URL.match(ref):
            return influence("url", ref)
        is_code = self._exists(ref)
        record = None if ids.invalid_reason(ref) else self._view.lookup(ref)
        if not (record or is_code) and _LIKE_AN_ID.fullmatch(ref):
            record = self._view.find(ref)
        if record and is_code:
            raise UsageError(
                f"{ref} is both a path and an id: cite ./{ref} or journal:{_ROLE}:{record.id}"
            )
        if record and record.family not in ("entry", "observation"):
            raise UsageError(f"{record.id} cannot be cited: its kind is {record.kind}")
        if record:
            return influence("journal" if record.family == "entry" else "tool_result", record.id)
        return influence("codebase", ref) if is_code else _guess_influence(ref)

    def spellings(self, ref: str) -> set[str]:
        """The stored refs that a typed one may mean."""
        tidied = {ref, " ".join(ref.split()), refs.tidy(ref)}
        try:
            return tidied | {str(self._typed_paths.resolve(ref, self._tree))}
        except Unavailable:
            return tidied

    def _exists(self, ref: str) -> bool:
        try:
            path = self._typed_paths.resolve(ref, self._tree).path
            kind = self._tree.locate(path).kind
        except Unavailable:
            return True
        # `owner/repo#12` is a ticket even where `owner/repo` is a folder, which has no headings.
        return kind == "file" or (kind in ("folder", "submodule") and not _TICKET.fullmatch(ref))


def influence(citation_type: str, ref: str) -> Json:
    return {"type": citation_type, "role": _ROLE, "ref": ref}


def _guess_influence(ref: str) -> Json:
    first, _, rest = ref.partition(":")
    if first in kinds.INFLUENCE_TYPES and (rest or first == "model_knowledge"):
        has_role = rest.partition(":")[0] in kinds.ROLES
        return validation.split_citation(ref, "influences") if has_role else influence(first, rest)
    if _TICKET.fullmatch(ref):
        return influence("ticket", ref)
    return influence("journal" if _LIKE_AN_ID.fullmatch(ref) else "codebase", ref)


def with_living(influences: list[object], living: Iterable[str], reader: RefReader) -> list[Json]:
    items = [
        dict(item)
        if isinstance(item, Mapping)
        else validation.split_citation(str(item), "influences")
        for item in influences
    ]
    for ref in living:
        meant = reader.spellings(ref)
        cited = [i for i in items if i.get("ref") and meant & reader.spellings(str(i["ref"]))]
        if not cited:
            raise UsageError(f"--living {ref} is not the ref of any --cite or --influence")
        for item in cited:
            item["living"] = True
    return items
