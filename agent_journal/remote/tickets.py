"""From a ref to the ticket that it names, and its tracker. No connection is opened here."""

from __future__ import annotations

import re
from typing import NamedTuple
from urllib.parse import quote, urlsplit

from agent_journal.model.findings import Reason
from agent_journal.model.refs import JIRA_PREFIX, SHORT_TICKET
from agent_journal.remote import forge
from agent_journal.remote.answers import Question, Unanswered
from agent_journal.remote.settings import RemoteSettings, Tracker

# No part is `.` or `..`, so a ref cannot lead a token to another part of the API.
_PART = r"(?!\.\.?(?:[/#!]|$))[A-Za-z0-9_.-]+"
_PROJECT = rf"{_PART}(?:/{_PART})+"
_MAX_DIGITS = 12
_NUMBER = f"[0-9]{{1,{_MAX_DIGITS}}}"
JIRA_KEY = JIRA_PREFIX + _NUMBER
_JIRA_URL = re.compile(rf"(?:/browse/|/issues/|selectedIssue=)({JIRA_KEY})(?![^/?&])")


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


def named_by(question: Question, settings: RemoteSettings) -> Ticket | None:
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
