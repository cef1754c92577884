"""What `site` says at a terminal when it is done."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from agent_journal.model.wording import count
from agent_journal.render import phrases
from agent_journal.render.terminal import Page

if TYPE_CHECKING:
    from agent_journal import results


def written(page: Page, result: results.SiteResult) -> None:
    entries = count(result["entries"], "entry", "entries")
    removed = f", and removed {count(result['removed'], 'old file')}" * bool(result["removed"])
    page.line(f"wrote the site of {entries} {phrases.where(result['against'])}{removed}")
    page.line(("open: ", "faint"), (_from_here(result["index"]), "command"))


def _from_here(path: str) -> str:
    """Relative, if it lies under the current folder."""
    try:
        return str(Path(path).relative_to(Path.cwd()))
    except (ValueError, OSError):
        return path
