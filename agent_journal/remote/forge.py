"""The one reader and writer of a forge's URLs: remotes, and pages inside a project."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import quote

from agent_journal.model import path_kinds

# For each kind of host: the page of a commit, of a file, and the fragment for some lines.
_ROUTES = {
    "github": ("commit/{commit}", "blob/{commit}/{path}", "#L{first}-L{last}"),
    "gitlab": ("-/commit/{commit}", "-/blob/{commit}/{path}", "#L{first}-{last}"),
    "gitea": ("commit/{commit}", "src/commit/{commit}/{path}", "#L{first}-L{last}"),
    "bitbucket": ("commits/{commit}", "src/{commit}/{path}", "#lines-{first}:{last}"),
}
_ALIASES = {"codeberg": "gitea", "forgejo": "gitea"}
_LINKABLE = r"[a-z0-9][a-z0-9-]*\.[a-z0-9.-]*/\w[\w.~/-]*"  # a host and a path that need no quoting
_HOST = r"(?P<host>\[[^]]+\]|[^/:@]+)"
_URL = re.compile(rf"(?P<scheme>[\w+]+)://(?:[^/]*@)?{_HOST}(?P<port>:[0-9]+)?[:/]/?(?P<path>.+)")
_SCP = re.compile(rf"(?P<scheme>)(?:[^/@]*@)?{_HOST}(?P<port>):(?!//)/?(?P<path>.+)")


class Remote(NamedTuple):
    scheme: str  # empty for `git@host:path`
    host: str
    port: str  # with its colon, or empty
    path: str  # without `.git`

    @property
    def web_host(self) -> str:
        """`ssh.github.com` and `altssh.gitlab.com` serve no pages."""
        return re.sub(r"^(?:alt)?ssh\.", "", self.host)

    @property
    def names(self) -> list[str]:
        """Under which git config may know the host, the most exact first."""
        return [self.host + self.port, self.host, self.web_host, self.web_host.removeprefix("www.")]

    def kind(self, configured_kinds: Mapping[str, str]) -> str | None:
        """What software the host runs, as git config or else a word of its name says."""
        configured = (configured_kinds.get(name, "").lower() for name in self.names)
        words = [*configured, *re.split("[.-]", self.web_host)]
        return next((kind for word in words if (kind := _ALIASES.get(word, word)) in _ROUTES), None)


def parse_remote(url: str) -> Remote | None:
    """None for a remote that is on no host."""
    found = _URL.fullmatch(url) or _SCP.fullmatch(url)
    if found is None or url.startswith("file:"):
        return None
    path = found["path"].rstrip("/").removesuffix(".git")
    return Remote(found["scheme"].lower(), found["host"].lower(), found["port"] or "", path)


FILES = "blob|tree|blame"
TICKETS = "(?:issues|work_items|pulls?|merge_requests)(?=/[0-9])"


class ProjectPage(NamedTuple):
    project: str  # as in `owner/name`, after any folder that the forge is served from
    section: str  # such as `blob` or `issues`
    rest: str  # such as `main/src/a.py` or `12/files`


def parse_web_url(url: str) -> Remote | None:
    """Without its query and fragment. None for what is no http or https URL with a path."""
    remote = parse_remote(re.split("[?#]", url, maxsplit=1)[0])
    return remote if remote and remote.scheme in ("http", "https") else None


def parse_page(url: str, sections: str) -> ProjectPage | None:
    """`sections` is FILES or TICKETS. GitLab puts `/-/` before them, and the others nothing."""
    remote = parse_web_url(url)
    found = remote and re.fullmatch(rf"([^/]+/.+?)(?:/-)?/({sections})/(.+)", remote.path)
    return ProjectPage(*found.groups()) if found and "/-/" not in found[1] else None


class Forge(NamedTuple):
    kind: str  # a key of `_ROUTES`
    home: str  # the project's page. It never holds a user name or a token.
    project: str  # as in `owner/name`

    def commit_url(self, commit: str) -> str:
        return f"{self.home}/{_ROUTES[self.kind][0].format(commit=commit)}"

    def file_url(self, commit: str, path: str, first: int = 0, last: int = 0) -> str:
        _, page, lines = _ROUTES[self.kind]
        url = page.format(commit=commit, path=quote(path, errors="surrogateescape"))
        if first and self.kind != "bitbucket" and path_kinds.markup(path):
            url += "?display=source" if self.kind == "gitea" else "?plain=1"
        fragment = lines.format(first=first, last=last or first) if first else ""
        return f"{self.home}/{url}{fragment}"


def of_remote(url: str, configured_kinds: Mapping[str, str]) -> Forge | None:
    """None for a local remote, and for a host whose kind neither its name nor the config tells."""
    remote = parse_remote(url)
    if remote is None or not re.fullmatch(_LINKABLE, f"{remote.host}/{remote.path}"):
        return None
    host, kind = remote.web_host, remote.kind(configured_kinds)
    if kind is None:
        return None
    is_web = remote.scheme.startswith("http")
    site = f"{remote.scheme}://{host}{remote.port}" if is_web else f"https://{host}"
    return Forge(kind, f"{site}/{remote.path}", remote.path)
