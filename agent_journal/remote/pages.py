"""Whether a URL still leads to its page, and to its place in that page."""

from __future__ import annotations

import asyncio
import codecs
import re
from collections.abc import Collection
from html.parser import HTMLParser
from urllib.parse import unquote, urldefrag, urljoin

import httpx

from agent_journal.model.findings import Reason
from agent_journal.model.wording import clip
from agent_journal.remote import Answer, State, Unanswered, forge
from agent_journal.remote.client import Client, Redirect, Reply, http_redirect
from agent_journal.remote.trackers import RemoteSettings

_HEADERS = {"Accept": "text/html,*/*;q=0.8"}
_LOGIN = re.compile(r"(?i)[/._](log_?-?in|sign_?-?in|sso|saml2?|oauth2?|authorize)(?![\w-])")
# The top of the page, a script's route or setting, and the lines of a file on a code host.
_NAMES_NO_ELEMENT = re.compile(r"(?i)|top|[!/].*|.*=.*|L[0-9]+(C[0-9]+)?(-L?[0-9]+(C[0-9]+)?)?")
# What a forge's script finds on a page, beside the headings of the document that it shows.
_FORGE_FRAGMENT = re.compile(r"readme|.*-ov-file|diff-.*|(note_|r|\w*comment-|discussion_r)[0-9]+")
_HOSTED = "user-content-"  # forges put this before the ids of a document
_LITTLE_TEXT = 200  # characters: a page with scripts and less than this is drawn by them
_CHARSET = re.compile(rb"(?is)<!--.*?-->|<meta\s[^>]*?charset\s*=[\s\"']*([\w.:-]+)")
_BOMS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16", codecs.BOM_UTF16_BE: "utf-16"}
_HEAD_BYTES = 4096
# One digit of delay: a page that waits longer is there to be read.
_REFRESH = re.compile(r"(?is)\s*([0-9])(?:\.[0-9]*)?[\s;,]+(?:url\s*=\s*)?([^\s;,].*)")


async def ask(
    client: Client, url: str, fragments: Collection[str], settings: RemoteSettings
) -> list[Answer | Unanswered]:
    """One answer for each of the fragments, from one request. The empty one is the page itself."""
    reply = await client.get(url, _HEADERS, redirect_of=_redirect)
    remote = forge.parse_web_url(url)
    kind = settings.kind_at(remote) if remote else None
    # These two answer 404 for all of a private project.
    project = re.match(r"(https?://[^/?#]+/[^/?#]+/[^/?#]+)/[^?#]", url)
    may_be_private = remote and settings.tracker_at(remote) and kind in ("github", "gitea")
    if (
        reply.status == 404
        and project
        and may_be_private
        and (await client.get(project[1], _HEADERS)).status != 200
    ):
        raise Unanswered(Reason.NOT_FOUND, "its project is private, or is not there")
    if _LOGIN.search(_page_of(reply.url)) and not _LOGIN.search(_page_of(url)):
        raise Unanswered(Reason.REFUSED, "it leads to a login")
    if reply.status in (404, 410):
        return [Answer(State.GONE, f"it is gone: HTTP {reply.status}") for _ in fragments]
    reply.require_success()
    if _is_gitlab_root(reply.url, instead_of=url):
        return [Answer(State.GONE, "it is gone: GitLab leads to the root") for _ in fragments]
    moved_to, _, own_fragment = reply.permanent_url.partition("#")
    if _identity(moved_to) != _identity(url):
        places = [f"{moved_to}#{own_fragment or each}".removesuffix("#") for each in fragments]
        return [Answer(State.THERE, "it answers", moved_to=place) for place in places]
    names = [unquote(each.partition(":~:")[0]) for each in fragments]
    if not reply.is_html or all(map(_NAMES_NO_ELEMENT.fullmatch, names)):
        return [Answer(State.THERE, "it answers") for _ in fragments]
    page = await asyncio.to_thread(_Page, reply)
    is_forge = kind is not None or "/-/" in reply.url or page.is_gitlab
    return [page.answer_for(name, is_forge=is_forge) for name in names]


def _is_gitlab_root(url: str, instead_of: str) -> bool:
    """For a path that a branch lacks, GitLab gives no 404 but a redirect to the branch's root."""
    asked, got = (forge.parse_page(unquote(each), forge.FILES) for each in (instead_of, url))
    if not (asked and got and "/-/tree/" in url):
        return False
    return got.rest.count("/") < asked.rest.count("/")


