"""What `record` and `amend` are asked for, and the fields that it comes to."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from agent_journal.git.objects import Unavailable
from agent_journal.model import ids, kinds, refs, validation
from agent_journal.model.errors import UsageError
from agent_journal.model.kinds import describe_fields, short_form
from agent_journal.model.records import Citation, Json
from agent_journal.model.wording import clip, count, near, suggestion
from agent_journal.session import Session
from agent_journal.session.view import View
from agent_journal.session.writer import Draft

_ROLE = "decisive"
_URL = re.compile(r"[a-z][a-z0-9+.-]*://\S", re.IGNORECASE)
# A key of one letter, and a project with an empty part, are more likely paths.
_TICKET = re.compile(rf"(?![A-Z]-[0-9]+\Z|.*/[/#!]){refs.SHORT_TICKET}")
_LIKE_AN_ID = re.compile(rf"(?:{'|'.join(k.prefix for k in kinds.kinds_of('entry'))})-[\w-]+")


class Request(NamedTuple):
    """The arguments that `record` and `amend` share."""

    fields: Mapping[str, object]  # by any spelling of their names
    cite: object = ()  # Like `living`, it is one ref or several.
    cite_changed: bool = False
    inherit: bool = False
    living: object = ()
    accept: bool = False


def build_draft(
    session: Session, workspace: str, given: Json, request: Request, superseded: Sequence[str]
) -> Draft:
    """`given`, with the citations and rules that the request adds. `--living` is yet to be done."""
    view = session.current_journal.of_workspace(workspace)
    # Each is an item, with the key of the list that it goes into.
    cited: list[tuple[str, Json | str]] = [
        ("influences", _typed_influence(session, view, ref))
        for ref in dict.fromkeys(as_texts(request.cite))
    ]
    found: list[tuple[str, Json | str]] = []
    inherited: list[Citation] = []
    if request.cite_changed or request.inherit:
        from agent_journal.record import offered

        changed = offered.most_changed(session) if request.cite_changed else []
        inherited = offered.inherited(session, view, superseded) if request.inherit else []
        found += [("influences", _influence("codebase", ref)) for ref in changed]
        found += map(offered.as_item, inherited)
    fields = dict(given)
    if named := as_texts(given.get("supersedes")):
        fields["supersedes"] = [old.id if (old := view.find(name)) else name for name in named]
    for key, item in cited + found:
        items = as_list(fields.get(key))
        fields[key] = items if item in items else [*items, item]
    return Draft(
        fields,
        accept=request.accept,
        offered=frozenset(i["ref"] for _, i in found if isinstance(i, dict) and "ref" in i),
        known={rule.ref: rule.accepted for rule in inherited if rule.type == "rule"},
    )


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


def spellings(session: Session, ref: str) -> set[str]:
    """The stored refs that a typed one may mean."""
    tidied = {ref, " ".join(ref.split()), refs.tidy(ref)}
    try:
        return tidied | {str(session.typed_paths.resolve(ref, session.worktree))}
    except Unavailable:
        return tidied


def _typed_influence(session: Session, view: View, ref: str) -> Json:
    """What `--cite REF` means. What exists wins over what the ref merely looks like."""
    if not ref:
        raise UsageError("--cite needs a ref: PATH:SYMBOL, an entry's id, a URL or a ticket")
    if _URL.match(ref):
        return _influence("url", ref)
    is_code = _is_in_worktree(session, ref)
    record = None if ids.invalid_reason(ref) else view.lookup(ref)
    if not (record or is_code) and _LIKE_AN_ID.fullmatch(ref):
        record = view.find(ref)
    if record is None:
        return _influence("codebase", ref) if is_code else _guess_influence(ref)
    if is_code:
        raise UsageError(
            f"{ref} is both a path and an id: cite ./{ref} or journal:{_ROLE}:{record.id}"
        )
    if record.family not in ("entry", "observation"):
        raise UsageError(f"{record.id} cannot be cited: its kind is {record.kind}")
    return _influence("journal" if record.family == "entry" else "tool_result", record.id)


def _is_in_worktree(session: Session, ref: str) -> bool:
    try:
        path = session.typed_paths.resolve(ref, session.worktree).path
        kind = session.worktree.locate(path).kind
    except Unavailable:
        return True
    # `owner/repo#12` is a ticket even where `owner/repo` is a folder, which has no headings.
    return kind == "file" or (kind in ("folder", "submodule") and not _TICKET.fullmatch(ref))


def _influence(citation_type: str, ref: str) -> Json:
    return {"type": citation_type, "role": _ROLE, "ref": ref}


def _guess_influence(ref: str) -> Json:
    first, _, rest = ref.partition(":")
    if first in kinds.INFLUENCE_TYPES and (rest or first == "model_knowledge"):
        has_role = rest.partition(":")[0] in kinds.ROLES
        return validation.split_citation(ref, "influences") if has_role else _influence(first, rest)
    if _TICKET.fullmatch(ref):
        return _influence("ticket", ref)
    return _influence("journal" if _LIKE_AN_ID.fullmatch(ref) else "codebase", ref)
