"""GET a URL that nobody vouches for, within bounds of time, size and redirects."""

from __future__ import annotations

import asyncio
import re
import ssl
import time
import zlib
from collections.abc import Collection
from typing import NamedTuple
from urllib.parse import unquote

import httpx

from agent_journal._version import __version__
from agent_journal.model.findings import Reason
from agent_journal.remote import pace
from agent_journal.remote.answers import Unanswered
from agent_journal.remote.routes import Routes

MAX_SECONDS = 10  # for a URL with its redirects; the wait for a turn does not count
MAX_BYTES = 8 * 2**20
_MAX_REDIRECTS = 10
_MAX_TRIES = 3
_AT_ONCE = 64
_HOST = re.compile(rb"[\w.:-]+")
# Only gzip is asked for. The last two make a reply broken, which beats reading them as text.
_PACKINGS = ("gzip", "x-gzip", "deflate", "br", "zstd")
_PERMANENT = (301, 308)
_REDIRECTS = (*_PERMANENT, 302, 303, 307)


class Credential(NamedTuple):
    header: str
    value: str
    secrets: tuple[str, ...]  # the parts of `value` that nothing may repeat


class Reply(NamedTuple):
    url: str
    status: int
    headers: httpx.Headers
    body: bytes
    encoding: str
    permanent_url: str = ""  # where the redirects led for as long as they were permanent

    @property
    def is_html(self) -> bool:
        return "html" in self.headers.get("content-type", "").lower()

    @property
    def text(self) -> str:
        try:
            return self.body.decode(self.encoding, "replace")
        except (LookupError, ValueError):
            return self.body.decode("utf-8", "replace")

    def require_success(self) -> None:
        if self.status in (401, 403, 407):
            raise Unanswered(Reason.REFUSED, f"we may not see it: HTTP {self.status}")
        if not 200 <= self.status < 300:
            raise Unanswered(Reason.NO_ANSWER, f"its server says HTTP {self.status}")


class _Trip:
    """What the requests for one URL share."""

    def __init__(self, accept: str, credential: Credential | None) -> None:
        self.accept = accept
        self.credential = credential
        self.secrets = tuple(filter(None, credential.secrets)) if credential else ()
        self.seconds_left = float(MAX_SECONDS)


class Client:
    def __init__(self, allowed_hosts: Collection[str]) -> None:
        self._routes = Routes(allowed_hosts)
        self._paces: dict[str, pace.Pace] = {}
        self._slots = asyncio.Semaphore(_AT_ONCE)

    async def get(
        self,
        text: str,
        *,
        accept: str,
        credential: Credential | None = None,
        is_trusted: bool = False,
    ) -> Reply:
        """`is_trusted`: the user's config names this host, so it need not be public."""
        url = first = permanent = _parsed(text, None)
        trip, is_permanent = _Trip(accept, credential), True
        for _ in range(_MAX_REDIRECTS + 1):
            reply = await self._patiently(url, trip, is_trusted and url.netloc == first.netloc)
            location = reply.headers.get("location")
            if reply.status not in _REDIRECTS or not location:
                return reply._replace(permanent_url=str(permanent))
            if any(secret.lower() in unquote(location).lower() for secret in trip.secrets):
                raise Unanswered(Reason.NO_ANSWER, "it redirects to a URL that holds the token")
            url, trip.credential = _parsed(location, url), None
            is_permanent &= reply.status in _PERMANENT
            permanent = url if is_permanent else permanent
        raise Unanswered(Reason.NO_ANSWER, f"it redirects more than {_MAX_REDIRECTS} times")

    async def close(self) -> None:
        await self._routes.close()

    async def _patiently(self, url: httpx.URL, trip: _Trip, is_trusted: bool) -> Reply:
        name = url.netloc.decode()
        host = self._paces.setdefault(name, pace.Pace(name))
        for tries_left in reversed(range(_MAX_TRIES)):
            async with host.turn(), self._slots:
                started = time.monotonic()
                try:
                    async with asyncio.timeout(trip.seconds_left):
                        reply = await self._once(url, trip, is_trusted)
                except TimeoutError:
                    host.note_silence()
                    detail = f"{name} gave no whole answer in {MAX_SECONDS} seconds"
                    raise Unanswered(Reason.NO_ANSWER, detail) from None
                except (httpx.HTTPError, httpx.InvalidURL, OSError, zlib.error) as error:
                    raise Unanswered(Reason.NO_ANSWER, _explained(name, error)) from None
                trip.seconds_left -= time.monotonic() - started
                wait = pace.wait_asked(reply.status, reply.headers)
                if wait is None:
                    host.note_answer()
                    return reply
                if wait > pace.MAX_WAIT_SECONDS or not tries_left:
                    host.note_limit()
                    break
                host.rest(wait)
        raise host.limited()

    async def _once(self, url: httpx.URL, trip: _Trip, is_trusted: bool) -> Reply:
        credential = trip.credential
        route = await self._routes.to(url, is_trusted=is_trusted, has_secret=bool(credential))
        headers = {
            "User-Agent": f"agent-journal/{__version__}",
            "Accept": trip.accept,
            "Accept-Encoding": "gzip",
        }
        if credential:
            if not route.is_private_line(url):
                detail = f"a token is sent only over https, and the API of {url.host} is http"
                raise Unanswered(Reason.REFUSED, detail)
            headers[credential.header] = credential.value
        response = await self._routes.send(route, url, headers)
        try:
            body = await _body(response, is_api="json" in trip.accept)
        finally:
            await response.aclose()
        for secret in trip.secrets:
            # A short one may be a part of any word, and is no secret.
            body = body.replace(secret.encode(), b"***") if len(secret) > 7 else body
        encoding = response.charset_encoding or "utf-8"
        return Reply(str(url), response.status_code, response.headers, body, encoding)


