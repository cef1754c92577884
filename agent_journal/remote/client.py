"""GET an untrusted URL, within bounds of time, size and redirects.

A URL in a journal must never lead into a private network.
"""

from __future__ import annotations

import asyncio
import contextlib
import re
import socket
import ssl
import threading
import time
import urllib.request
import zlib
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Mapping
from concurrent.futures import Future
from email.utils import parsedate_to_datetime
from functools import cached_property
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import NamedTuple
from urllib.parse import unquote

import httpx

from agent_journal._version import __version__
from agent_journal.model.errors import UsageError
from agent_journal.model.findings import Reason
from agent_journal.remote import Credential, Unanswered

AT_ONCE = 4  # requests to one host
MAX_WAIT_SECONDS = 10
_MAX_LIMITS = 3  # in a row, as one alone may be meant for its path only
_MAX_TIMEOUTS = 2 * AT_ONCE
_LIMIT_MESSAGE = re.compile(rb"(?i)rate limit|abuse detection")

MAX_SECONDS = 10  # for a URL with its redirects; the wait for a turn does not count
MAX_BYTES = 8 * 2**20
_MAX_REDIRECTS = 10
_MAX_TRIES = 3
_AT_ONCE_IN_ALL = 64
_HOST = re.compile(rb"[\w.:-]+")
# Only gzip is asked for. The last two make a reply broken, which beats reading them as text.
_COMPRESSIONS = ("gzip", "x-gzip", "deflate", "br", "zstd")
_PERMANENT = (301, 308)
_REDIRECTS = (*_PERMANENT, 302, 303, 307)


class _HostLimiter:
    """Lets a few requests go to one host at once, and none while it asks us to wait."""

    def __init__(self, host: str) -> None:
        self._host = host
        self._slots = asyncio.Semaphore(AT_ONCE)
        self._resume_at = 0.0
        self.limits = self.timeouts = 0
        self.has_answered = False

    @contextlib.asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        """Raises Unanswered, without a request, once more requests are of no use."""
        async with self._slots:
            while (rest := self._resume_at - time.monotonic()) > 0:
                await asyncio.sleep(rest)
            if self.limits >= _MAX_LIMITS:
                raise self.limited()
            if self.timeouts >= _MAX_TIMEOUTS and not self.has_answered:
                raise Unanswered(Reason.NO_ANSWER, f"{self._host} answered no request in time")
            yield

    def pause(self, seconds: float) -> None:
        self._resume_at = max(self._resume_at, time.monotonic() + seconds)

    def limited(self) -> Unanswered:
        return Unanswered(Reason.RATE_LIMITED, f"{self._host} limits our requests; try again later")


def _retry_after(status: int, headers: Mapping[str, str], body: bytes) -> float | None:
    """The seconds that a rate limit asks for, endless if it does not say. None for no limit."""
    retry_after = headers.get("retry-after", "").strip()
    # GitHub says so with a 403. Its secondary limit may show in nothing but the message.
    is_used_up = headers.get("x-ratelimit-remaining") == "0" or _LIMIT_MESSAGE.search(body)
    if not (status == 429 or (status in (403, 503) and (retry_after or is_used_up))):
        return None
    try:
        if retry_after.isdecimal():
            return float(retry_after)
        return max(parsedate_to_datetime(retry_after).timestamp() - time.time(), 0)
    except (ValueError, OverflowError):
        return float("inf")


def _is_below(url: httpx.URL, folder: str) -> bool:
    outer = httpx.URL(f"{folder}/")
    is_below = url.path.startswith(outer.path) and ".." not in re.split(r"[/\\;]", url.path)
    return is_below and (url.scheme, url.netloc) == (outer.scheme, outer.netloc)


