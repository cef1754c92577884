"""Text for `agent install` and `agent uninstall`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from agent_journal.render.terminal import Page

if TYPE_CHECKING:
    from agent_journal import results


def changes(page: Page, result: results.AgentFilesResult) -> None:
    for file in result["files"]:
        page.line(f"{file['path']}: {file['state']}")
