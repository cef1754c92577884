"""What `record` and `amend` are asked for, and the fields that it comes to."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from agent_journal import code
from agent_journal.citations import profiles
from agent_journal.citations.parsed_files import CachedSymbol, ParsedFile
from agent_journal.code import fingerprint
from agent_journal.git.objects import FILE, Unavailable
from agent_journal.git.snapshot import Snapshot
from agent_journal.model import ids, kinds, records, refs, validation
from agent_journal.model.errors import UsageError
from agent_journal.model.findings import FAILING, Reason, Verdict
from agent_journal.model.kinds import SCHEMA_FOLDER, describe_fields, short_form
from agent_journal.model.path_kinds import is_lock_file, is_test
from agent_journal.model.records import Citation, CitedItem, Json, Record
from agent_journal.model.wording import clip, count, listing, near, suggestion, with_progress
from agent_journal.output import phrases
from agent_journal.session import Session
from agent_journal.session.verdicts import check_citation
from agent_journal.session.view import View, receipt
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
    cited: list[tuple[str, CitedItem | str]] = [
        ("influences", _typed_influence(session, view, ref))
        for ref in dict.fromkeys(as_texts(request.cite))
    ]
    found: list[tuple[str, CitedItem | str]] = []
    inherited: list[Citation] = []
    if request.cite_changed or request.inherit:
        changed = _most_changed(session) if request.cite_changed else []
        inherited = _inherited(session, view, superseded) if request.inherit else []
        found += [("influences", _influence("codebase", ref)) for ref in changed]
        found += map(_as_item, inherited)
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


def _typed_influence(session: Session, view: View, ref: str) -> CitedItem:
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


def _influence(citation_type: str, ref: str) -> CitedItem:
    return {"type": citation_type, "role": _ROLE, "ref": ref}


def _guess_influence(ref: str) -> CitedItem:
    first, _, rest = ref.partition(":")
    if first in kinds.INFLUENCE_TYPES and (rest or first == "model_knowledge"):
        has_role = rest.partition(":")[0] in kinds.ROLES
        return validation.split_citation(ref, "influences") if has_role else _influence(first, rest)
    if _TICKET.fullmatch(ref):
        return _influence("ticket", ref)
    return _influence("journal" if _LIKE_AN_ID.fullmatch(ref) else "codebase", ref)


# Citations that the tool finds: `--cite-changed` offers the symbols that uncommitted work changed,
# and `--inherit` the citations and rules of the entries that this one supersedes.

_MOST_CITED = 10

_MAX_FILES = 200
_NOT_CODE = ("json", "yaml", "toml", "markdown")


class _Changed(NamedTuple):
    """In the order of their fields, these sort by how likely a decision rests on them."""

    is_test: bool
    is_data: bool
    is_new: bool
    path: str
    line: int
    name: str


def _most_changed(session: Session) -> list[str]:
    """The refs that `--cite-changed` cites."""
    found = changed_refs(session)
    if not found:
        session.warn("--cite-changed cites nothing: uncommitted work has changed no symbol")
    if left := found[_MOST_CITED:]:
        session.warn(f"only {_MOST_CITED} of the changed symbols are cited; not {listing(left)}")
    return found[:_MOST_CITED]


def changed_refs(session: Session) -> list[str]:
    """Changed and new symbols, the likeliest first. A reformatting or a move is no change."""
    reader, head, worktree = session.checker.reader, session.head, session.worktree
    paths = [path for path in session.repo.uncommitted() if _may_be_cited(path)]
    paths = sorted(set(paths), key=lambda path: (is_test(path), _is_data(path), path))
    head.expect(paths)
    present = [path for path in paths if _is_file(worktree, path)][:_MAX_FILES]
    deleted = [path for path in paths if not _is_file(worktree, path)][:_MAX_FILES]
    found: list[_Changed] = []
    for path in with_progress(present, "comparing files", session.progress):
        try:
            sources = [path] if _is_file(head, path) else deleted
            earlier = [reader.file(head, old) for old in sources if _is_file(head, old)]
            found += _in_file(reader.file(worktree, path), earlier)
        except Unavailable:
            continue
    return [refs.join(each.path, each.name) for each in sorted(found)]


def _in_file(file: ParsedFile, earlier: list[ParsedFile]) -> Iterator[_Changed]:
    """The innermost symbols that changed, and the outermost that are new."""

    def versions(name: str) -> list[CachedSymbol]:
        return [seen for old in earlier if (seen := old.symbol(name))]

    differing = {
        now.name: now
        for now in file.symbols()
        if all(
            fingerprint.changes(v.fingerprint, now.fingerprint) != () for v in versions(now.name)
        )
    }
    new = {name for name in differing if not versions(name)}
    inside_new = {member for name in new for member in file.members(name)}
    for name, now in differing.items():
        is_explained = name not in new and any(m in differing for m in file.members(name))
        if name not in inside_new and not is_explained:
            path = file.path
            yield _Changed(is_test(path), _is_data(path), name in new, path, now.spans[0][0], name)


def _may_be_cited(path: str) -> bool:
    is_ours = kinds.in_journal(path) or refs.is_inside(path, SCHEMA_FOLDER)
    return not is_ours and bool(code.family(path)) and not is_lock_file(path)


def _is_file(snapshot: Snapshot, path: str) -> bool:
    node = snapshot.node(path)
    return node is not None and node.kind == FILE


def _is_data(path: str) -> bool:
    return code.family(path) in _NOT_CODE


def _inherited(session: Session, view: View, superseded: Sequence[str]) -> list[Citation]:
    """The citations and rules of the `superseded` entries, as reaffirmations left them."""
    if not superseded:
        raise UsageError(
            "--inherit starts from the entry that this one retires: add --supersedes ID"
        )
    context = session.checker.context(view, session.worktree, profiles.CHANGE)
    found = []
    for old in map(view.entry, superseded):
        for *_, citation in view.lifecycle.citations(old):
            verdict = check_citation(context, old, (citation,)).verdict
            if citation.type == "until" and verdict.reason is Reason.DUE:
                session.warn(f"not inherited, since it has come true: until {citation.ref}")
            elif _would_fail(citation, verdict):
                session.warn(f"not inherited: {citation.ref}: {verdict.detail}")
            else:
                moved_to = verdict.facts.get("movedTo") if citation.type == "codebase" else None
                found.append(citation._replace(ref=moved_to or citation.ref))
    return found


def _as_item(citation: Citation) -> tuple[str, CitedItem | str]:
    """The key that lists it in a record, and its item there, without a pin."""
    for key, rule_type in kinds.RULE_TYPES.items():
        if citation.type == rule_type:
            return key, citation.ref
    item: CitedItem = {"type": citation.type}
    if citation.role:
        item["role"] = citation.role
    if citation.ref:
        item["ref"] = citation.ref
    if citation.living:
        item["living"] = True
    return "influences" if citation.role else "anchors", item


def warn_of_not_inherited(
    session: Session, view: View, entry: Record, superseded: list[str]
) -> None:
    """Warn of each superseded entry that had citations or rules which `entry` lacks."""
    lifecycle = view.lifecycle
    own = {name for citation in entry.citations() for name in records.source_keys(citation)}
    for name in superseded:
        old = lifecycle.get(entry.workspace, name)
        if old is None:
            continue
        context = session.checker.context(view, session.worktree, profiles.REPORT)
        standing = lifecycle.latest_citations(old)
        lacking = [c for c in standing if _matters(c) and own.isdisjoint(records.source_keys(c))]
        verdicts = ((c, check_citation(context, old, (c,)).verdict) for c in lacking)
        if lost := [c for c, verdict in verdicts if not _would_fail(c, verdict)]:
            names = [f"{c.type} '{c.ref}'" if c.is_rule else c.ref for c in lost]
            session.warn(
                f"left behind with {old.id}: {listing([clip(name, 120) for name in names])}; "
                f"to take that over: {phrases.command('amend', receipt(entry), '--inherit')}"
            )


def _matters(citation: Citation) -> bool:
    """An `until` has usually served its purpose, and model knowledge names no source."""
    return bool(citation.ref) and citation.type != "until"


def _would_fail(citation: Citation, verdict: Verdict) -> bool:
    """A broken rule, or a source that is gone, would make the successor fail from its first day."""
    has_moved = citation.type == "codebase" and "movedTo" in verdict.facts
    return verdict.status == FAILING and not has_moved
