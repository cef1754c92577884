"""Secrets that only their place gives away: after `password=`, in a URL, in a header."""

from __future__ import annotations

import re
from collections.abc import Iterator

from agent_journal.masking.tokens import MASK, Span
from agent_journal.model.lazy_pattern import lazy_pattern

# What tells a secret's value from the words, code and placeholders that stand in such places too.
_SHORTEST_PASSWORD = 6
_SHORTEST_KEY = 8
_MAX_EXAMINED = 200  # characters
# The patterns are left for `re` to compile on first use, as most records need none of them.
_PLACEHOLDER = (
    # A variable or a template.
    r"\$[{(].*|\$(?:[A-Z_][A-Z0-9_]*|[a-z_]+)(?:[/.:\\].*)?|%s|%\w+%|%[({].*|[#\\@][{(].*|!secret"
    r"|\{[{%].*|[<{\[(][\w .,:|/-]*[>}\])]?"
    # A regular expression, as in a rule that forbids such values.
    r"|\\[wdsS].*|\.[*+{].*|\(\?.*|.*\[(?:\^|A-Z|a-z|0-9).*\].*"
    # A stand-in, or the name of the thing.
    r"|[*x.…_-]+|(?i:(?:your|my)[_ -].*|.*[_ -]here|.*x{6}.*|change_?(?:me|it))"
    r"|(?i:redacted|example|placeholder)|(?:[A-Z]+_)*(?:PASS(?:WORD)?|TOKEN|SECRET|KEY)"
    r"|(?:[a-z]*[_.-])*(?:my|your|the|some|db|user|new|old)?"
    r"(?:pass(?:word|wd|phrase)?|pwd?|secret|token|key)"
)
_PATH = r"(?:~|\.{0,2})(?:/[a-z0-9_.-]++)++/?|[a-z][a-z0-9+]*+://.*|arn:.*"
_CODE = r"[&*@]?(?P<names>[A-Za-z_](?:[\w.]|::|->)*+)(?P<bracket>[(\[].*)?"
_ALGORITHM = (
    r"(?:sha|md|argon|base|pbkdf|aes|rsa|oauth|uuid|ulid|utf|hmac|[bs]crypt|chacha|poly|blake|curve"
    r"|ed|ec|tls|rfc|iso|fido|int|uint|ipv|http|[hrep]s|[vxkspu])v?\d{0,5}(?:id|url|sum|[bdis])?"
)
_QUANTITY = r"\d{1,5}(?:[a-z]|ms|[kmg]i?b|(?:sec|min|h(?:ou)?r|day|week|bit|byte|char|digit)s?)?"
_WORD = r"[A-Z]?[a-z]{1,20}+(?:[A-Z][a-z]{1,20}+)*+[A-Z]{0,4}|[A-Z]{1,20}+(?:[a-z]{2,20}+)?"
_PART = rf"(?i:{_ALGORITHM})(?:[A-Z][a-z]+)*|{_QUANTITY}|{_WORD}|"
_BETWEEN_WORDS = r"""[\s_/.,:;+()\[\]'"`*<>=~|-]|[!?%]$|[^\x00-\x7f]"""
_WORD_AND_NUMBER = rf"(?!(?i:{_ALGORITHM}|min|max)[_.-])[A-Za-z]{{4,}}[_.-]\d{{2,}}\W?"
# What a schema, a form or a call says about a password.
_ABOUT_PASSWORDS = (
    r"(?i)(?:^|[\W_])(?:your|not|password|required|optional|string|hashed|hidden|none|null|true"
    r"|false|undefined|default|disabled|enabled|prompt|encrypted|plaintext)(?:[\W_]|$)"
    r"|(?:^| )(?:the|is|an?|to|of|must) |(?-i:[a-z]Password)"
)

