"""Issue trackers: which are known, which ticket a ref names, and what became of that ticket."""

from __future__ import annotations

import base64
import json
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import quote, urlsplit

from agent_journal.git.repository import Repository
from agent_journal.model.errors import UsageError
from agent_journal.model.findings import Reason
from agent_journal.model.records import Json
from agent_journal.model.refs import JIRA_PREFIX, SHORT_TICKET
from agent_journal.model.wording import clip, listing
from agent_journal.remote import Answer, Credential, Question, State, Unanswered, forge
from agent_journal.remote.forge import Remote, parse_remote

if TYPE_CHECKING:
    from agent_journal.remote.client import Client

# Trackers and allowed hosts come from git config alone, which no commit can change.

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


def read_settings(repo: Repository) -> RemoteSettings:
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


# From a ref to the ticket that it names.

# No part is `.` or `..`, so a ref cannot lead a token to another part of the API.
_PART = r"(?!\.\.?(?:[/#!]|$))[A-Za-z0-9_.-]+"
_PROJECT = rf"{_PART}(?:/{_PART})+"
_MAX_DIGITS = 12
_NUMBER = f"[0-9]{{1,{_MAX_DIGITS}}}"
_JIRA_KEY = JIRA_PREFIX + _NUMBER
_JIRA_URL = re.compile(rf"(?:/browse/|/issues/|selectedIssue=)({_JIRA_KEY})(?![^/?&])")


class Ticket(NamedTuple):
    tracker: Tracker
    project: str  # empty for Jira
    number: str  # for Jira, the key
    is_merge_request: bool = False  # GitLab counts those apart from its issues

    @property
    def api_url(self) -> str:
        api, project, number = self.tracker.api, self.project, self.number
        if self.tracker.kind == "jira":
            fields = "status,resolution,resolutiondate,statuscategorychangedate"
            return f"{api}/issue/{number}?fields={fields}"
        if self.tracker.kind == "gitlab":
            group = "merge_requests" if self.is_merge_request else "issues"
            return f"{api}/projects/{quote(project, safe='')}/{group}/{number}"
        return f"{api}/repos/{project}/issues/{number}"


def ticket_of(question: Question, settings: RemoteSettings) -> Ticket | None:
    """None for a page. Raises Unanswered for a ticket that no known tracker has."""
    ref = question.ref.strip()
    if "://" in ref or not question.is_ticket:
        remote = forge.parse_web_url(ref)
        tracker = settings.tracker_at(remote) if remote else None
        ticket = _at_url(ref, tracker) if tracker else None
        if ticket or not question.is_ticket:
            return ticket
        if remote and not tracker:
            raise _no_tracker(remote.host + remote.port)
        raise Unanswered(Reason.NO_TRACKER, "it is not the URL of a ticket")
    if (short := re.fullmatch(SHORT_TICKET, ref)) and len(short["number"]) <= _MAX_DIGITS:
        if not short["sign"]:
            return _in_jira(ref, settings)
        if not short["project"] or re.fullmatch(_PROJECT, short["project"]):
            return _at_origin(short["project"], short["number"], short["sign"] == "!", settings)
    raise Unanswered(
        Reason.NO_TRACKER, "it names no ticket: write #12, owner/repo#12, OPS-7 or its URL"
    )


def _no_tracker(host: str) -> Unanswered:
    advice = f"git config journal.tracker.{host}.kind github, gitlab, gitea or jira"
    return Unanswered(Reason.NO_TRACKER, f"no tracker is known for {host}: {advice}")


def _at_url(url: str, tracker: Tracker) -> Ticket | None:
    if tracker.kind == "jira":
        key = _JIRA_URL.search(url.partition("#")[0])
        return Ticket(tracker, "", key[1]) if key else None
    page = forge.parse_page(url, forge.TICKETS)
    if page is None or not re.fullmatch(_NUMBER, number := page.rest.partition("/")[0]):
        return None
    project = _project(tracker, page.project)
    return Ticket(tracker, project, number, page.section == "merge_requests") if project else None


