"""`--cite-changed`: the symbols that uncommitted work changed or added."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from agent_journal import code
from agent_journal.citations.parsed_files import CachedSymbol, FileReader, ParsedFile
from agent_journal.code import fingerprint
from agent_journal.git.objects import FILE, Unavailable
from agent_journal.git.snapshot import Snapshot
from agent_journal.model import kinds, refs
from agent_journal.model.kinds import SCHEMA_FOLDER
from agent_journal.model.path_kinds import is_lock_file, is_test
from agent_journal.model.wording import Progress, with_progress

MOST_CITED = 10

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


def changed_symbols(
    reader: FileReader, head: Snapshot, worktree: Snapshot, progress: Progress
) -> list[str]:
    """Their refs, the likeliest first. A reformatting, or a move to another file, is no change."""
    paths = [path for path in head.repo.uncommitted() if _may_be_cited(path)]
    paths = sorted(set(paths), key=lambda path: (is_test(path), _is_data(path), path))
    head.expect(paths)
    present = [path for path in paths if _is_file(worktree, path)][:_MAX_FILES]
    deleted = [path for path in paths if not _is_file(worktree, path)][:_MAX_FILES]
    found: list[_Changed] = []
    for path in with_progress(present, "comparing files", progress):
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
