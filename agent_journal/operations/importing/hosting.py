"""Whether the URL of a file on a code host leads to this project."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from functools import cache, cached_property

from agent_journal.git.repository import Repository
from agent_journal.operations.importing.mentions import Mention


class Hosting:
    def __init__(self, repo: Repository, mentions: Iterable[Mention]) -> None:
        self._linked = set(map(_name, mentions))
        self._repo = repo
        self._resolve = cache(repo.resolve)

    def is_ours(self, url: Mention) -> bool:
        if self.permalink(url):
            return True
        if self._projects:
            return _name(url) in self._projects
        return "/" in url.name  # every project has a README.md

    def permalink(self, url: Mention) -> str | None:
        """The commit that the URL is fixed to."""
        is_id = re.fullmatch(r"[0-9a-f]{7,40}", url.revision)
        return self._resolve(url.revision) if is_id else None

    def follows_head(self, url: Mention) -> bool:
        """Whether it shows today's code, and not that of a commit, a tag or another branch."""
        return url.revision in self._main_lines and self.is_ours(url)

    @cached_property
    def _main_lines(self) -> set[str]:
        current = self._repo.ask("symbolic-ref", "--short", "--quiet", "HEAD") or "HEAD"
        return {"HEAD", "main", "master", "trunk", "develop", current}

    @cached_property
    def _projects(self) -> set[str]:
        """The names under which this repository is hosted. A fork, and a clone, keep the name."""
        listed = "\n".join(self._repo.remote_urls())
        hosted = re.findall(r"(?:://[^/\s]+/|@[^/\s]+:)(?:\S*/)?([^/\s]+)/?$", listed, re.MULTILINE)
        folder = {os.path.basename(self._repo.root or "").lower()} & self._linked - {""}
        return {name.lower().removesuffix(".git") for name in hosted} or folder


def _name(url: Mention) -> str:
    return url.project.rpartition("/")[2].lower()
