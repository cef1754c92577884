"""Where a repository is hosted, and the address of a file there."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple
from urllib.parse import quote

# For each kind of host: the page of a commit, of a file, and the fragment for some lines.
_ROUTES = {
    "github": ("commit/{commit}", "blob/{commit}/{path}", "#L{first}-L{last}"),
    "gitlab": ("-/commit/{commit}", "-/blob/{commit}/{path}", "#L{first}-{last}"),
    "gitea": ("commit/{commit}", "src/commit/{commit}/{path}", "#L{first}-L{last}"),
    "bitbucket": ("commits/{commit}", "src/{commit}/{path}", "#lines-{first}:{last}"),
}
_ALIASES = {"codeberg": "gitea", "forgejo": "gitea"}
_RENDERED = (".md", ".markdown", ".rst", ".adoc")  # shown without line numbers, unless asked
_HOST = r"(?P<host>[a-z0-9][a-z0-9.-]*)"
_PROJECT = r"(?P<project>\w[\w.~/-]*?)(?:\.git)?/*"
_URL = re.compile(rf"(?P<scheme>[a-z+]+)://(?:[^/]*@)?{_HOST}(?P<port>:\d+)?/{_PROJECT}", re.I)
_SCP = re.compile(rf"(?P<scheme>)(?:[^/@]*@)?{_HOST}(?P<port>):/?{_PROJECT}", re.I)


class Forge(NamedTuple):
    kind: str  # a key of `_ROUTES`
    home: str  # the project's page. It never holds a user name or a token.
    project: str  # as in `owner/name`

    def commit_url(self, commit: str) -> str:
        return f"{self.home}/{_ROUTES[self.kind][0].format(commit=commit)}"

    def file_url(self, commit: str, path: str, first: int = 0, last: int = 0) -> str:
        _, page, lines = _ROUTES[self.kind]
        url = page.format(commit=commit, path=quote(path, errors="surrogateescape"))
        if first and self.kind != "bitbucket" and path.lower().endswith(_RENDERED):
            url += "?display=source" if self.kind == "gitea" else "?plain=1"
        fragment = lines.format(first=first, last=last or first) if first else ""
        return f"{self.home}/{url}{fragment}"


def of_remote(url: str, configured_kind: Callable[[str], str | None]) -> Forge | None:
    """None for a local remote, and for a host whose kind neither its name nor the config tells."""
    found = _URL.fullmatch(url) or _SCP.fullmatch(url)
    if found is None or "." not in found["host"]:
        return None
    # `ssh.github.com` and `altssh.gitlab.com` serve no pages.
    host = re.sub(r"^(?:alt)?ssh\.", "", found["host"].lower())
    names = [(configured_kind(host) or "").lower(), *re.split(r"[.-]", host)]
    kind = next((kind for name in names if (kind := _ALIASES.get(name, name)) in _ROUTES), None)
    if kind is None:
        return None
    scheme = found["scheme"].lower()
    site = f"{scheme}://{host}{found['port'] or ''}" if scheme.startswith("http") else ""
    return Forge(kind, f"{site or 'https://' + host}/{found['project']}", found["project"])
