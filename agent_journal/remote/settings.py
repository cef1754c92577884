"""Trackers and allowed hosts. They come from git config alone, which no commit can change."""

from __future__ import annotations

import os
import re
from typing import NamedTuple
from urllib.parse import urlsplit

from agent_journal.git.repository import Repository
from agent_journal.model.errors import UsageError
from agent_journal.model.wording import clip, listing

_API_PATHS = {"github": "/api/v3", "gitlab": "/api/v4", "gitea": "/api/v1", "jira": "/rest/api/2"}
_BUILT_IN = {
    "github.com": {
        "kind": "github",
        "api": "https://api.github.com",
        "tokenenv": "GITHUB_TOKEN GH_TOKEN",
    },
    "gitlab.com": {"kind": "gitlab", "tokenenv": "GITLAB_TOKEN"},
}
_PREFIX = "journal.tracker."
_KEYS = ("kind", "api", "tokenenv", "keys")


class Tracker(NamedTuple):
    host: str
    kind: str
    api: str
    token_names: tuple[str, ...]  # of environment variables; the first that is set counts
    keys: tuple[str, ...]  # of Jira projects

    def token(self) -> str:
        return next(filter(None, (os.environ.get(n, "").strip() for n in self.token_names)), "")


class Settings(NamedTuple):
    trackers: dict[str, Tracker]
    allowed_hosts: tuple[str, ...]
    origins: tuple[str, ...]  # the URL of `origin` as it is written, and as git rewrites it


def read(repo: Repository) -> Settings:
    given = {host: dict(fields) for host, fields in _BUILT_IN.items()}
    allowed: list[str] = []
    for key, value in repo.config_under("journal"):
        if key == "journal.allowhost":
            allowed += _words(value.lower())
        elif key.startswith(_PREFIX):
            host, name = _host_and_name(key)
            if not host or name not in _KEYS:
                raise UsageError(
                    f"git config {key} is unknown: a tracker has {_PREFIX}HOST.kind, "
                    ".api, .tokenEnv and .keys"
                )
            fields = given.setdefault(host, {})
            fields[name] = f"{fields.get(name, '')} {value}" if name == "keys" else value.strip()
    trackers = {host: _tracker(host, fields) for host, fields in given.items()}
    return Settings(trackers, tuple(sorted(allowed)), repo.origin_urls())


def configured_kinds(repo: Repository) -> dict[str, str]:
    """By host, and unchecked: a fault in a tracker's settings need not stop who opens none."""
    given = ((*_host_and_name(key), value) for key, value in repo.config_under(_PREFIX[:-1]))
    return {host: value.strip() for host, name, value in given if name == "kind"}


def _host_and_name(key: str) -> tuple[str, str]:
    return key.removeprefix(_PREFIX).lower().rpartition(".")[::2]


def _words(text: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[^\s,]+", text))


def _tracker(host: str, fields: dict[str, str]) -> Tracker:
    kind = fields.get("kind", "").lower().replace("forgejo", "gitea")
    if kind not in _API_PATHS:
        found = f"is {clip(kind, 40)}" if kind else "is not set"
        raise UsageError(
            f"git config {_PREFIX}{host}.kind {found}: give one of {listing(list(_API_PATHS))}"
        )
    api = fields.get("api", f"https://{host}{_API_PATHS[kind]}").rstrip("/")
    if not re.fullmatch(r"https?://[^\s/?#@]+(/[^\s?#]*)?", api) or not _parses(api):
        raise UsageError(f"git config {_PREFIX}{host}.api must be an http or https URL, no more")
    # GitHub's API may have a host of its own, and then has no path.
    if kind != "github" and "/api/" not in urlsplit(api).path:
        api += _API_PATHS[kind]
    keys = _words(fields.get("keys", "").upper())
    return Tracker(host, kind, api, _words(fields.get("tokenenv", "")), keys)


def _parses(url: str) -> bool:
    try:
        return urlsplit(url).port != 0
    except ValueError:
        return False
