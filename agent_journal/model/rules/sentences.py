"""From a sentence to its rule, or to the reason that it is none.

A slip must never read as another rule, which might pass for ever. So a word that looks like a
mistyped keyword is refused where a name could stand, and quotes make it a name.
"""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NoReturn, cast, get_args

from agent_journal.model import refs, tickets, times
from agent_journal.model.rules import forms, patterns
from agent_journal.model.rules.globs import Scope
from agent_journal.model.rules.words import UnclosedQuote, Word, split
from agent_journal.model.wording import clip

MAX_LENGTH = 2000

_SCOPE = "[in [every] GLOB…] [except GLOB…]"
FORMS = {
    "import": f"[no] import NAME… [but NAME…] {_SCOPE}",
    "text": f"[no] text TEXT {_SCOPE} [with comments]",
    "match": f"[no] match REGEX {_SCOPE} [with comments]",
    "dependency": f"[no] dependency NAME… [but NAME…] {_SCOPE}",
    "runtime-dependency": f"[no] runtime-dependency NAME… [but NAME…] {_SCOPE}",
    "path": "[no] path GLOB… [except GLOB…]",
    "value": "value PATH:NAME OP OTHER",
    "version": "version PATH:NAME OP VERSION",
    "date": "date YYYY-MM-DD",
    "closed": "closed TICKET",
}
KEYWORDS = ("but", "in", "every", "except", "with")
OPERATORS: tuple[forms.Operator, ...] = get_args(forms.Operator)

# What people write in place of a keyword. An empty one is simply one word too many.
SLIPS = {
    **dict.fromkeys(("from", "under", "within", "inside", "into", "inn", "ni", "at", "on"), "in"),
    **dict.fromkeys(("outside", "excluding", "exclude", "unless", "without", "not"), "except"),
    **dict.fromkeys(("exept", "excpet", "expect", "exce", "excep", "ecxept", "execpt"), "except"),
    **dict.fromkeys(("exceot", "excepts", "excet", "accept", "exccept", "exception"), "except"),
    **dict.fromkeys(("evry", "each", "all"), "every"),
    **dict.fromkeys(("btu", "butt", "besides"), "but"),
    **dict.fromkeys(("and", "or", "nor", "of", "the", "to", "by", "only", "anywhere"), ""),
    **{keyword: keyword for keyword in KEYWORDS},
}
_CONSTANTS: dict[str, forms.Constant] = {"true": True, "false": False, "null": None, "none": None}
_CONSTANTS["nil"] = None
_NUMBER = re.compile(
    r"[-+]?(?:0[xob][0-9a-f_]+|[0-9][0-9_]*(?:\.[0-9_]*)?(?:e[-+]?[0-9]+)?|\.[0-9]+)"
)
_REF = re.compile(r"(?:[^:#]*\.[A-Za-z]\w*|[^:#]*/[^:#]*|[^:#]*file)(?:::?|#)(?![/0-9]).+")
_UNPRINTABLE = re.compile("[\x00-\x08\x0e-\x1f\x7f\ud800-\udfff]")


class NoRule(ValueError):
    """Its message names the cause."""


@lru_cache(maxsize=4096)
def parse(sentence: str) -> forms.Rule:
    """The rule, with its pattern and version not yet checked: see `validated`. Raises NoRule."""
    if len(sentence) > MAX_LENGTH:
        raise NoRule(f"it is longer than {MAX_LENGTH:,} characters")
    if _UNPRINTABLE.search(sentence):
        raise NoRule("it holds a control character")
    try:
        return _Parser(split(sentence)).rule()
    except UnclosedQuote as error:
        raise NoRule(str(error)) from None


def validated(sentence: str, *, under_until: bool) -> forms.Rule:
    """As `parse`, for a sentence that is not yet known to be right. Raises NoRule."""
    rule = parse(sentence)
    if isinstance(rule, forms.Day | forms.Closed) and not under_until:
        raise NoRule("date and closed stand only under until")
    if isinstance(rule, forms.FileRule) and rule.subject == "match":
        try:
            matches_nothing = patterns.compiled(rule.wanted[0]).search(b"")
        except ValueError as error:
            raise NoRule(f"the pattern is refused: {clip(str(error), 120)}") from None
        if matches_nothing:
            raise NoRule("the pattern matches the empty text, and so every file")
    if isinstance(rule, forms.Comparison) and rule.subject == "version":
        from agent_journal.model.versions import lowest

        if isinstance(rule.other, forms.Written) and lowest(rule.other.text) is None:
            raise NoRule(f"{_shown(rule.other.text)} is no version")
    return rule


def _shown(text: str) -> str:
    return repr(clip(text, 60))


def _refuse(cause: str) -> NoReturn:
    raise NoRule(cause)