class Reply(NamedTuple):
    url: str
    status: int
    headers: httpx.Headers
    body: bytes
    charset: str | None  # as the headers give it
    permanent_url: str = ""  # where the redirects led for as long as they were permanent

    @property
    def is_html(self) -> bool:
        return "html" in self.headers.get("content-type", "").lower()

    def require_success(self) -> None:
        if self.status in (401, 403, 407):
            raise Unanswered(Reason.REFUSED, f"we may not see it: HTTP {self.status}")
        if not 200 <= self.status < 300 or self.status == 202:  # 202 is a firewall's challenge
            raise Unanswered(Reason.NO_ANSWER, f"its server says HTTP {self.status}")


class Redirect(NamedTuple):
    location: str
    is_permanent: bool


async def http_redirect(reply: Reply) -> Redirect | None:
    location = reply.headers.get("location") if reply.status in _REDIRECTS else None
    return Redirect(location, reply.status in _PERMANENT) if location else None


class _Request:
    """What the redirects and retries of one URL share."""

    def __init__(self, headers: Mapping[str, str], credential: Credential | None) -> None:
        self.headers = headers
        self.credential = credential
        self.secrets = tuple(filter(None, credential.secrets)) if credential else ()
        self.seconds_left = float(MAX_SECONDS)


class Client:
    def __init__(self, allowed_hosts: Collection[str]) -> None:
        self._routes = _Routes(allowed_hosts)
        self._limiters: dict[str, _HostLimiter] = {}
        self._slots = asyncio.Semaphore(_AT_ONCE_IN_ALL)

    async def get(
        self,
        text: str,
        headers: Mapping[str, str],
        credential: Credential | None = None,
        *,
        is_trusted: bool = False,
        redirect_of: Callable[[Reply], Awaitable[Redirect | None]] = http_redirect,
    ) -> Reply:
        """`is_trusted`: the user's config names this host, so it need not be public."""
        url = first = permanent = _parsed(text, None)
        request, is_permanent = _Request(headers, credential), True
        for _ in range(_MAX_REDIRECTS + 1):
            if request.credential and not _is_below(url, request.credential.api):
                request.credential = None  # for good: another host must not steer it back
            reply = await self._send_with_retries(
                url, request, is_trusted and url.netloc == first.netloc
            )
            redirect = await redirect_of(reply)
            if redirect is None:
                return reply._replace(permanent_url=str(permanent))
            if any(
                secret.lower() in unquote(redirect.location).lower() for secret in request.secrets
            ):
                raise Unanswered(Reason.NO_ANSWER, "it redirects to a URL that holds the token")
            url = _parsed(redirect.location, url)
            is_permanent &= redirect.is_permanent
            permanent = url if is_permanent else permanent
        raise Unanswered(Reason.NO_ANSWER, f"it redirects more than {_MAX_REDIRECTS} times")

    async def close(self) -> None:
        await self._routes.close()

    async def _send_with_retries(
        self, url: httpx.URL, request: _Request, is_trusted: bool
    ) -> Reply:
        name = url.netloc.decode()
        host = self._limiters.setdefault(name, _HostLimiter(name))
        for tries_left in reversed(range(_MAX_TRIES)):
            async with host.turn(), self._slots:
                started = time.monotonic()
                try:
                    async with asyncio.timeout(request.seconds_left):
                        reply = await self._send(url, request, is_trusted)
                except TimeoutError:
                    host.timeouts += 1
                    detail = f"{name} gave no whole answer in {MAX_SECONDS} seconds"
                    raise Unanswered(Reason.NO_ANSWER, detail) from None
                except (httpx.HTTPError, httpx.InvalidURL, OSError, zlib.error) as error:
                    raise Unanswered(Reason.NO_ANSWER, _error_message(name, error)) from None
                request.seconds_left -= time.monotonic() - started
                wait = _retry_after(reply.status, reply.headers, reply.body)
                if wait is None:
                    host.has_answered, host.limits = True, 0
                    return reply
                if wait > MAX_WAIT_SECONDS or not tries_left:
                    host.limits += 1
                    break
                host.pause(wait)
        raise host.limited()

    async def _send(self, url: httpx.URL, request: _Request, is_trusted: bool) -> Reply:
        credential = request.credential
        route = await self._routes.to(url, is_trusted=is_trusted, has_secret=bool(credential))
        headers = {
            "User-Agent": f"agent-journal/{__version__}",
            "Accept-Encoding": "gzip",
            **request.headers,
        }
        if credential:
            if not route.is_confidential(url):
                detail = f"a token is sent only over https, and the API of {url.host} is http"
                raise Unanswered(Reason.REFUSED, detail)
            headers[credential.header] = credential.value
        response = await self._routes.send(route, url, headers)
        try:
            body = await _body(response, is_api="json" in headers["Accept"])
        finally:
            await response.aclose()
        for secret in request.secrets:
            # A short one may be a part of any word, and is no secret.
            body = body.replace(secret.encode(), b"***") if len(secret) > 7 else body
        charset = response.charset_encoding
        return Reply(str(url), response.status_code, response.headers, body, charset)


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
    if is_download or not (response.is_success or (is_api and response.status_code in (403, 410))):
        return b""
    is_compressed = headers.get("content-encoding", "").lower() in _COMPRESSIONS
    decompressor = zlib.decompressobj(zlib.MAX_WBITS | 32)  # either of the two headers
    body = bytearray()
    async for chunk in response.aiter_raw():
        body += decompressor.decompress(chunk, MAX_BYTES + 1) if is_compressed else chunk
        if max(len(body), response.num_bytes_downloaded) > MAX_BYTES:
            raise Unanswered(Reason.NO_ANSWER, f"its reply is over {MAX_BYTES // 2**20} MiB")
    return bytes(body)


