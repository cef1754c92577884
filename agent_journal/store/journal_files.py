"""The journal's files and their object ids, from a tree or as they lie in the checkout."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterator
from typing import NamedTuple

from agent_journal.git.objects import (
    FILE,
    FOLDER,
    NOT_IN_CLONE,
    SYMLINK,
    Node,
    TooLarge,
    Unavailable,
)
from agent_journal.git.snapshot import Snapshot
from agent_journal.git.worktree import WorktreeSnapshot, read_file
from agent_journal.model import ids, kinds
from agent_journal.model.validation import Problem
from agent_journal.store.cache import Cache

_SUFFIXES = (".yaml", ".yml")
_CONFIGS = (kinds.CONFIG, f"{kinds.JOURNAL_FOLDER}/config.yml")
# A file may change again within its timestamp's tick, so a fresh timestamp proves nothing.
_SETTLED_NS = 2_500_000_000
_SIGNATURES = "signatures"


class JournalFiles(NamedTuple):
    records: dict[str, str]  # path to object id
    config: tuple[str, str] | None  # path and object id
    problems: list[Problem]
    read: Callable[[str, str], bytes]  # by path and object id; raises Unavailable


def is_record(path: str) -> bool:
    """Whether readers take this path for a record. Dot-files are editors' backups."""
    return path.startswith(kinds.JOURNAL_FOLDER + "/") and _is_yaml(path) and path not in _CONFIGS


def is_config(path: str) -> bool:
    return path in _CONFIGS


def workspace_of(path: str) -> str:
    return path.split("/", 2)[1]


def unreadable(path: str, error: Unavailable) -> Problem:
    if error.code == NOT_IN_CLONE:
        return Problem(path, 1, str(error), "not-fetched")
    limit = f"larger than {kinds.MAX_BYTES // 2**20} MiB: " if isinstance(error, TooLarge) else ""
    return Problem(path, 1, f"{limit}{error}")


def from_tree(snapshot: Snapshot) -> JournalFiles:
    files: dict[str, str] = {}
    problems: list[Problem] = []
    try:
        _collect(snapshot.files(kinds.JOURNAL_FOLDER), files, problems)
    except Unavailable as error:
        problem = unreadable(kinds.JOURNAL_FOLDER, error)
        is_partial = snapshot.repo.objects.is_partial
        problems.append(problem._replace(code="not-fetched") if is_partial else problem)
    return _classified(files, problems, lambda _, oid: _stored(snapshot, oid))


def from_checkout(worktree: WorktreeSnapshot, cache: Cache) -> JournalFiles:
    """A file is read only if the cache lacks its signature: its path, times, size and inode."""
    known: dict[str, str] = cache.get(_SIGNATURES) or {}  # object ids by signature
    signatures: dict[str, str] = {}
    files: dict[str, str] = {}
    problems: list[Problem] = []
    fresh: dict[str, bytes] = {}
    blob_id = worktree.repo.objects.blob_id
    settled = time.time_ns() - _SETTLED_NS
    for path, status in _walk(worktree.root, problems):
        facts = status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino
        signature = f"{path} {hash(facts)}"  # Numbers have the same hash in every run.
        if oid := known.get(signature):
            files[path] = signatures[signature] = oid
            continue
        try:
            content = read_file(os.path.join(worktree.root, path), kinds.MAX_BYTES)
        except Unavailable as error:
            problems.append(unreadable(path, error))
            continue
        files[path] = oid = blob_id(content)
        fresh[oid] = content
        if max(status.st_mtime_ns, status.st_ctime_ns) < settled:
            signatures[signature] = oid
    if signatures != known:
        cache.put(_SIGNATURES, signatures)

    left_out = {
        path: node
        for path, node in worktree.skipped.items()
        if path.startswith(kinds.JOURNAL_FOLDER + "/") and path not in files and node.kind != FOLDER
    }
    _collect(left_out, files, problems)

    def read(path: str, oid: str) -> bytes:
        if path in left_out:
            return _stored(worktree, oid)
        if oid in fresh:
            return fresh.pop(oid)
        content = read_file(os.path.join(worktree.root, path), kinds.MAX_BYTES)
        if blob_id(content) != oid:
            raise Unavailable("it changed while it was being read")
        return content

    return _classified(files, problems, read)


def _stored(snapshot: Snapshot, oid: str) -> bytes:
    return snapshot.repo.objects.blob(oid, kinds.MAX_BYTES)


def _is_yaml(path: str) -> bool:
    return (path.endswith(_SUFFIXES) or path.lower().endswith(_SUFFIXES)) and "/." not in path


def _collect(nodes: dict[str, Node], files: dict[str, str], problems: list[Problem]) -> None:
    for path, (kind, oid) in nodes.items():
        if kind != FILE or path == kinds.JOURNAL_FOLDER:
            if "/." not in path:
                problems.append(_wrong_kind(path, kind))
        elif not oid:
            problems.append(Problem(path, 1, "an unresolved merge conflict"))
        elif _is_yaml(path):
            files[path] = oid


def _wrong_kind(path: str, kind: str) -> Problem:
    if kind == FILE:
        return Problem(path, 1, "a file, where the journal's folder should be")
    return Problem(path, 1, f"a {kind}, which is never followed: put the records themselves here")


def _walk(root: str, problems: list[Problem]) -> Iterator[tuple[str, os.stat_result]]:
    top = os.path.join(root, kinds.JOURNAL_FOLDER)
    if os.path.islink(top) or os.path.isfile(top):
        problems.append(_wrong_kind(kinds.JOURNAL_FOLDER, SYMLINK if os.path.islink(top) else FILE))
        return
    folders = [kinds.JOURNAL_FOLDER]
    while folders:
        folder = folders.pop()
        try:
            with os.scandir(os.path.join(root, folder)) as scan:
                children = list(scan)
        except FileNotFoundError:
            continue
        except OSError as error:
            problems.append(Problem(folder, 1, f"it cannot be read: {error.strerror}"))
            continue
        for child in children:
            path = f"{folder}/{child.name}"
            if child.name[0] == ".":
                continue
            if child.is_symlink():
                problems.append(_wrong_kind(path, SYMLINK))
            elif child.is_dir():
                folders.append(path)
            elif _is_yaml(path):
                try:
                    yield path, child.stat()
                except FileNotFoundError:
                    continue
                except OSError as error:
                    problems.append(Problem(path, 1, f"it cannot be read: {error.strerror}"))


def _classified(
    files: dict[str, str], problems: list[Problem], read: Callable[[str, str], bytes]
) -> JournalFiles:
    """Takes out of `files` the config, and what lies in no valid workspace."""
    folders = {path.rpartition("/")[0] for path in files}
    at_top = [p for p in files if p.count("/") == 1] if kinds.JOURNAL_FOLDER in folders else []
    config = None
    for path in sorted(at_top):
        oid = files.pop(path)
        if path not in _CONFIGS:
            message = (
                f"in no workspace: move it to {kinds.JOURNAL_FOLDER}/{kinds.DEFAULT_WORKSPACE}/"
            )
            problems.append(Problem(path, 1, message))
        elif config:
            problems.append(Problem(path, 1, f"a second config, beside {config[0]}"))
        else:
            config = path, oid
    for workspace in set(map(workspace_of, folders - {kinds.JOURNAL_FOLDER})):
        if why := ids.invalid_reason(workspace):
            folder = f"{kinds.JOURNAL_FOLDER}/{workspace}"
            problems.append(Problem(folder, 1, f"not a valid workspace: {why}"))
            files = {path: oid for path, oid in files.items() if workspace_of(path) != workspace}
    return JournalFiles(files, config, problems, read)