class _Parser:
    def __init__(self, words: list[Word]) -> None:
        self._ahead = words[::-1]

    def rule(self) -> forms.Rule:
        negated = self._take("no")
        head = self._word("a form")
        if not head.is_any(*FORMS):
            _refuse(f"{_shown(head.text)} is not one of {', '.join(FORMS)}")
        rule: forms.Rule
        if head.text in get_args(forms.Subject):
            rule = self._file_rule(cast("forms.Subject", head.text), negated)
        elif negated:
            _refuse(f"{head.text} does not take no")
        elif head.text == "date":
            rule = self._day()
        elif head.text == "closed":
            rule = self._closed()
        else:
            rule = self._comparison(head.text == "version")
        if self._ahead:
            _refuse(f"{_shown(self._ahead[-1].text)} does not belong there")
        return rule

    def _file_rule(self, subject: forms.Subject, negated: bool) -> forms.FileRule:
        quantifier: forms.Quantifier = "no" if negated else "some"
        if subject == "path":
            globs = self._globs("path")
            return forms.FileRule(subject, quantifier, globs, Scope(globs, self._excepted()))
        allowed: tuple[str, ...] = ()
        if subject in ("text", "match"):
            wanted: tuple[str, ...] = (self._text(subject),)
        else:
            wanted = self._names(subject)
            allowed = self._names("but") if self._take("but") else ()
        inside: tuple[str, ...] = ()
        if self._take("in"):
            quantifier = "every" if self._take("every") and not negated else quantifier
            inside = self._globs("in")
        scope = Scope(inside, self._excepted())
        with_comments = self._take("with")
        if with_comments and not self._take("comments"):
            _refuse("with must be followed by comments")
        return forms.FileRule(subject, quantifier, wanted, scope, allowed, with_comments)

    def _text(self, subject: str) -> str:
        word = self._word(f"what {subject} looks for")
        if word.is_any("in") and self._ahead:
            _refuse(f"what {subject} looks for is missing")
        if not word.text.strip():
            _refuse(f"what {subject} looks for is empty")
        if not word.quoted and len(word.text) > 2 and word.text[0] == word.text[-1] == "`":
            _refuse("backticks are no quotes")
        return word.text

    def _excepted(self) -> tuple[str, ...]:
        return self._globs("except") if self._take("except") else ()

    def _names(self, after: str) -> tuple[str, ...]:
        names = self._list(after, "a name")
        for name in names:
            if re.search(r"[,;{}|`\"'=~()]|^[!<>]", name):
                _refuse(f"{_shown(name)} is no name: list names with spaces between them")
        return names

    def _globs(self, after: str) -> tuple[str, ...]:
        globs = self._list(after, "a path or a glob")
        for glob in globs:
            if re.search(r"\{[^}]*,|,$|^!|`", glob):
                _refuse(f"{_shown(glob)} is no glob: list globs with spaces between them")
            if "\\" in glob:
                _refuse(f"{_shown(glob)} has a backslash: write paths with /")
            if ".." in glob.split("/") or refs.leaves(glob.lstrip("/")):
                _refuse(f"{_shown(glob)} is not a path from the repository's root")
        return globs

    def _list(self, after: str, what: str) -> tuple[str, ...]:
        items: list[str] = []
        while self._ahead and not self._ahead[-1].is_any(*KEYWORDS):
            word = self._ahead.pop()
            # Alone in its list, such a word can only be a name.
            has_company = items or (self._ahead and not self._ahead[-1].is_any(*KEYWORDS))
            if not word.quoted and word.text.lower() in SLIPS and has_company:
                _refuse(f"{_shown(word.text)} is no keyword; if it is a name, put it in quotes")
            if not word.text.strip():
                _refuse(f"{what} is empty")
            items.append(word.text)
        if not items:
            _refuse(f"{after} needs {what}")
        return tuple(dict.fromkeys(items))

    def _comparison(self, of_versions: bool) -> forms.Comparison:
        ref = self._word("a ref").text
        if not any(reading.symbol for reading in refs.readings(ref)):
            _refuse(f"{_shown(ref)} is no ref: write it as PATH:NAME")
        sign = self._word("an operator")
        if not sign.is_any(*OPERATORS):
            _refuse(f"{_shown(sign.text)} is not one of {' '.join(OPERATORS)}")
        operator = cast("forms.Operator", sign.text)
        word = self._word("what to compare with")
        other = word.text if not word.quoted and _REF.fullmatch(word.text) else _written(word)
        if of_versions:
            return forms.Comparison("version", ref, operator, other)
        is_number = isinstance(other, str) or type(other.value) in (int, float)
        if operator not in ("==", "!=") and not is_number:
            _refuse(f"{operator} needs a number or a ref, not {_shown(word.text)}")
        return forms.Comparison("value", ref, operator, other)

    def _day(self) -> forms.Day:
        text = self._word("a day").text
        try:
            if re.fullmatch(r"[0-9]{4}-[0-9]{2}-[0-9]{2}", text):
                return forms.Day(times.day(text))
        except ValueError:
            pass
        _refuse(f"{_shown(text)} is not a day")

    def _closed(self) -> forms.Closed:
        text = self._word("a ticket").text
        if not re.fullmatch(rf"{tickets.SHORT}|https?://\S+", text):
            _refuse(f"{_shown(text)} is no ticket: write #12, owner/repo#12, OPS-7 or its URL")
        return forms.Closed(text)

    def _take(self, keyword: str) -> bool:
        found = bool(self._ahead) and self._ahead[-1].is_any(keyword)
        if found:
            self._ahead.pop()
        return found

    def _word(self, what: str) -> Word:
        if not self._ahead:
            _refuse(f"{what} is missing")
        return self._ahead.pop()


def _written(word: Word) -> forms.Written:
    lower = word.text.lower()
    if word.quoted:
        return forms.Written(word.text, word.text)
    if lower in _CONSTANTS:
        return forms.Written(_CONSTANTS[lower], word.text)
    if _NUMBER.fullmatch(lower):
        for read in (lambda text: int(text, 0), float):
            try:
                return forms.Written(read(lower), word.text)
            except ValueError:
                continue
    return forms.Written(word.text, word.text)
