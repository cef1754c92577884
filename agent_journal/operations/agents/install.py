"""`agent install` and `agent uninstall`. Every file is planned before any is written."""

from __future__ import annotations

import contextlib
import importlib.util
import os
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from agent_journal.git.repository import Repository
from agent_journal.model.callbacks import Warn
from agent_journal.model.errors import MachineError, UsageError
from agent_journal.operations.agents.clients import TARGETS
from agent_journal.operations.agents.parts import PROGRAM, Options, Part
from agent_journal.services.session import STATE_FOLDER, Session
from agent_journal.services.writer import stage_files
from agent_journal.store import files, install_notes

if TYPE_CHECKING:
    from agent_journal import results

# Without a target, other clients' files are reported only if they exist.
_ALWAYS_LISTED = ["claude", "agents-md"]


class _Edit(NamedTuple):
    part: Part
    path: str  # from the root, with symlinks resolved
    before: str | None  # None for no file
    after: str | None


def install(
    session: Session, target: str, stage: bool, remind: bool = False
) -> results.AgentFilesResult:
    root = Path(session.repo.worktree("agent install"))
    if remind and target == "agents-md":
        raise UsageError("--remind is for a client's hooks, and agents-md has none")
    options, edits = Options(session.workspace, remind), []
    for part in [_places(root, part)[0] for part in TARGETS[target]]:
        with _about(part, session.warn) as warn:
            path = _resolved(root, part)
            if path is None:
                raise UsageError("a symlink leads it out of the repository's working files")
            before = _text(root, path)
            edits.append(_Edit(part, path, before, part.add(before or "", options, warn)))
    _remember(session.repo, edits)
    if not shutil.which(PROGRAM):
        session.warn(f"{PROGRAM} is not on PATH, where the agent will look for it")
    if target != "agents-md" and importlib.util.find_spec("mcp") is None:
        session.warn("the server needs the extra [mcp]: git journal mcp says how to install it")
    written = _apply(session.repo, root, edits, edits if stage else [])
    return {"files": written, "warnings": session.warnings()}


def uninstall(session: Session, target: str | None, stage: bool) -> results.AgentFilesResult:
    root = Path(session.repo.worktree("agent uninstall"))
    notes, edits = install_notes.read(_state_folder(session.repo)), []
    for part in _to_uninstall(root, target):
        with _about(part, session.warn) as warn:
            path = _resolved(root, part)
            if path is None:
                warn("a symlink leads it out of the repository's working files, so it is not read")
                continue
            before = after = _text(root, path)
            if before and PROGRAM in before and (bare := part.remove(before, warn)) != before:
                noted = notes.get(part.path)
                after = noted["before"] if noted and noted["bare"] == bare else bare or None
            edits.append(_Edit(part, path, before, after))
    staged = [edit for edit in edits if stage and edit.after != edit.before]
    return {"files": _apply(session.repo, root, edits, staged), "warnings": session.warnings()}


def _places(root: Path, part: Part) -> list[Part]:
    """The part in each file where it may lie. Install takes the first."""
    has_alternative = part.alternative and os.path.lexists(root / part.alternative)
    if not has_alternative:
        return [part]
    other = part._replace(path=part.alternative)
    return [part, other] if os.path.lexists(root / part.path) else [other]


def _to_uninstall(root: Path, target: str | None) -> list[Part]:
    named = [target] if target else _ALWAYS_LISTED
    return [
        place
        for name in ([target] if target else TARGETS)
        for part in TARGETS[name]
        for place in _places(root, part)
        if name in named or os.path.lexists(root / place.path)
    ]


@contextlib.contextmanager
def _about(part: Part, warn: Warn) -> Iterator[Warn]:
    try:
        yield lambda message: warn(f"{part.path}: {message}")
    except UsageError as error:
        raise UsageError(f"{part.path}: {error}; no file was changed") from None


def _resolved(root: Path, part: Part) -> str | None:
    """AGENTS.md is often a link to CLAUDE.md, so links among the working files are followed."""
    real = Path(os.path.realpath(root / part.path))
    if not real.is_relative_to(root):
        return None
    path = real.relative_to(root)
    return None if ".git" in map(str.lower, path.parts) else path.as_posix()


def _text(root: Path, path: str) -> str | None:
    if not os.path.lexists(root / path):
        return None
    if not (root / path).is_file():
        raise UsageError("it is not a regular file")
    try:
        return (root / path).read_bytes().decode(errors="surrogateescape")
    except OSError as error:
        raise MachineError(f"cannot read {path}: {error.strerror}") from error


def _state_folder(repo: Repository) -> str:
    return os.path.join(repo.git_dir, STATE_FOLDER)


def _remember(repo: Repository, edits: list[_Edit]) -> None:
    """Taking our part out cannot tell an empty `hooks` or file that was there from one we made."""
    notes: dict[str, install_notes.Note | None] = {}
    for edit in edits:
        before, after = (
            edit.part.remove(text or "", lambda _: None) for text in (edit.before, edit.after)
        )
        if before == (edit.before or ""):  # it held nothing of ours
            lossy = (after or None) != edit.before
            notes[edit.part.path] = {"bare": after, "before": edit.before} if lossy else None
    install_notes.update(_state_folder(repo), notes)


def _apply(
    repo: Repository, root: Path, edits: list[_Edit], staged: list[_Edit]
) -> list[results.AgentFile]:
    for edit in edits:
        if edit.after is not None:
            files.make_folders(str(root), edit.path)
    written: list[results.AgentFile] = [
        {"path": edit.path, "state": _write(root, edit)} for edit in edits
    ]
    # git refuses to add a path that is neither on disk nor in the index.
    known = [e for e in staged if e.after is not None or repo.tracks(e.path)]
    if known:
        stage_files(repo, [edit.path for edit in known])
    return written


def _write(root: Path, edit: _Edit) -> str:
    full = root / edit.path
    if edit.after == edit.before:
        return "unchanged"
    if edit.after is not None:
        files.replace(str(full), edit.after.encode(errors="surrogateescape"))
        return "created" if edit.before is None else "updated"
    with files.failures(edit.path):
        full.unlink()
    if edit.path == edit.part.path:
        with contextlib.suppress(OSError):  # A folder holds more than our file.
            for folder in Path(edit.path).parents[:-1]:
                (root / folder).rmdir()
    return "removed"
