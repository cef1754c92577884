"""Text for `agent install` and `agent uninstall`."""

from __future__ import annotations

from agent_journal.model.records import Json
from agent_journal.render.terminal import Page


def changes(page: Page, result: Json) -> None:
    for file in result["files"]:
        page.line(f"{file['path']}: {file['state']}")
