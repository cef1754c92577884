"""Secrets that their own shape gives away: the tokens of well-known services, and private keys."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from agent_journal.model.errors import MachineError
from agent_journal.model.patterns import compiled

MASK = "[REDACTED]"

PRIVATE_KEY = "a private key"

# A run of letters and digits this long is in no hyphenated phrase.
_NO_PHRASE = r"(?=[\w-]{0,200}?[A-Za-z0-9]{16})"
_TOKENS = {
    "an AWS access key": r"(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}(?![A-Za-z0-9])|ABSK[\w+/]{100,}=*",
    "an Azure secret": r"[\w~.]{3}\dQ~[\w~.-]{31,34}",
    "a Google API key": r"AIza[\w-]{35}",
    "a Google OAuth secret": r"GOCSPX-[\w-]{24,}|ya29\.[\w.-]{20,}[\w-]|1//0[\w-]{40,}",
    "a cloud provider's token": (
        r"do[opr]_v1_[a-f0-9]{64}|LTAI[A-Za-z0-9]{12,20}\b|HRKU-[\w-]{36,}|fo1_[\w-]{43}"
        r"|fm[12][ar]?_[\w+/]{100,}=*|nfp_[A-Za-z0-9]{36}|sha256~[\w-]{43}"
        r"|tskey-[a-z]{1,10}-[A-Za-z0-9]{6,20}-[A-Za-z0-9]{16,}"
    ),
    "a GitHub token": r"gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,}",
    "a GitLab token": (
        r"gl(?:pat|dt|rt|ft|ptt|cbt|oas|imt|soat|ffct|agent)-[\w-]{20,}+(?:\.\w\w\.?\w{7,9}\b)?"
        r"|GR1348941[\w-]{20,}"
    ),
    "an Atlassian token": r"AT(?:ATT3|CTT3|BB)[\w=-]{32,}",
    "a Slack token": r"(?:xoxe\.)?(?:xox[abcdeoprs]|xapp)-[0-9][A-Za-z0-9-]{9,}",
    "a chat bot's token": (
        r"\d{8,10}:AA[\w-]{33}|[MNO][\w-]{23,27}\.[\w-]{6}\.(?=[\w-]{0,37}\d)[\w-]{27,}"
    ),
    "an API key": (
        rf"sk-{_NO_PHRASE}[\w-]{{20,}}|NRAK-[A-Z0-9]{{27}}|dt0c01\.\w{{24}}\.\w{{64}}"
        r"|(?:gsk_|xai-|pplx-|r8_|lin_api_|ntn_|secret_|pnu_)[A-Za-z0-9]{36,}"
        r"|(?:dapi|shp(?:at|ca|pa|ss)_|pul-|sbp_|sntryu_|sgp_|lsv2_[ps][tk]_|PMAK-)"
        r"[a-f0-9]{16}[\w-]{16,}"
        r"|(?:sntrys_|glsa_|glc_|eyJrIjoi|ops_eyJ)[\w+/]{32}[\w+/=]*"
        r"|(?:figd_|pscale_(?:tkn|pw|oauth)_)[\w-]{32,}|pat[A-Za-z0-9]{14}\.[a-f0-9]{64}"
    ),
    "a mail or phone service's key": (
        r"SG\.[\w-]{16,32}\.[\w-]{32,}|xkeysib-[a-f0-9]{64}-\w{16}|(?:SK|key-)[a-f0-9]{32}\b"
        r"|[a-f0-9]{32}-us\d\d?\b"
    ),
    "a Stripe key": r"[sr]k_(?:live|test|prod)_[A-Za-z0-9]{16,}|whsec_[A-Za-z0-9+/]{24,}=*",
    "a Square token": r"sq0(?:atp|csp)-[\w-]{22,}",
    "a secret store's token": (
        rf"hv[sbr]\.{_NO_PHRASE}[\w-]{{16,}}|[A-Za-z0-9]{{14}}\.atlasv1\.[\w=-]{{60,}}"
        r"|dp\.(?:pt|st|sa|ct)\.(?:[\w-]{2,35}\.)?[A-Za-z0-9]{40,}|AGE-SECRET-KEY-1[A-Z0-9]{58}"
    ),
    "a package registry token": (
        r"npm_[A-Za-z0-9]{36}|pypi-AgE[\w-]{40,}|hf_[A-Za-z0-9]{34,}|rubygems_[a-f0-9]{48}"
        r"|dckr_(?:pat|oat)_[\w-]{24,}|oy2[a-z0-9]{43}\b|(?:AKCp|cmVmd|CLOJARS_)[A-Za-z0-9]{59,}"
    ),
    "a JSON Web Token": r"eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]{8,}",
}
_WEBHOOK = (
    r"(?:hooks\.slack\.com/(?:services|workflows|triggers)|discord(?:app)?\.com/api/webhooks"
    r"|webhook\.office\.com/webhookb2)/([A-Za-z0-9/][\w/@-]{19,})"
)
KEY_HEADER = r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
_KEY_FOOTER = r"-----END [A-Z0-9 ]{0,40}-----"
# Lines may be indented, quoted, joined by spaces or parted by an escaped line break.
_GAP = r"""(?:[\s"'>|,#]|\\+[nr]?)*+"""
_KEY_FIELD = r"(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{0,100}+"
_KEY_LINE = r"[A-Za-z0-9+/=]"
# A key that was cut short has long lines, and then perhaps a shorter one that is no word.
_CUT_KEY = (
    rf"(?:{_GAP}{_KEY_FIELD}){{0,4}}(?:{_GAP}(?:{_KEY_LINE}{{20,}}+|MI[GHI]{_KEY_LINE}++))++"
    rf"(?:{_GAP}(?![A-Z]?[a-z]+\b){_KEY_LINE}++)?"
)
_PART_OF_KEY = rf"{_KEY_LINE}{{20}}|MI[GHI]|(?:\n|\\n)[ \t]*+{_KEY_LINE}++(?:[\r\n]|\\[nr])"
BEFORE_DASHES = r"(?:[^-]|-(?!----))*+"


class Span(NamedTuple):
    start: int
    end: int
    kind: str  # for a message, as in "a private key"


def find(text: str) -> Iterator[Span]:
    kinds = list(_TOKENS)
    for match in _any_token().finditer(text) if _may_have_token(text) else ():
        yield Span(*match.span(), kinds[(match.lastindex or 0) - 1])
    if "hook" in text:
        for match in re.finditer(_WEBHOOK, text, re.ASCII):
            yield Span(*match.span(1), "a webhook's address")
    if "PRIVATE KEY" in text:
        yield from _private_keys(text)


def _may_have_token(text: str) -> bool:
    """RE2 is twenty times as quick as `re` here, and so rules out most texts first."""
    try:
        return compiled(_rough_shapes()).search(text.encode("ascii", "replace")) is not None
    except MachineError:
        return True


@cache
def _rough_shapes() -> str:
    """The shapes without their lookarounds and limits. Each step can only let them match more."""
    shapes = re.sub(r"\(\?[=!][^)]*\)", "", "|".join(_TOKENS.values()))
    shapes = re.sub(r"\{(\d+)[\d,]*\}\+?", lambda n: f"{{{min(int(n[1]), 20)},}}", shapes)
    return rf"(?:^|[^\w-]|\\[nt]|/bot)(?:{shapes})"


@cache
def _any_token() -> re.Pattern[str]:
    shapes = "|".join(f"({shape})" for shape in _TOKENS.values())
    return re.compile(rf"(?:(?<![\w-])|(?<=\\[nt])|(?<=/bot))(?=\w)(?:{shapes})", re.ASCII)


def _private_keys(text: str) -> Iterator[Span]:
    """A header is no secret, nor is the prose between a mention of it and one of the footer."""
    whole, cut = re.compile(f"({BEFORE_DASHES}){_KEY_FOOTER}"), re.compile(_CUT_KEY)
    for header in re.finditer(KEY_HEADER, text):
        key = whole.match(text, header.end())
        if not (key and re.search(_PART_OF_KEY, key[1])):
            key = cut.match(text, header.end())
        if key:
            yield Span(header.start(), key.end(), PRIVATE_KEY)
