"""`--cite` and `--living`: citations from refs that name no type and no role."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping

from agent_journal.git.objects import Unavailable
from agent_journal.git.snapshot import Snapshot
from agent_journal.model import ids, kinds, refs, tickets, validation
from agent_journal.model.errors import UsageError
from agent_journal.model.records import Json
from agent_journal.services.typed_paths import TypedPaths
from agent_journal.services.view import View

_ROLE = "decisive"
_URL = re.compile(r"[a-z][a-z0-9+.-]*://\S", re.IGNORECASE)
# A key of one letter, and a project with an empty part, are more likely paths.
_TICKET = re.compile(rf"(?![A-Z]-[0-9]+\Z|.*/[/#!]){tickets.SHORT}")
_LIKE_AN_ID = re.compile(rf"(?:{'|'.join(k.prefix for k in kinds.kinds_of('entry'))})-[\w-]+")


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
        if record and is_code:
            raise UsageError(
                f"{ref} is both a path and an id: cite ./{ref} or journal:{_ROLE}:{record.id}"
            )
        if record and record.family not in ("entry", "observation"):
            raise UsageError(f"{record.id} cannot be cited: its kind is {record.kind}")
        if record:
            return influence("journal" if record.family == "entry" else "tool_result", record.id)
        return influence("codebase", ref) if is_code else _by_its_look(ref)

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


def _by_its_look(ref: str) -> Json:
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
