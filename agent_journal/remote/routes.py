"""How a request gets to its host: straight to an address that was checked, or by a proxy."""

from __future__ import annotations

import asyncio
import ssl
import threading
import urllib.request
from collections.abc import Collection
from concurrent.futures import Future
from functools import cached_property
from typing import NamedTuple

import httpx

from agent_journal.model.errors import UsageError
from agent_journal.model.findings import Reason
from agent_journal.remote import addresses
from agent_journal.remote.answers import Unanswered

_CONNECT_SECONDS = 4  # for one address, so that there is time to try the next


class Route(NamedTuple):
    addresses: list[str]  # none by a proxy, which is given the name
    proxy: str = ""

    def is_private_line(self, url: httpx.URL) -> bool:
        """Whether nobody on the way can read a request."""
        is_local = bool(self.addresses) and all(map(addresses.is_loopback, self.addresses))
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
        stays_here = has_secret and url.scheme == "http" and direct.is_private_line(url)
        proxy = "" if stays_here else self._proxy_for(url)
        if not found and not proxy:
            raise Unanswered(Reason.NO_ANSWER, f"DNS does not know {host}")
        names = (host, url.host, url.netloc.decode(), f"[{host}]")
        if not is_trusted and not any(name in self._allowed for name in names):
            addresses.require_public(host, found)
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
            threading.Thread(
                target=lambda: result.set_result(addresses.look_up(host)), daemon=True
            ).start()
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
