"""Ask a tracker about a ticket, and read each API's words for what became of it."""

from __future__ import annotations

import base64
import json
import re
from collections.abc import Callable
from datetime import UTC, datetime

from agent_journal.model.findings import Reason
from agent_journal.model.records import Json
from agent_journal.remote.answers import Answer, State, Unanswered
from agent_journal.remote.client import Client, Credential, Reply
from agent_journal.remote.settings import Tracker
from agent_journal.remote.tickets import JIRA_KEY, Ticket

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
_OPEN = Answer(State.OPEN, "it is open")
_LONGEST_KEY = 120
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
        raise Unanswered(Reason.NOT_FOUND, _not_found(tracker, reply))
    reply.require_success()
    try:
        data = json.loads(reply.body)
        answer = _READERS[tracker.kind](ticket, data)
        if has_moved:
            return answer._replace(moved_to=_web_address(data.get("html_url") or data["web_url"]))
        return answer
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise Unanswered(
            Reason.NO_ANSWER, f"the reply of {tracker.host} is not that of a {tracker.kind} API"
        ) from None


def _path(url: str) -> str:
    return url.split("/", 3)[-1].lower()


def _not_found(tracker: Tracker, reply: Reply) -> str:
    detail = f"{tracker.host} says {reply.status}, so it is private or it is not there"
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


def _web_address(text: str) -> str:
    if not re.fullmatch(r"https?://[!-~]{1,2000}", text):
        raise ValueError("no URL")
    return text


def _closed(state: State, how: str, when: str | None) -> Answer:
    if not when:
        return Answer(state, f"it was {how}")
    moment = datetime.fromisoformat(when)
    moment = moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    return Answer(state, f"it was {how} on {moment:%Y-%m-%d}", closed_at=moment.timestamp())


def _is_open(state: str, *, when: tuple[str, ...], unless: tuple[str, ...]) -> bool:
    if state not in (*when, *unless):
        raise ValueError("no state of this API")
    return state in when


def _github(ticket: Ticket, data: Json) -> Answer:
    """Gitea and Forgejo answer in the same shape, with no reason for closing."""
    if _is_open(data["state"], when=("open",), unless=("closed",)):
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
    if _is_open(data["state"], when=("opened", "locked"), unless=("closed", "merged")):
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
    if not re.fullmatch(JIRA_KEY, key) or len(key) > _LONGEST_KEY:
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


_READERS: dict[str, Callable[[Ticket, Json], Answer]] = {
    "github": _github,
    "gitea": _github,
    "gitlab": _gitlab,
    "jira": _jira,
}
