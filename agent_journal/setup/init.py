"""`init`: the config, the schemas and the hooks."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from agent_journal.model import kinds, schemas, validation
from agent_journal.model.errors import UsageError
from agent_journal.output.terminal import Page
from agent_journal.session import Session
from agent_journal.session.writer import stage_files
from agent_journal.setup import hooks
from agent_journal.store import files

if TYPE_CHECKING:
    from agent_journal import results


def init(session: Session, with_hooks: bool, stage: bool) -> results.InitResult:
    root = session.repo.worktree("init")
    written = []
    config = session.current_journal.store.files.config
    if config is None:
        files.create_all(root, {kinds.CONFIG: _config().encode()})
        written.append(kinds.CONFIG)
    for path, text in schemas.files().items():
        files.make_folders(root, path)
        full = os.path.join(root, path)
        if os.path.islink(full):
            raise UsageError(f"{path} is a symlink, and is left as it is")
        if _content(full) != text:
            files.replace(full, text.encode())
            written.append(path)
    if stage:
        stage_files(session.repo, [config[0] if config else kinds.CONFIG, *schemas.files()])
    if with_hooks:
        return {**hooks.install(session), "written": written}
    return {"hooks": [], "written": written, "warnings": session.warnings()}


def text(page: Page, result: results.InitResult) -> None:
    for path in result["written"]:
        page.line("wrote ", path)
    hooks.text(page, result)


def _content(path: str) -> str | None:
    try:
        with open(path, encoding="utf-8") as file:
            return file.read()
    except (OSError, ValueError):
        return None


def _config() -> str:
    """Every setting is commented out, so that a better default reaches those who never chose."""
    lines = [
        f"# yaml-language-server: $schema=../{kinds.SCHEMA_FOLDER}/config.schema.json",
        f"schema: {validation.NEWEST}",
    ]
    group = ""
    for key, meaning in kinds.SETTINGS.items():
        parent, _, name = key.rpartition(".")
        if not parent:
            lines.append("")
        elif parent != group:
            lines += ["", f"# {parent}:"]
        group, default = parent, kinds.default_setting(key)
        value = "[]" if default == () else str(default).lower()
        lines.append(f"# {'  ' if parent else ''}{name}: {value}  # {meaning}")
    return "\n".join(lines) + "\n"
