"""Trackers and allowed hosts. They come from git config alone, which no commit can change."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import urlsplit

from agent_journal.git.repository import Repository
from agent_journal.model.errors import UsageError
from agent_journal.model.wording import clip, listing
from agent_journal.remote.forge import Remote, parse_remote

_API_PATHS = {"github": "/api/v3", "gitlab": "/api/v4", "gitea": "/api/v1", "jira": "/rest/api/2"}
_BUILT_IN = {
    "github.com": {"kind": "github", "api": "https://api.github.com"},
    "gitlab.com": {"kind": "gitlab"},
}
# A company's own server has its token in the same variables as the public one.
_USUAL_TOKENS = {"github.com": ("GITHUB_TOKEN", "GH_TOKEN"), "gitlab.com": ("GITLAB_TOKEN",)}
# Where CI, `gh` and `glab` name the server that those tokens are for.
_SERVER_VARIABLES = {
    "github.com": ("GITHUB_SERVER_URL", "GITHUB_API_URL", "GH_HOST"),
    "gitlab.com": (
        *("CI_SERVER_HOST", "CI_SERVER_URL", "CI_API_V4_URL"),
        *("GITLAB_HOST", "GITLAB_API_HOST", "GITLAB_URI", "GITLAB_URL", "GL_HOST"),
    ),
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
        return next(filter(None, map(_variable, self.token_names)), "")


class RemoteSettings(NamedTuple):
    trackers: dict[str, Tracker]
    allowed_hosts: tuple[str, ...]
    origins: tuple[Remote, ...]  # `origin` as it is written, and as git rewrites it

    def tracker_at(self, remote: Remote) -> Tracker | None:
        return next(filter(None, map(self.trackers.get, remote.names)), None)

    def kind_at(self, remote: Remote) -> str | None:
        return remote.kind({host: tracker.kind for host, tracker in self.trackers.items()})


def read(repo: Repository) -> RemoteSettings:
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
    origins = tuple(filter(None, map(parse_remote, repo.origin_urls())))
    settings = RemoteSettings(trackers, tuple(sorted(allowed)), origins)
    homes = origins or tuple(filter(None, map(parse_remote, repo.remote_urls())))
    for host in _BUILT_IN:
        if "tokenenv" not in given[host]:
            names = _usual_tokens(host, settings, homes)
            trackers[host] = trackers[host]._replace(token_names=names)
    return settings


def _usual_tokens(host: str, settings: RemoteSettings, homes: Sequence[Remote]) -> tuple[str, ...]:
    """The usual variables of a public host, or none if they may hold another server's token.

    Any commit can cite a ticket on a public host, and so choose that it is asked. `homes` are the
    project's own: `origin`, or every remote if that is on no host.
    """
    if servers := list(filter(None, map(_variable, _SERVER_VARIABLES[host]))):
        is_here = re.compile(rf"(?i)(https?://)?(api\.|www\.)?{re.escape(host)}(:443)?(/.*)?")
        is_elsewhere = not all(map(is_here.fullmatch, servers))
    else:
        kinds = {settings.kind_at(home) for home in homes}
        is_home = any(host in home.names for home in homes)
        is_elsewhere = not is_home and bool(kinds & {None, _BUILT_IN[host]["kind"]})
    others = (tracker for tracker in settings.trackers.values() if tracker.host != host)
    taken = {_variable(name) for tracker in others for name in tracker.token_names} - {""}
    is_shared = not taken.isdisjoint(map(_variable, _USUAL_TOKENS[host]))
    return () if is_elsewhere or is_shared else _USUAL_TOKENS[host]


def _variable(name: str) -> str:
    return os.environ.get(name, "").strip()


def configured_kinds(repo: Repository) -> dict[str, str]:
    """By host, and unchecked: a mistake in them must not stop a command that asks no tracker."""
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
