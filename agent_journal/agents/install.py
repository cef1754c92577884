"""`agent install` and `agent uninstall`. Every file is planned before any is written."""

from __future__ import annotations

import contextlib
import importlib.util
import os
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from agent_journal.agents import parts
from agent_journal.agents.parts import (
    PROGRAM,
    TIMEOUT_SECONDS,
    Hooks,
    Options,
    Part,
    Server,
    json_part,
)
from agent_journal.git.repository import Repository
from agent_journal.model.errors import MachineError, UsageError
from agent_journal.model.wording import Warn
from agent_journal.output.terminal import Page
from agent_journal.session import Session
from agent_journal.session.writer import stage_files
from agent_journal.store import files, install_notes

if TYPE_CHECKING:
    from agent_journal import results

_SECONDS = {"timeout": TIMEOUT_SECONDS}
_MILLISECONDS = {"timeout": TIMEOUT_SECONDS * 1000}
_STDIO = {"type": "stdio", "command": PROGRAM, "args": ["mcp"]}
# An editor does not say in which folder it starts a server.
_IN_EDITOR = _STDIO | {"args": ["mcp", "--repo", "${workspaceFolder}"]}

_SKILL = parts.skill(".agents")  # where every client but Claude Code looks

# Without a target, other clients' files are reported only if they exist.
_ALWAYS_LISTED = ["claude", "agents-md"]
_OUTSIDE = "a symlink leads it out of the repository's working files"


def _events(tools: str) -> dict[str, str | None]:
    subagents = dict.fromkeys(("SubagentStart", "SubagentStop"))
    return {"SessionStart": None, "PostToolUse": tools, "Stop": None, **subagents}


# The files of each client, and our part of each.
TARGETS = {
    "claude": (
        json_part(
            ".claude/settings.json",
            Hooks(
                _events("Read|Edit|MultiEdit|Write|NotebookEdit|Bash|PowerShell")
                # In the other clients, a command that exits with an error is a tool's usual result.
                | {"PostToolUseFailure": "Bash|PowerShell"},
                _SECONDS,
            ),
        ),
        json_part(".mcp.json", Server("mcpServers", _STDIO)),
        parts.skill(".claude"),
    ),
    "codex": (
        parts.toml_server(".codex/config.toml"),
        json_part(
            ".codex/hooks.json",
            Hooks(_events("apply_patch|Bash"), _SECONDS, windows_key="commandWindows"),
        ),
        _SKILL,
    ),
    "cursor": (
        json_part(".cursor/mcp.json", Server("mcpServers", _IN_EDITOR), comments=True),
        json_part(
            ".cursor/hooks.json",
            Hooks(
                {
                    "sessionStart": None,
                    "postToolUse": "Read|Write|Delete|Shell",
                    "preCompact": None,
                    "stop": None,
                    "subagentStop": None,  # Its `subagentStart` takes no context.
                },
                _SECONDS,
                grouped=False,
            ),
            comments=True,
            preamble={"version": 1},
        ),
        _SKILL,
    ),
    "gemini": (
        json_part(
            ".gemini/settings.json",
            # Its usual limit, ten minutes. Unless that is written, `mcp list` waits five seconds.
            Server("mcpServers", {"command": PROGRAM, "args": ["mcp"], "timeout": 600_000}),
            Hooks(
                {
                    "SessionStart": None,
                    "AfterTool": "^(read_file|write_file|replace|run_shell_command)$",
                    "AfterAgent": None,
                },
                {"name": PROGRAM, **_MILLISECONDS},
            ),
            comments=True,
        ),
        _SKILL,
    ),
    "copilot": (
        json_part(".github/mcp.json", Server("mcpServers", _STDIO)),
        json_part(".vscode/mcp.json", Server("servers", _IN_EDITOR), comments=True),
        json_part(
            f".github/hooks/{PROGRAM}.json",
            Hooks(
                _events("Read|Edit|Write|Bash") | {"PreCompact": None},
                _SECONDS,
                grouped=False,
                windows_key="powershell",
            ),
            preamble={"version": 1},
        ),
        _SKILL,
    ),
    "opencode": (
        json_part(
            "opencode.json",
            Server(
                "mcp", {"type": "local", "command": [PROGRAM, "mcp"], **_MILLISECONDS}, "command"
            ),
            comments=True,
            # OpenCode would add this line itself, and the file would outlast an uninstall.
            preamble={"$schema": "https://opencode.ai/config.json"},
            alternative="opencode.jsonc",
        ),
        parts.plugin(f".opencode/plugins/{PROGRAM}.js"),
        _SKILL,
    ),
    "agents-md": (parts.section("AGENTS.md"),),
}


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
        with _naming_the_file(part, session.warn) as warn:
            path = _resolved(root, part)
            if path is None and part.is_skill:
                warn(f"{_OUTSIDE}, so it is not written")
                continue
            if path is None:
                raise UsageError(_OUTSIDE)
            before = _text(root, path)
            edits.append(_Edit(part, path, before, part.add(before or "", options, warn)))
    _note_originals(session.repo, edits)
    if not shutil.which(PROGRAM):
        session.warn(f"{PROGRAM} is not on PATH, where the agent will look for it")
    if target != "agents-md" and importlib.util.find_spec("mcp") is None:
        session.warn("the server needs the extra [mcp]: git journal mcp says how to install it")
    written = _apply(session.repo, root, edits, edits if stage else [])
    return {"files": written, "warnings": session.warnings()}


def uninstall(session: Session, target: str | None, stage: bool) -> results.AgentFilesResult:
    root = Path(session.repo.worktree("agent uninstall"))
    notes = install_notes.read(session.repo.state_folder)
    edits: list[_Edit] = []
    for part in _to_uninstall(root, target):
        with _naming_the_file(part, session.warn) as warn:
            path = _resolved(root, part)
            if path is None:
                warn(f"{_OUTSIDE}, so it is not read")
                continue
            if part.is_skill and (path in [e.path for e in edits] or _is_used(root, path, target)):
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


def _is_used(root: Path, skill: str, leaving: str | None) -> bool:
    """Whether a client that stays installed reads the skill at that path."""
    return leaving is not None and any(
        PROGRAM in (_text(root, path) or "")
        for name, (settings, *others) in TARGETS.items()
        if name != leaving and skill in [_resolved(root, part) for part in others]
        for place in _places(root, settings)
        if (path := _resolved(root, place))
    )


@contextlib.contextmanager
def _naming_the_file(part: Part, warn: Warn) -> Iterator[Warn]:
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


def _note_originals(repo: Repository, edits: list[_Edit]) -> None:
    """Taking our part out cannot tell an empty `hooks` or file that was there from one we made."""
    notes: dict[str, install_notes.Note | None] = {}
    for edit in edits:
        before, after = (
            edit.part.remove(text or "", lambda _: None) for text in (edit.before, edit.after)
        )
        if before == (edit.before or ""):  # it held nothing of ours
            lossy = (after or None) != edit.before
            notes[edit.part.path] = {"bare": after, "before": edit.before} if lossy else None
    install_notes.update(repo.state_folder, notes)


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
    folders = Path(edit.path).parents[:-1]
    if edit.path != edit.part.path:  # Behind a symlink, only a skill's own folder is ours.
        folders = folders[:1] if edit.part.is_skill else ()
    with contextlib.suppress(OSError):  # A folder holds more than our file.
        for folder in folders:
            (root / folder).rmdir()
    return "removed"


def changes(page: Page, result: results.AgentFilesResult) -> None:
    for file in result["files"]:
        page.line(f"{file['path']}: {file['state']}")
