"""Whether a URL still leads to its page, and to its place in that page."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Collection
from html.parser import HTMLParser
from urllib.parse import unquote

import httpx

from agent_journal.model.findings import Reason
from agent_journal.model.wording import clip
from agent_journal.remote.answers import Answer, State, Unanswered
from agent_journal.remote.client import Client, Reply

_ACCEPT = "text/html,*/*;q=0.8"
_LOGIN = re.compile(r"(?i)[/._](log_?-?in|sign_?-?in|sso|saml2?|oauth2?|authorize)(?![\w-])")
# The top of the page, a script's route or setting, and the lines of a file on a code host.
_NAMES_NO_ELEMENT = re.compile(r"(?i)|top|[!/].*|.*=.*|L[0-9]+(C[0-9]+)?(-L?[0-9]+(C[0-9]+)?)?")
_LITTLE_TEXT = 200  # characters: a page with scripts and less than this is drawn by them


async def ask(
    client: Client, url: str, fragments: Collection[str], project: str | None
) -> list[Answer | Unanswered]:
    """One answer for each of the fragments, from one request. The empty one is the page itself.

    `project` is a page without which a 404 may also mean "private".
    """
    reply = await client.get(url, accept=_ACCEPT)
    if (
        reply.status == 404
        and project
        and (await client.get(project, accept=_ACCEPT)).status != 200
    ):
        raise Unanswered(Reason.NOT_FOUND, "its project is private, or is not there")
    if _LOGIN.search(_page_of(reply.url)) and not _LOGIN.search(_page_of(url)):
        raise Unanswered(Reason.REFUSED, "it leads to a login")
    if reply.status in (404, 410):
        return [Answer(State.GONE, f"it is gone: HTTP {reply.status}") for _ in fragments]
    reply.require_success()
    moved_to, _, own_fragment = reply.permanent_url.partition("#")
    if _identity(moved_to) != _identity(url):
        places = [f"{moved_to}#{own_fragment or each}".removesuffix("#") for each in fragments]
        return [Answer(State.THERE, "it answers", moved_to=place) for place in places]
    names = [unquote(each.partition(":~:")[0]) for each in fragments]
    if not reply.is_html or all(map(_NAMES_NO_ELEMENT.fullmatch, names)):
        return [Answer(State.THERE, "it answers") for _ in fragments]
    page = await asyncio.to_thread(_Page, reply)
    return [page.answer_for(name) for name in names]


def _page_of(url: str) -> str:
    parts = httpx.URL(url)
    return f"/{parts.host}{parts.path}"


def _identity(url: str) -> object:
    """Equal for two spellings of one page: https, `www.` and a final slash change nothing."""
    parts = httpx.URL(url)
    path = re.sub(r"(/index)?\.html?$|/+$", "", parts.path).lower()
    query = sorted(pair for pair in parts.params.multi_items() if not pair[0].startswith("utm_"))
    return parts.host.removeprefix("www."), parts.port, path, query


class _Page(HTMLParser):
    def __init__(self, reply: Reply) -> None:
        super().__init__()
        self._names: set[str] = set()
        self._scripts: list[str] = []
        self._text_length = 0
        self._inside = ""
        try:
            self.feed(reply.text)
            self.close()
        except AssertionError:  # how older versions of the parser reject a bad `<![`
            raise Unanswered(
                Reason.NO_ANSWER, "it answers, with HTML that cannot be read"
            ) from None

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._inside = tag
        if tag == "script":
            self._scripts.append("")
        for key, value in attrs:
            if value and (key == "id" or (key, tag) == ("name", "a")):
                self._names |= {value, unquote(value)}

    def handle_endtag(self, tag: str) -> None:
        self._inside = ""

    def handle_data(self, data: str) -> None:
        if self._inside == "script":
            self._scripts.append(data)
        elif self._inside != "style":
            self._text_length += len(data.strip())

    def answer_for(self, name: str) -> Answer | Unanswered:
        shown = f"#{clip(name, 80)}"
        if _NAMES_NO_ELEMENT.fullmatch(name):
            return Answer(State.THERE, "it answers")
        # Code hosts put this before the ids of a README, which GitHub sends inside a script.
        hosted, scripts = f"user-content-{name}", "".join(self._scripts)
        if self._names & {name, hosted} or f'{hosted}\\"' in scripts:
            return Answer(State.THERE, f"it answers, and has {shown}")
        is_drawn = self._scripts and self._text_length < _LITTLE_TEXT
        if is_drawn or re.search(rf"[\"'#]{re.escape(name)}[\"'\\]", scripts):
            detail = f"it answers, but only its scripts can tell whether it has {shown}"
            return Unanswered(Reason.NO_ANSWER, detail)
        return Answer(State.FRAGMENT_MISSING, f"it answers, but has no {shown}")
