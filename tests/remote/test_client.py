"""The address check alone. Nothing here looks up a name or opens a connection."""

import httpx
import pytest

from agent_journal.remote import Unanswered
from agent_journal.remote.client import Route, is_public, require_public

NOT_PUBLIC = [
    "0.0.0.0",
    "10.0.0.1",
    "100.64.0.1",
    "127.0.0.2",
    "169.254.169.254",
    "168.63.129.16",
    "172.31.0.1",
    "192.0.0.192",
    "192.168.1.1",
    "198.18.0.1",
    "203.0.113.1",
    "224.0.0.1",
    "255.255.255.255",
    "::",
    "::1",
    "::10.0.0.1",
    "fe80::1%eth0",
    "fd00::1",
    "fec0::1",
    "ff02::1",
    "::ffff:10.0.0.1",
    "64:ff9b::a00:1",
    "64:ff9b:1::1",
    "2002:a00:1::",
    "2001::1",
]
PUBLIC = ["1.2.3.4", "172.32.0.1", "2600::1", "::ffff:1.2.3.4", "64:ff9b::102:304"]


def test_which_addresses_are_public():
    assert list(filter(is_public, NOT_PUBLIC + PUBLIC)) == PUBLIC


def test_one_private_address_among_public_ones_is_enough_to_refuse():
    require_public("docs.test", PUBLIC)
    with pytest.raises(Unanswered, match=r"journal\.allowHost docs\.test"):
        require_public("docs.test", [*PUBLIC, "10.0.0.1"])


def test_a_token_needs_tls_or_loopback():
    plain, secure = httpx.URL("http://api.test"), httpx.URL("https://api.test")
    assert Route(["10.0.0.1"]).is_confidential(secure)
    assert Route(["127.0.0.1", "::1"]).is_confidential(plain)
    assert not Route(["127.0.0.1", "10.0.0.1"]).is_confidential(plain)
    assert not Route([], "http://proxy.test").is_confidential(plain)