# The places themselves.
_PASSWORD = r"pass(?:word|wd|phrase)|pwd|(?<=[_.-])pass"
# People make up a signing secret as they do a password, so it may be words. Tokens are issued.
_MADE_UP = rf"{_PASSWORD}|(?<=_)secret|secret_key"
_KINDS_OF_KEY = tuple(
    b"api app access account auth client encryption licence license master private secret service"
    b" signing subscription".split()
)
_KEY = (
    r"secret|token|credentials?|(?<=[_\"'])auth|key_base|key-data|(?<=[?&])sig|(?<=-)signature"
    rf"|session_?id|(?:{b'|'.join(_KINDS_OF_KEY).decode()})[ _-]?key"
)
# Each label starts with one of these, or with a kind of key.
_LABEL_STEMS = b"pass,pwd,identified by,secret,token,credential,auth,key,sig,session".split(b",")
_QUOTE = r"""\\?(?:''|["'`])"""  # YAML doubles one kind of quote and escapes the other
_STRING_PREFIX = r"""(?:(?:[bru]{1,2}|@)(?=["']))?"""
_STRING_START = rf"{_STRING_PREFIX}{_QUOTE}"
_TYPE = r"(?:: ?[&'\w\[\]<>.?| ]{1,30}?| string|\[\d*\])"
# Code between a label and a string that may be the secret, or anything else.
_TO_NEARBY_STRING = "|".join(
    [
        rf"{_QUOTE}(?:, ?(?:default=)?| value=)",  # getenv("TOKEN", "…"), key="Token" value="…"
        rf"(?:{_QUOTE}[)\]])? (?:\|\||\?\?|\?:|or) ",  # env.TOKEN || "…"
        r"\(",  # setToken("…")
        rf"{_TYPE}? ?:?= ?(?:(?-i:[A-Z])[\w:]{{1,30}}|\[\]byte)\(",  # token = SecretStr("…")
        r"_\w{1,12} ?= ?",  # TOKEN_V2 = "…"
        r""" [!=]==? (?=["'][^"'\n]{1,200}["'](?:[:);]| [{&|]))""",  # in a condition, not a rule
    ]
)
_LABEL = lazy_pattern(
    rf"(?:(?P<password>{_MADE_UP}|(?-i:IDENTIFIED BY))|{_KEY})"
    rf"(?:(?P<nearby>{_TO_NEARBY_STRING})(?={_STRING_START})"
    rf"|(?:{_QUOTE}\]?|\*\*|{_TYPE}(?= ?= ?{_STRING_START}))?"
    r"(?P<sign>[ \t]{0,40}+(?:=>|[:?]=|<-|=(?!=)|:(?!:)(?:\*\*)?)[ \t]{0,40}+"
    r"|>(?=[^<\s]{1,200}</))"
    r"|(?P<space> (?:is |was )?))"
    rf"(?:{_STRING_PREFIX}(?P<quote>\"\"\"|\'\'\'(?!')|{_QUOTE}))?",
    re.IGNORECASE | re.ASCII,
)
_LABEL_AT_LINE_END = lazy_pattern(
    rf"(?:(?P<password>{_MADE_UP})|{_KEY})"
    rf"""(?:["'\]]{{0,2}}(?:: ?\w+(?= ?=))? ?(?:=>|:=|=|:) ?)?(?=.{{0,44}}\n)""",
    re.IGNORECASE | re.ASCII,
)
# From a label's end to a value on the next line: after a bracket, a backslash, a YAML block's
# mark, or as the `value` that follows a `name`.
_BELOW = lazy_pattern(
    r"""(?:(?<=[:=>\s])[(\\]?|(?P<block>[|>])[+-]?|(?P<named>["',]{0,2}))"""
    r"""[ \t]{0,40}\r?\n[ \t]{0,80}"""
    r"""(?(named)["']?(?:value|default)["']? ?[:=] ?)(?P<quote>["'])?"""
    r"""(?P<value>[^\s"'`]{1,4096}?)"""
    r"""(?(quote)(?P=quote)(?!:)|(?=[,;)]{0,3}[ \t]{0,40}(?:[\r\n]|\Z| #| //)))"""
)
# A value ends where the next setting of a query or a connection string begins.
_BARE = lazy_pattern(r"""(?:(?![&;,][\w .-]{1,40}=|\\[nrt"']|</|['"`](?!\w))\S)*+""")
_CLOSERS = ".,;:)]}>"
_FLAG = lazy_pattern(r"(?:--[\w-]*|\blogin \S+ )\Z")
# A line that holds one setting of YAML, INI or a Dockerfile. In code, such a line has a comma
# or a name in camel case, or is an indented assignment.
_ONLY_A_SETTING = (
    r"(?:[ \t]*(?:- )?(?:[a-z][\w.-]*|[A-Z][A-Z0-9_]*): +(?!\w*[a-z][A-Z])"
    r"|[\w.-]+ += +|ENV \w+ +)(?P<value>\S+)(?<![,;])(?:[ \t]+#.*)?[ \t\r]*"
)
_LONGEST_SETTING = 200
_LONGEST_LABEL = 24
_LONGEST_QUOTE = 4096