def _error_message(host: str, error: BaseException) -> str:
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


# How a request reaches its host.

# A gateway turns these into the IPv4 address of their last four bytes.
_NAT64 = ip_network("64:ff9b::/96")
_GLOBAL_UNICAST = ip_network("2000::/3")
# Not public, though some versions of Python say so: protocol assignments, and Azure's host.
_ALSO_PRIVATE = (ip_network("192.0.0.0/24"), ip_network("168.63.129.16/32"))
_LOCAL_NAMES = (".localhost", ".local", ".internal", ".lan", ".corp", ".home", ".home.arpa")

_CONNECT_SECONDS = 4  # for one address, so that there is time to try the next


def is_public(address: str) -> bool:
    ip = ip_address(address.partition("%")[0])
    if isinstance(ip, IPv6Address):
        inner = IPv4Address(ip.packed[-4:]) if ip in _NAT64 else ip.ipv4_mapped or ip.sixtofour
        if inner:
            return is_public(str(inner))
        return ip in _GLOBAL_UNICAST and ip.is_global
    return ip.is_global and not ip.is_multicast and not any(ip in n for n in _ALSO_PRIVATE)


def is_loopback(address: str) -> bool:
    return ip_address(address.partition("%")[0]).is_loopback


def look_up(host: str) -> list[str]:
    """Every address of a name or of a number in any spelling; none if DNS does not know it."""
    try:
        found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        return []
    return list(dict.fromkeys(str(each[4][0]) for each in found))


def require_public(host: str, addresses: Collection[str]) -> None:
    """Without an address, as behind a proxy that does the lookups, the name alone decides."""
    name = host.removesuffix(".")
    looks_local = "." not in name or name.endswith(_LOCAL_NAMES)
    if not all(map(is_public, addresses)) or (looks_local and not addresses):
        advice = f"to check it: git config --add journal.allowHost {host}"
        raise Unanswered(Reason.NOT_PUBLIC, f"{host} is not a public address; {advice}")


class Route(NamedTuple):
    addresses: list[str]  # none by a proxy, which is given the name
    proxy: str = ""

    def is_confidential(self, url: httpx.URL) -> bool:
        """Whether nobody on the way can read a request."""
        is_local = bool(self.addresses) and all(map(is_loopback, self.addresses))
        return url.scheme == "https" or is_local