def _parsed(text: str, base: httpx.URL | None) -> httpx.URL:
    try:
        url = base.join(text) if base else httpx.URL(text)
        has_host = url.host and _HOST.fullmatch(url.raw_host) and 0 < (url.port or 80) < 2**16
        # A typed ref with a space is a URL and a remark, and would only earn a 404.
        if has_host and url.scheme in ("http", "https") and (base or " " not in text):
            return url.copy_with(userinfo=b"")
    except (httpx.InvalidURL, ValueError):
        pass
    if base:
        raise Unanswered(Reason.NO_ANSWER, "it redirects to something that is no http or https URL")
    raise Unanswered(Reason.UNVERIFIABLE, "it is not an http or https URL")


async def _body(response: httpx.Response, *, is_api: bool) -> bytes:
    """Read where it can matter. httpx would unpack a compressed body without a bound."""
    headers = response.headers
    length, kind = headers.get("content-length", ""), headers.get("content-type", "text/")
    is_download = length.isdecimal() and not is_api and "text/" not in kind and "html" not in kind
    if is_download or not (response.is_success or (is_api and response.status_code == 410)):
        return b""
    is_packed = headers.get("content-encoding", "").lower() in _PACKINGS
    unpacker = zlib.decompressobj(zlib.MAX_WBITS | 32)  # either of the two headers
    body = bytearray()
    async for chunk in response.aiter_raw():
        body += unpacker.decompress(chunk, MAX_BYTES + 1) if is_packed else chunk
        if max(len(body), response.num_bytes_downloaded) > MAX_BYTES:
            raise Unanswered(Reason.NO_ANSWER, f"its reply is over {MAX_BYTES // 2**20} MiB")
    return bytes(body)


def _explained(host: str, error: BaseException) -> str:
    """In our own words, as those of the libraries may quote what was sent or received."""
    cause: BaseException | None = error
    while cause and not isinstance(cause, ssl.SSLError):
        cause = cause.__cause__ or cause.__context__
    if isinstance(cause, ssl.SSLCertVerificationError):
        return f"the certificate of {host} is not trusted: {cause.verify_message}"
    if isinstance(error, httpx.ProxyError):
        return f"the proxy did not connect to {host}"
    if isinstance(error, httpx.ConnectError):
        return f"no {'TLS ' * bool(cause)}connection to {host} could be made"
    return f"the reply of {host} is broken"