# A password may hold `@`, and even `/` unless it is a port. `name:tag@sha256:…` is an image.
_URL_PASSWORD = lazy_pattern(
    r"://[^\s/:\\]{0,200}+:([^\s/\\]{1,200}|(?![\d/])[^\s@\\]{1,64})@(?=[\w\[${<])(?!sha\d+:)"
)
_ARGUMENT = r"""([^\s"'`]{1,200})"""
_COMMANDS = {
    "curl": lazy_pattern(
        rf"""\bcurl\b.{{0,200}}? (?:-u ?|--user[ =])["']?[^\s:]{{0,100}}+:{_ARGUMENT}"""
    ),
    "mysql": lazy_pattern(rf"""\bmysql(?:dump|admin)? .{{0,200}}?(?<= )-p["']?{_ARGUMENT}"""),
}
_HEADER = lazy_pattern(
    r"""(?:\bbearer +|authorization["']?[ :=]{1,4}["']?(?:(?:basic|token|bot|apikey) +)?)"""
    r"([\w.~+/-]{8,}+=*)",
    re.IGNORECASE | re.ASCII,
)


def find(text: str) -> Iterator[Span]:
    """Plain searches say where a pattern is worth trying. Patterns alone are ten times as slow."""
    lower = text.encode("ascii", "replace").lower()  # It keeps every offset.
    if starts := _label_starts(lower):
        yield from _after_labels(text, starts)
        yield from _below_labels(text, starts)
    for sign, pattern in (("://", _URL_PASSWORD), *_COMMANDS.items()):
        place = "a URL" if pattern is _URL_PASSWORD else "a command"
        for match in pattern.finditer(text) if sign in text else ():
            if not _is_placeholder(match[1]):
                yield Span(*match.span(1), f"a password in {place}")
    for match in _HEADER.finditer(text) if b"bearer" in lower or b"authori" in lower else ():
        if _is_key(token := match[1].rstrip(".")) and not _is_code(token):
            yield Span(*match.span(1), "an authorization header")


def _label_starts(lower: bytes) -> list[int]:
    """Every offset at which a label starts, and some more."""
    starts = set()
    for stem in _LABEL_STEMS:
        at = -1
        while (at := lower.find(stem, at + 1)) >= 0:
            starts.add(at)
            for end in (at, at - 1) if stem == b"key" else ():
                if lower.endswith(_KINDS_OF_KEY, 0, end):
                    starts.update(end - len(k) for k in _KINDS_OF_KEY if lower.endswith(k, 0, end))
    return sorted(starts)


def _after_labels(text: str, starts: list[int]) -> Iterator[Span]:
    at = 0
    for label in filter(None, (_LABEL.match(text, each) for each in starts if each >= at)):
        start = at = label.end()
        end = _closing_quote(text, start, label["quote"])
        is_quoted = end is not None
        if end is None:
            bare = _BARE.match(text, start)
            end = start + len(bare[0].rstrip(_CLOSERS) if bare else "")
            # What seemed a value may end in the next label, as in `secret: token: …`.
            at = max(start, (bare.end() if bare else start) - _LONGEST_LABEL)
        if _is_secret(label, text[start:end], is_quoted):
            yield Span(start, end, "a password or key")


def _below_labels(text: str, starts: list[int]) -> Iterator[Span]:
    at = 0
    for label in filter(None, (_LABEL_AT_LINE_END.match(text, n) for n in starts if n >= at)):
        at = label.end()
        if (below := _BELOW.match(text, at)) is None:
            continue
        value, is_literal = below["value"], bool(below["quote"] or below["block"])
        if len(value) < _SHORTEST_PASSWORD or (
            not is_literal and (_is_code(value) or value[-1] == ":")
        ):
            continue
        is_set = is_literal or below["named"] is not None
        test = _is_key if not label["password"] else _is_set_password if is_set else _is_password
        if test(value):
            yield Span(*below.span("value"), "a password or key")