class _Routes:
    """Reaches a host straight at an address that was checked, or through a proxy."""

    def __init__(self, allowed_hosts: Collection[str]) -> None:
        self._allowed = allowed_hosts
        self._lookups: dict[str, asyncio.Future[list[str]]] = {}
        self._transports: dict[tuple[str, str], httpx.AsyncHTTPTransport] = {}

    async def to(self, url: httpx.URL, *, is_trusted: bool, has_secret: bool) -> Route:
        """`is_trusted`: the user's own config names the host. Raises Unanswered."""
        host = url.raw_host.decode()
        found = await self._look_up(host)
        direct = Route(found)
        # A proxy could read a secret that is sent without TLS.
        stays_here = has_secret and url.scheme == "http" and direct.is_confidential(url)
        proxy = "" if stays_here else self._proxy_for(url)
        if not found and not proxy:
            raise Unanswered(Reason.NO_ANSWER, f"DNS does not know {host}")
        names = (host, url.host, url.netloc.decode(), f"[{host}]")
        if not is_trusted and not any(name in self._allowed for name in names):
            require_public(host, found)
        return Route([], proxy) if proxy else direct

    async def send(self, route: Route, url: httpx.URL, headers: dict[str, str]) -> httpx.Response:
        """The name is not looked up again: the connection goes to an address of `route`."""
        transport = self._transport(url, route.proxy)
        headers = {**headers, "Host": url.netloc.decode()}
        if route.proxy:
            return await transport.handle_async_request(httpx.Request("GET", url, headers=headers))
        for address in list(route.addresses):
            is_last = address == route.addresses[-1]
            extensions = {
                "sni_hostname": url.raw_host.decode(),
                "timeout": {"connect": None if is_last else _CONNECT_SECONDS},
            }
            request = httpx.Request(
                "GET", url.copy_with(host=address), headers=headers, extensions=extensions
            )
            try:
                return await transport.handle_async_request(request)
            except (httpx.ConnectError, httpx.ConnectTimeout):
                if is_last:
                    raise
        raise AssertionError("a route has a proxy or an address")

    async def close(self) -> None:
        for transport in self._transports.values():
            await transport.aclose()

    async def _look_up(self, host: str) -> list[str]:
        if host not in self._lookups:
            result: Future[list[str]] = Future()
            result.set_running_or_notify_cancel()
            # A lookup cannot be interrupted, and the end of the program must not wait for one.
            threading.Thread(target=lambda: result.set_result(look_up(host)), daemon=True).start()
            self._lookups[host] = asyncio.wrap_future(result)
        return await asyncio.shield(self._lookups[host])

    @cached_property
    def _proxies(self) -> dict[str, str]:
        return urllib.request.getproxies()

    def _proxy_for(self, url: httpx.URL) -> str:
        proxy = self._proxies.get(url.scheme) or self._proxies.get("all")
        if not proxy or urllib.request.proxy_bypass(url.netloc.decode()):
            return ""
        return proxy if "://" in proxy else f"http://{proxy}"

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        try:
            return httpx.create_ssl_context()
        except OSError:
            raise UsageError("SSL_CERT_FILE or SSL_CERT_DIR names no certificates") from None

    def _transport(self, url: httpx.URL, proxy: str) -> httpx.AsyncHTTPTransport:
        """One for each name: a connection that proved one name must not serve another."""
        key = (f"{url.scheme}://{url.netloc.decode()}", proxy)
        if key not in self._transports:
            try:
                self._transports[key] = httpx.AsyncHTTPTransport(self._tls, proxy=proxy or None)
            except (ValueError, ImportError, httpx.InvalidURL):
                detail = "the proxy in the environment is not an http or https URL"
                raise Unanswered(Reason.NO_ANSWER, detail) from None
        return self._transports[key]