def _project(tracker: Tracker, path: str) -> str | None:
    """`path` without the folder that the tracker is served from, if that is a project's name."""
    served_from = urlsplit(tracker.api).path.rpartition("/api/")[0].strip("/")
    project = path.removeprefix(f"{served_from}/") if served_from else path
    is_deep = tracker.kind != "gitlab" and project.count("/") > 1
    if is_deep or "/-/" in project or not re.fullmatch(_PROJECT, project):
        return None
    return project


def _in_jira(key: str, settings: RemoteSettings) -> Ticket:
    project = key.partition("-")[0]
    for tracker in settings.trackers.values():
        if tracker.kind == "jira" and project in tracker.keys:
            return Ticket(tracker, "", key)
    advice = f"git config journal.tracker.HOST.kind jira, and journal.tracker.HOST.keys {project}"
    raise Unanswered(Reason.NO_TRACKER, f"no tracker is known for {project}: {advice}")


def _at_origin(
    project: str | None, number: str, is_merge_request: bool, settings: RemoteSettings
) -> Ticket:
    for remote in settings.origins:
        tracker = settings.tracker_at(remote)
        if tracker is None or tracker.kind == "jira":
            continue
        if named := _project(tracker, project or remote.path):
            return Ticket(tracker, named, number, is_merge_request)
        raise Unanswered(Reason.NO_TRACKER, f"it names no project of {tracker.host}")
    if settings.origins:
        raise _no_tracker(settings.origins[-1].host)
    raise Unanswered(Reason.NO_TRACKER, "no tracker is known: the remote origin is on no host")


# Asking a tracker, and each API's words for what became of a ticket.

# Jira's resolutions are each site's own. These are the stock ones that mean "we will not do it".
_TURNED_DOWN = re.compile(r"won.?t ?(do|fix)|declined|rejected|not planned|cancell?ed|abandoned")
_NOT_DONE = re.compile(r"duplicate|cannot reproduce|incomplete|invalid|not a (bug|problem)")
_DONE = re.compile(r"done|fixed|resolved|completed?|implemented|delivered|released")
# Without the last two, Jira names a resolution in the language of the token's account.
_HEADERS = {
    "Accept": "application/json",
    "Accept-Language": "en",
    "X-Force-Accept-Language": "true",
}
_IS_OPEN = {"open": True, "closed": False}
_IS_OPEN_AT_GITLAB = {"opened": True, "locked": True, "closed": False, "merged": False}
_LONGEST_KEY = 120
_WEB_ADDRESS = re.compile(r"https?://[!-~]{1,2000}")
_OPEN = Answer(State.OPEN, "it is open")
_MOVED = Answer(State.MOVED, "it was moved")


async def ask(client: Client, ticket: Ticket) -> Answer:
    tracker = ticket.tracker
    reply = await client.get(ticket.api_url, _HEADERS, _credential(tracker), is_trusted=True)
    # A redirect that keeps the path leads to the same ticket, as from http to https.
    first = reply.permanent_url
    has_moved = _path(first) != _path(ticket.api_url) and bool(re.search(r"/issues/[0-9]+$", first))
    if reply.status == 410 and not re.search(rb"(?i)disabled|^\s*<", reply.body):
        return Answer(State.GONE, "it was deleted")
    # Under the same number, it is more likely the repository that was renamed.
    if has_moved and reply.status in (401, 403, 404) and not first.endswith(f"/{ticket.number}"):
        return _MOVED  # to a place that we may not see
    if reply.status in (404, 410):
        raise Unanswered(Reason.NOT_FOUND, _not_found(tracker, reply.status))
    reply.require_success()
    with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
        data = json.loads(reply.body)
        answer = {"gitlab": _gitlab, "jira": _jira}.get(tracker.kind, _github)(ticket, data)
        if not has_moved:
            return answer
        if address := _WEB_ADDRESS.fullmatch(data.get("html_url") or data["web_url"]):
            return answer._replace(moved_to=address[0])
    detail = f"the reply of {tracker.host} is not that of a {tracker.kind} API"
    raise Unanswered(Reason.NO_ANSWER, detail)


def _path(url: str) -> str:
    return url.split("/", 3)[-1].lower()