def _closing_quote(text: str, start: int, quote: str | None) -> int | None:
    if quote is None:
        return None
    end = text.find(quote, start, start + _LONGEST_QUOTE)
    while end > start and len(quote) == 1 and text[end - 1] == "\\":
        end = text.find(quote, end + 1, start + _LONGEST_QUOTE)
    return end if end >= 0 and "\n" not in text[start:end] else None


def _is_secret(label: re.Match[str], value: str, is_quoted: bool) -> bool:
    """The more the label looks like a setting and the less like a sentence, the less it takes."""
    is_literal = is_quoted and label["quote"] != "`"
    if len(value) < _SHORTEST_PASSWORD or (not is_literal and _is_code(value)):
        return False
    names_password = label["password"] is not None
    if label["nearby"]:
        return _is_password(value) if names_password else _is_random(value)
    if names_password and _is_only_setting(label):
        return _is_set_password(value)
    if label["sign"] or _is_argument(label, is_literal):
        if names_password and (is_literal or label["sign"] in ("=", ">")):
            return _is_set_password(value)
        return _is_password(value) if names_password else _is_key(value)
    if names_password:
        is_aside_or_link = "(" in value
        return not is_aside_or_link and _is_password(value)
    return label["space"] != " " and _is_random(value)


def _is_only_setting(label: re.Match[str]) -> bool:
    before = label.string[max(label.end() - _LONGEST_SETTING, 0) : label.end()].rpartition("\n")[2]
    after = label.string[label.end() : label.end() + _LONGEST_SETTING].partition("\n")[0]
    setting = re.fullmatch(_ONLY_A_SETTING, before + after)
    return setting is not None and setting.start("value") == len(before)


def _is_argument(label: re.Match[str], is_literal: bool) -> bool:
    """As in `--password x`, a netrc file, or SQL's `PASSWORD 'x'`."""
    before = label.string[max(label.start() - 60, 0) : label.start()]
    return (label[0].isupper() and is_literal) or _FLAG.search(before) is not None


def _is_placeholder(value: str) -> bool:
    return MASK[:-1] in value or re.fullmatch(_PLACEHOLDER, value[:_MAX_EXAMINED]) is not None


def _is_code(value: str) -> bool:
    """Whether it is a call, an index or an attribute, with names that are words."""
    code = re.fullmatch(_CODE, value[:_MAX_EXAMINED])
    if code is None or not (code["bracket"] or re.search(r"\w(?:\.|::|->)\w", code["names"])):
        return False
    return _are_words(re.sub(r"(?<=[a-z])\d\d?(?=[a-z]{4}|\b|_)", "_", code["names"]))


def _is_key(value: str) -> bool:
    """Whether it is one long token that does not read as words or as a number."""
    is_number = value.isdigit() and len(value) < 16
    return (
        len(value) >= _SHORTEST_KEY and " " not in value and not is_number and _is_gibberish(value)
    )


def _is_random(value: str) -> bool:
    return len(value) >= 16 and _is_key(value) and not re.search(r"[^\w+/=.-]", value)


def _is_password(value: str) -> bool:
    """For a place where prose may stand as well, such as after `password: `."""
    return " " not in value and (
        _is_gibberish(value) or re.fullmatch(_WORD_AND_NUMBER, value) is not None
    )


def _is_set_password(value: str) -> bool:
    """For a place where only a value stands, so that plain words count too."""
    if _is_gibberish(value):
        return True
    if _is_placeholder(value) or re.fullmatch(_PATH, value) or not value[0].isalnum():
        return False
    return not (re.match(rf"(?i){_ALGORITHM}\b", value) or re.search(_ABOUT_PASSWORDS, value))


def _is_gibberish(value: str) -> bool:
    value = value[:_MAX_EXAMINED]
    return not (_is_placeholder(value) or re.fullmatch(_PATH, value) or _are_words(value))


def _are_words(value: str) -> bool:
    changes_case_often = len(value) >= 16 and len(re.findall("[a-z][A-Z]", value)) * 5 > len(value)
    return (
        all(re.fullmatch(_PART, part) for part in re.split(_BETWEEN_WORDS, value))
        and not changes_case_often
    )
