"""Which addresses a journal's URL may lead to. A journal must not reach into a private network."""

from __future__ import annotations

import socket
from collections.abc import Collection
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from agent_journal.model.findings import Reason
from agent_journal.remote.answers import Unanswered

# A gateway turns these into the IPv4 address of their last four bytes.
_NAT64 = ip_network("64:ff9b::/96")
_GLOBAL_UNICAST = ip_network("2000::/3")
# Not public, though some versions of Python say so: protocol assignments, and Azure's host.
_ALSO_PRIVATE = (ip_network("192.0.0.0/24"), ip_network("168.63.129.16/32"))
_LOCAL_NAMES = (".localhost", ".local", ".internal", ".lan", ".corp", ".home", ".home.arpa")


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