def _not_found(tracker: Tracker, status: int) -> str:
    detail = f"{tracker.host} says {status}, so it is private or it is not there"
    if tracker.token():
        return detail
    if tracker.token_names:
        return f"{detail}; {tracker.token_names[0]} holds no token"
    return f"{detail}; journal.tracker.{tracker.host}.tokenEnv can name a token"


def _credential(tracker: Tracker) -> Credential | None:
    token = tracker.token()
    if not token:
        return None
    if not re.fullmatch(r"[!-~]+", token):
        raise Unanswered(Reason.REFUSED, f"the token for {tracker.host} is not one word of ASCII")
    if tracker.kind == "gitlab":
        return Credential("PRIVATE-TOKEN", token, (token,), tracker.api)
    if tracker.kind == "jira" and ":" in token:  # Jira Cloud takes EMAIL:TOKEN
        encoded = base64.b64encode(token.encode()).decode()
        secrets = (encoded, token.partition(":")[2])
        return Credential("Authorization", f"Basic {encoded}", secrets, tracker.api)
    scheme = "token" if tracker.kind == "gitea" else "Bearer"
    return Credential("Authorization", f"{scheme} {token}", (token,), tracker.api)


def _closed(state: State, how: str, when: str | None) -> Answer:
    if not when:
        return Answer(state, f"it was {how}")
    moment = datetime.fromisoformat(when)
    moment = moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    return Answer(state, f"it was {how} on {moment:%Y-%m-%d}", closed_at=moment.timestamp())


def _github(ticket: Ticket, data: Json) -> Answer:
    """Gitea and Forgejo answer in the same shape, with no reason for closing."""
    if _IS_OPEN[data["state"]]:
        return _OPEN
    when, pull = data.get("closed_at"), data.get("pull_request")
    if pull and (pull.get("merged_at") or pull.get("merged")):
        return _closed(State.COMPLETED, "merged", pull.get("merged_at") or when)
    if data.get("state_reason") == "not_planned":
        return _closed(State.NOT_PLANNED, "closed as not planned", when)
    if data.get("state_reason") == "duplicate":
        return _closed(State.CLOSED, "closed as a duplicate", when)
    if pull:
        # Not a refusal for certain: some projects close a pull request and push its commits.
        return _closed(State.CLOSED, "closed without a merge", when)
    return _closed(State.COMPLETED, "closed", when)


def _gitlab(ticket: Ticket, data: Json) -> Answer:
    if _IS_OPEN_AT_GITLAB[data["state"]]:
        return _OPEN
    when = data.get("closed_at")
    if data["state"] == "merged":
        return _closed(State.COMPLETED, "merged", data.get("merged_at"))
    if data.get("moved_to_id"):
        return _MOVED  # Only an administrator may look up that id.
    if (data.get("_links") or {}).get("closed_as_duplicate_of"):
        return _closed(State.CLOSED, "closed as a duplicate", when)
    if ticket.is_merge_request:
        return _closed(State.CLOSED, "closed without a merge", when)
    return _closed(State.COMPLETED, "closed", when)


def _jira(ticket: Ticket, data: Json) -> Answer:
    fields, key = data["fields"], data["key"]
    if not re.fullmatch(_JIRA_KEY, key) or len(key) > _LONGEST_KEY:
        raise ValueError("no key")
    answer = _OPEN
    if fields["status"]["statusCategory"]["key"] == "done":
        when = fields.get("resolutiondate") or fields.get("statuscategorychangedate")
        names = [(fields.get(name) or {}).get("name", "") for name in ("resolution", "status")]
        words = " ".join(names).lower()
        if found := _TURNED_DOWN.search(words):
            answer = _closed(State.NOT_PLANNED, f"closed as {found[0]}", when)
        elif found := _NOT_DONE.search(words):
            answer = _closed(State.CLOSED, f"closed as {found[0]}", when)
        elif _DONE.fullmatch((names[0] or names[1]).lower()):
            answer = _closed(State.COMPLETED, "closed", when)
        else:
            answer = _closed(State.CLOSED, "closed with a resolution of the site's own", when)
    return answer if key == ticket.number else answer._replace(moved_to=key)
