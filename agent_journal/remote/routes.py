"""How a request reaches its host: straight to an address that was checked, or through a proxy.

A URL in a journal must never lead into a private network.
"""

from __future__ import annotations

import asyncio
import socket
import ssl
import threading
import urllib.request
from collections.abc import Collection
from concurrent.futures import Future
from functools import cached_property
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import NamedTuple

import httpx

from agent_journal.model.errors import UsageError
from agent_journal.model.findings import Reason
from agent_journal.remote.answers import Unanswered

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


class Routes:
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
