"""Tell a secret's value from the words, code and placeholders that stand in such places too."""

from __future__ import annotations

import re

from agent_journal.model.redaction.spans import MASK

SHORTEST_PASSWORD = 6

_SHORTEST_KEY = 8
_JUDGED = 200  # characters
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
    r"(?i)(?:^|[\W_])(?:your|the|is|an?|to|of|must|not|password|required|optional|string|hashed"
    r"|hidden|none|null|true|false|undefined|default|disabled|enabled|prompt|encrypted|plaintext)"
    r"(?:[\W_]|$)"
    r"|(?-i:[a-z]Password)"
)


def is_placeholder(value: str) -> bool:
    return MASK[:-1] in value or re.fullmatch(_PLACEHOLDER, value[:_JUDGED]) is not None


def is_code(value: str) -> bool:
    """Whether it is a call, an index or an attribute, with names that are words."""
    code = re.fullmatch(_CODE, value[:_JUDGED])
    if code is None or not (code["bracket"] or re.search(r"\w(?:\.|::|->)\w", code["names"])):
        return False
    return _are_words(re.sub(r"(?<=[a-z])\d\d?(?=[a-z]{4}|\b|_)", "_", code["names"]))


def is_key(value: str) -> bool:
    """Whether it is one long token that does not read as words or as a number."""
    is_number = value.isdigit() and len(value) < 16
    return len(value) >= _SHORTEST_KEY and " " not in value and not is_number and _is_odd(value)


def is_random(value: str) -> bool:
    return len(value) >= 20 and is_key(value) and not re.search(r"[^\w+/=.-]", value)


def is_password(value: str) -> bool:
    """For a place where prose may stand as well, such as after `password: `."""
    return " " not in value and (
        _is_odd(value) or re.fullmatch(_WORD_AND_NUMBER, value) is not None
    )


def is_set_password(value: str) -> bool:
    """For a place where only a value stands, so that plain words count too."""
    if _is_odd(value):
        return True
    if is_placeholder(value) or re.fullmatch(_PATH, value) or not value[0].isalnum():
        return False
    return not (re.match(rf"(?i){_ALGORITHM}\b", value) or re.search(_ABOUT_PASSWORDS, value))


def _is_odd(value: str) -> bool:
    value = value[:_JUDGED]
    return not (is_placeholder(value) or re.fullmatch(_PATH, value) or _are_words(value))


def _are_words(value: str) -> bool:
    changes_case_often = len(value) >= 16 and len(re.findall("[a-z][A-Z]", value)) * 5 > len(value)
    return (
        all(re.fullmatch(_PART, part) for part in re.split(_BETWEEN_WORDS, value))
        and not changes_case_often
    )