async def _redirect(reply: Reply) -> Redirect | None:
    """A static site has no other way to redirect than `<meta http-equiv=refresh>`."""
    refresh, base = reply.headers.get("refresh", ""), ""
    if reply.status == 200 and reply.is_html and re.search(rb"(?i)equiv\W{1,9}refresh", reply.body):
        page = await asyncio.to_thread(_Page, reply)
        refresh, base = (page.refresh, page.base) if page.refresh else (refresh, "")
    if reply.status != 200 or not (found := _REFRESH.fullmatch(refresh)):
        return await http_redirect(reply)
    here, location = urldefrag(reply.url).url, found[2].strip().strip("'\"")
    try:
        location = urljoin(urljoin(here, base), location) if base else location
        there = urldefrag(urljoin(here, location)).url
    except ValueError:
        return Redirect(location, False)  # for the client to refuse
    # Search engines take one with no delay for permanent. One into its own folder is a front door.
    is_permanent = found[1] == "0" and not there.startswith(f"{here.rstrip('/')}/")
    return Redirect(location, is_permanent) if there != here else None


def _text(reply: Reply) -> str:
    """As in a browser, a byte order mark comes first, then the header, then `<meta charset>`."""
    declared = b"".join([*filter(None, _CHARSET.findall(reply.body[:_HEAD_BYTES]))][:1]).decode()
    if declared.lower().startswith("utf-16"):  # Then the tag itself would not have been legible.
        declared = "utf-8"
    marked = next((name for mark, name in _BOMS.items() if reply.body.startswith(mark)), "")
    try:
        return reply.body.decode(marked or reply.charset or declared, "replace")
    except (LookupError, ValueError):
        return reply.body.decode("utf-8", "replace")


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
        self._refreshes: dict[bool, str] = {}  # by whether it is in `<noscript>`
        self.base = ""  # what `<base>` says that relative URLs start from
        self.is_gitlab = False
        try:
            self.feed(_text(reply))
            self.close()
        except AssertionError:  # how older versions of the parser reject a bad `<![`
            raise Unanswered(
                Reason.NO_ANSWER, "it answers, with HTML that cannot be read"
            ) from None

    @property
    def refresh(self) -> str:
        """One in `<noscript>` counts only on a page that has nothing else to say."""
        is_stub = self._text_length < _LITTLE_TEXT
        return self._refreshes.get(False) or self._refreshes.get(is_stub, "")

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "meta":
            meta = {key: value or "" for key, value in attrs}
            if meta.get("http-equiv", "").lower() == "refresh":
                self._refreshes.setdefault(self._inside == "noscript", meta.get("content", ""))
            self.is_gitlab |= meta == {"property": "og:site_name", "content": "GitLab"}
            return
        self._inside = tag
        if tag == "base":
            self.base = self.base or dict(attrs).get("href") or ""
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

    def answer_for(self, name: str, *, is_forge: bool) -> Answer | Unanswered:
        shown = f"#{clip(name, 80)}"
        if _NAMES_NO_ELEMENT.fullmatch(name):
            return Answer(State.THERE, "it answers")
        # A forge's script tries lower case too, and GitHub sends a README inside a script.
        hosted, scripts = {_HOSTED + name, _HOSTED + name.lower()}, "".join(self._scripts)
        lines = re.fullmatch(r"([0-9]+)-([0-9]+)", name)  # as on docs.rs
        if (
            self._names & {name, *hosted}
            or any(f'{each}\\"' in scripts for each in hosted)
            or (lines and self._names.issuperset(lines.groups()))
        ):
            return Answer(State.THERE, f"it answers, and has {shown}")
        if not name.isascii() and any("\ufffd" in each for each in self._names):
            return Unanswered(Reason.NO_ANSWER, "it answers, in an encoding that it does not name")
        has_document = _HOSTED in scripts or any(n.startswith(_HOSTED) for n in self._names)
        is_loaded_later = is_forge and (not has_document or _FORGE_FRAGMENT.fullmatch(name))
        is_drawn = self._scripts and (self._text_length < _LITTLE_TEXT or is_loaded_later)
        if is_drawn or re.search(rf"[\"'#]{re.escape(name)}[\"'\\]", scripts):
            detail = f"it answers, but only its scripts can tell whether it has {shown}"
            return Unanswered(Reason.NO_ANSWER, detail)
        return Answer(State.FRAGMENT_MISSING, f"it answers, but has no {shown}")
