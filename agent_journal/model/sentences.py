"""The grammar of rules: from a sentence to its rule, or to advice on how to correct it.

A typo must never read as another rule, which might pass for ever. So a word that looks like a
mistyped keyword is refused where a name could stand, and quotes make it a name.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import groupby
from typing import Literal, NamedTuple, NoReturn, cast, get_args

from agent_journal.model import patterns, refs, times
from agent_journal.model.globs import Scope, names_siblings, with_contents
from agent_journal.model.wording import clip, near, one_line

_CLOSERS = {'"': '"', "'": "'", "“": "”", "‘": "’"}
_WORD = re.compile(r"\S+")

Subject = Literal[
    "import",
    "use",
    "call",
    "text",
    "match",
    "dependency",
    "runtime-dependency",
    "path",
    "layers",
    "cycle",
    "change",
]
Quantifier = Literal["no", "some", "every"]
Operator = Literal["==", "!=", "<", "<=", ">", ">="]
Constant = None | bool | int | float | str

MAX_LENGTH = 2000

_SCOPE = "[in [every] GLOB…] [except GLOB…] [ignoring tests]"
_IGNORING = "[except GLOB…] [ignoring tests] [ignoring types]"
FORMS = {
    "import": f"[no] import NAME… [but NAME…] {_SCOPE} [ignoring types] [indirectly]",
    "use": f"[no] use NAME… [but NAME…] {_SCOPE} [ignoring types]",
    "call": f"[no] call NAME… [but NAME…] [with|without ARG[=VALUE]] {_SCOPE}",
    "layers": f"layers GLOB > GLOB | GLOB > … {_IGNORING}",
    "cycle": f"no cycle in|between GLOB… {_IGNORING}",
    "change": "change REF… needs GLOB… [except GLOB…] [ignoring tests]",
    "dependency": f"[no] dependency NAME… [but NAME…] {_SCOPE}",
    "runtime-dependency": f"[no] runtime-dependency NAME… [but NAME…] {_SCOPE}",
    "path": "[no] path GLOB… [except GLOB…] [ignoring tests]",
    "text": f"[no] text TEXT {_SCOPE} [with comments]",
    "match": f"[no] match REGEX {_SCOPE} [with comments]",
    "value": "value PATH:NAME OP OTHER",
    "version": "version [lowest|highest] PATH:NAME OP VERSION",
    "date": "date YYYY-MM-DD",
    "closed": "closed TICKET",
}
KEYWORDS = ("but", "in", "every", "except", "with", "ignoring", "indirectly")
_IGNORABLE = ("tests", "types")
OPERATORS: tuple[Operator, ...] = get_args(Operator)

# What people write in place of a keyword. An empty one is simply one word too many.
SLIPS = {
    **dict.fromkeys(("from", "under", "within", "inside", "into", "inn", "ni", "at", "on"), "in"),
    **dict.fromkeys(("outside", "excluding", "exclude", "unless", "without", "not"), "except"),
    **dict.fromkeys(("exept", "excpet", "expect", "exce", "excep", "ecxept", "execpt"), "except"),
    **dict.fromkeys(("exceot", "excepts", "excet", "accept", "exccept", "exception"), "except"),
    **dict.fromkeys(("evry", "each", "all"), "every"),
    **dict.fromkeys(("indirect", "indirecly", "indirectley", "transitively"), "indirectly"),
    **dict.fromkeys(("ignorning", "ignroing", "ingoring", "ignoreing", "skipping"), "ignoring"),
    **dict.fromkeys(("btu", "butt", "besides"), "but"),
    **dict.fromkeys(("and", "or", "nor", "of", "the", "to", "by", "only", "anywhere"), ""),
    **{keyword: keyword for keyword in KEYWORDS},
}
_CONSTANTS: dict[str, Constant] = {"true": True, "false": False, "null": None, "none": None}
_CONSTANTS["nil"] = None
_NUMBER = re.compile(
    r"[-+]?(?:0[xob][0-9a-f_]+|[0-9][0-9_]*(?:\.[0-9_]*)?(?:e[-+]?[0-9]+)?|\.[0-9]+)"
)
_ENDS = ("lowest", "highest")
_SPAN = r"([0-9]{1,30}(?:\.[0-9]{1,30})?)(ns|us|ms|s|m|h|d)"
_NANOSECONDS = {"ns": 1, "us": 10**3, "ms": 10**6, "s": 10**9}
_NANOSECONDS |= {"m": 60 * 10**9, "h": 3600 * 10**9, "d": 86400 * 10**9}
_REF = re.compile(r"(?:[^:#]*\.[A-Za-z]\w*|\.[\w-]+|[^:#]*/[^:#]*|[^:#]*file)(?:::?|#)(?![/0-9]).+")
_UNPRINTABLE = re.compile("[\x00-\x08\x0e-\x1f\x7f\ud800-\udfff]")

_NEGATIONS = ("no", "not", "never", "nothing", "none", "forbid", "ban", "dont", "don't", "without")
_HEADS = {
    **dict.fromkeys(("imports", "importing", "include", "require"), "import"),
    **dict.fromkeys(("uses", "using", "usage", "reference"), "use"),
    **dict.fromkeys(("calls", "calling", "invoke"), "call"),
    **dict.fromkeys(("string", "literal", "contains", "word"), "text"),
    **dict.fromkeys(("regex", "regexp", "pattern", "matches"), "match"),
    **dict.fromkeys(("dep", "deps", "dependencies", "package", "depend"), "dependency"),
    **dict.fromkeys(("file", "files", "folder", "paths", "glob"), "path"),
    **dict.fromkeys(("layer", "layering", "layered"), "layers"),
    **dict.fromkeys(("cycles", "circular", "cyclic", "circle", "loop"), "cycle"),
    **dict.fromkeys(("changes", "changing", "edit"), "change"),
    **dict.fromkeys(("const", "constant", "setting"), "value"),
    **{form: form for form in FORMS},
}
_OPERATORS = {"=": "==", "is": "==", "===": "==", "!==": "!=", "<>": "!=", "=<": "<=", "=>": ">="}
_OPERATORS |= {"≤": "<=", "≥": ">=", "≠": "!="}


class Word(NamedTuple):
    text: str
    quoted: bool = False  # then it is never a keyword

    def is_any(self, *keywords: str) -> bool:
        return not self.quoted and self.text in keywords

    def __str__(self) -> str:
        quote = "'" if re.search(r'"(?:\s|$)', self.text) else '"'
        return f"{quote}{self.text}{quote}" if self.quoted else self.text


class UnclosedQuote(ValueError):
    def __init__(self, words: list[Word]) -> None:
        """`words` are those of the sentence, had the quote closed after its first word."""
        super().__init__("a quote is not closed")
        self.words = words


def split(sentence: str) -> list[Word]:
    """Split at spaces, and group by quotes. A backslash is itself.

    A quote counts only at the edge of a word, so `log("x")` and `don't` stay as they are.
    """
    words, at, closed = [], 0, True
    while found := _WORD.search(sentence, at):
        closer = _CLOSERS.get(found[0][0])
        end = closer and re.compile(closer + r"(?!\S)").search(sentence, found.start() + 1)
        if end:
            words.append(Word(sentence[found.start() + 1 : end.start()], quoted=True))
        else:
            words.append(Word(found[0], quoted=bool(closer)))
            closed = closed and not closer
        at = (end or found).end()
    if not closed:
        raise UnclosedQuote(words)
    return words


def joined(words: Iterable[Word]) -> str:
    return " ".join(map(str, words))


class Argument(NamedTuple):
    """What follows `with` or `without` in a rule on calls."""

    is_given: bool
    key: str
    value: Written | None


class FileRule(NamedTuple):
    """No file, some file or every file of a scope has each of the `wanted` things."""

    subject: Subject
    quantifier: Quantifier
    wanted: tuple[str, ...]  # names, globs, or the one text or pattern
    scope: Scope
    allowed: tuple[str, ...] = ()  # the names after `but`
    with_comments: bool = False
    indirectly: bool = False
    ranks: tuple[int, ...] = ()  # of `layers`: how far below the top each wanted glob stands
    needs: tuple[str, ...] = ()  # of `change`: where a file must change with a wanted ref
    argument: Argument | None = None

    @property
    def follows_imports(self) -> bool:
        """Whether it is about chains of imports, so that no file can be judged by itself."""
        return self.indirectly or self.subject in ("layers", "cycle")


class Written(NamedTuple):
    """A value in a sentence, and how it was spelled: `3.10` is a number and a text."""

    value: Constant
    text: str


class Comparison(NamedTuple):
    subject: Literal["value", "version"]
    ref: str
    operator: Operator
    other: Written | str  # a string is another ref
    end: str = ""  # "lowest" or "highest", where the sentence says which end of a range it means

    @property
    def refs(self) -> tuple[str, ...]:
        return (self.ref, self.other) if isinstance(self.other, str) else (self.ref,)


class Day(NamedTuple):
    day: str  # YYYY-MM-DD


class Closed(NamedTuple):
    ticket: str


Rule = FileRule | Comparison | Day | Closed


class NoRule(ValueError):
    """Its message names the cause."""


@lru_cache(maxsize=4096)
def parse(sentence: str) -> Rule:
    """The rule, with its pattern and version not yet checked: see `validated`. Raises NoRule."""
    if len(sentence) > MAX_LENGTH:
        raise NoRule(f"it is longer than {MAX_LENGTH:,} characters")
    if _UNPRINTABLE.search(sentence):
        raise NoRule("it holds a control character")
    try:
        return _Parser(split(sentence)).rule()
    except UnclosedQuote as error:
        raise NoRule(str(error)) from None


def validated(sentence: str, *, under_until: bool | None) -> Rule:
    """As `parse`, for a sentence that is not yet known to be right. Raises NoRule.

    `under_until` is None for a sentence that is only tried, and may have any form.
    """
    rule = parse(sentence)
    if isinstance(rule, Day | Closed) and under_until is False:
        raise NoRule("date and closed stand only under until")
    if isinstance(rule, FileRule) and rule.subject == "change" and under_until:
        raise NoRule("change is about a branch, so it cannot stand under until")
    if isinstance(rule, FileRule) and rule.subject == "match":
        try:
            matches_nothing = patterns.compiled(rule.wanted[0]).search(b"")
        except ValueError as error:
            raise NoRule(f"the pattern is refused: {clip(str(error), 120)}") from None
        if matches_nothing:
            raise NoRule("the pattern matches the empty text, and so every file")
    if isinstance(rule, Comparison) and rule.subject == "version":
        from agent_journal.model.versions import lowest

        if isinstance(rule.other, Written) and lowest(rule.other.text) is None:
            raise NoRule(f"{_shown(rule.other.text)} is no version")
    return rule


def _shown(text: str) -> str:
    return repr(clip(text, 60))


def _refuse(cause: str) -> NoReturn:
    raise NoRule(cause)


class _Parser:
    def __init__(self, words: list[Word]) -> None:
        self._ahead = words[::-1]

    def rule(self) -> Rule:
        negated = self._take("no")
        head = self._word("a form")
        if not head.is_any(*FORMS):
            _refuse(f"{_shown(head.text)} is not one of {', '.join(FORMS)}")
        rule: Rule
        if head.text == "cycle":
            rule = self._cycle() if negated else _refuse("cycle needs no in front of it")
        elif FORMS[head.text].startswith("[no]"):
            rule = self._file_rule(cast("Subject", head.text), negated)
        elif negated:
            _refuse(f"{head.text} does not take no")
        elif head.text == "layers":
            rule = self._layers()
        elif head.text == "change":
            rule = self._change()
        elif head.text == "date":
            rule = self._day()
        elif head.text == "closed":
            rule = self._closed()
        else:
            rule = self._comparison(head.text == "version")
        if self._ahead:
            _refuse(f"{_shown(self._ahead[-1].text)} does not belong there")
        return rule

    def _file_rule(self, subject: Subject, negated: bool) -> FileRule:
        rule = FileRule(subject, "no" if negated else "some", (), Scope())
        if subject == "path":
            globs = self._globs("path")
            return self._with_clauses(rule._replace(wanted=globs, scope=Scope(globs)))
        if subject in ("text", "match"):
            return self._with_clauses(rule._replace(wanted=(self._text(subject),)))
        until = ("without",) if subject == "call" else ()
        wanted = self._names(subject, until)
        allowed = self._names("but", until) if self._take("but") else ()
        if subject in ("use", "call"):
            for name in (*wanted, *allowed):
                if not re.search(r"[\w$*]", name) or re.search(r"[\s\[\]<>?#]", name):
                    _refuse(f"{_shown(name)} is no name: write it as in os.environ or .unwrap")
        return self._with_clauses(rule._replace(wanted=wanted, allowed=allowed))

    def _with_clauses(self, rule: FileRule) -> FileRule:
        """Reads the scope and the words that end a sentence, as far as its form has them."""
        form, scope = FORMS[rule.subject], rule.scope
        until = ("without",) if rule.subject == "call" else ()
        while True:
            if not (scope.inside or scope.excepted) and self._take("in"):
                if self._take("every") and rule.quantifier != "no":
                    rule = rule._replace(quantifier="every")
                scope = scope._replace(inside=self._globs("in", until))
            elif not scope.excepted and self._take("except"):
                scope = scope._replace(excepted=self._globs("except", until))
            elif "ARG" in form and (sign := next(filter(self._take, ("with", "without")), "")):
                if rule.argument:
                    _refuse("a rule takes one with or without: write a rule for each")
                rule = rule._replace(argument=self._argument(sign))
            elif "[in " in form and rule.subject != "use" and self._take("with"):
                if not self._take("comments"):
                    _refuse("with must be followed by comments")
                rule = rule._replace(with_comments=True)
            elif "indirectly" in form and rule.quantifier == "no" and self._take("indirectly"):
                rule = rule._replace(indirectly=True)
            elif self._take("ignoring"):
                ignored = {*scope.ignoring, *self._ignored(form)}
                scope = scope._replace(ignoring=tuple(sorted(ignored)))
            else:
                return rule._replace(scope=scope)

    def _argument(self, sign: str) -> Argument:
        word = self._word(f"the argument after {sign}")
        found = re.fullmatch(r"""([\w$-]+)(?:=(?:(["'])(.*)\2|([^="'].*)))?""", word.text)
        if not found or word.is_any(*KEYWORDS, "comments"):
            _refuse(f"{_shown(word.text)} is no argument: write it as in timeout or shell=True")
        value = Word(found[3], quoted=True) if found[2] else found[4] and Word(found[4])
        return Argument(sign == "with", found[1], written(value) if value else None)

    def _ignored(self, form: str) -> list[str]:
        known = [each for each in _IGNORABLE if f"ignoring {each}" in form]
        found = []
        while word := next(filter(self._take, known), None):
            found.append(word)
        return found or _refuse(f"ignoring must be followed by {' or '.join(known)}")

    def _layers(self) -> FileRule:
        globs: list[str] = []
        ranks, sign = [0], "layers"
        while sign:
            glob, *others = self._globs(sign, until=(">", "|"))
            if others or re.search(r"[<>|→]", glob):
                _refuse("one glob must stand between two of > and |, with spaces around it")
            if glob in globs:
                _refuse(f"{_shown(glob)} stands there twice")
            globs.append(glob)
            sign = next(filter(self._take, ">|"), "")
            ranks += [ranks[-1] + (sign == ">")] * bool(sign)
        return self._between_parts("layers", tuple(globs))._replace(ranks=tuple(ranks))

    def _cycle(self) -> FileRule:
        if self._take("between"):
            return self._between_parts("cycle", self._globs("between"))
        return self._with_clauses(FileRule("cycle", "no", (), Scope()))

    def _between_parts(self, subject: Subject, globs: tuple[str, ...]) -> FileRule:
        if len(globs) == 1 and not names_siblings(globs[0]):
            _refuse(f"{_shown(globs[0])} is one part; name two, or each folder in one as in src/*")
        inside = (each for glob in globs for each in with_contents(glob))
        return self._with_clauses(FileRule(subject, "no", globs, Scope(tuple(inside))))

    def _change(self) -> FileRule:
        wanted = self._globs("change", until=("needs",))
        if not self._take("needs"):
            _refuse("needs is missing")
        scope = Scope(tuple(refs.readings(ref)[0].path for ref in wanted))
        return self._with_clauses(
            FileRule("change", "no", wanted, scope, needs=self._globs("needs"))
        )

    def _text(self, subject: str) -> str:
        word = self._word(f"what {subject} looks for")
        if word.is_any("in") and self._ahead:
            _refuse(f"what {subject} looks for is missing")
        if not word.text.strip():
            _refuse(f"what {subject} looks for is empty")
        if not word.quoted and len(word.text) > 2 and word.text[0] == word.text[-1] == "`":
            _refuse("backticks are no quotes")
        return word.text

    def _names(self, after: str, until: tuple[str, ...]) -> tuple[str, ...]:
        names = self._list(after, "a name", until)
        for name in names:
            if re.search(r"[,;{}|`\"'=~()]|^[!<>]", name):
                _refuse(f"{_shown(name)} is no name: list names with spaces between them")
        return names

    def _globs(self, after: str, until: tuple[str, ...] = ()) -> tuple[str, ...]:
        globs = self._list(after, "a path or a glob", until)
        for glob in globs:
            if re.search(r"\{[^}]*,|,$|^!|`", glob):
                _refuse(f"{_shown(glob)} is no glob: list globs with spaces between them")
            if "\\" in glob:
                _refuse(f"{_shown(glob)} has a backslash: write paths with /")
            if ".." in glob.split("/") or refs.leaves(glob.lstrip("/")):
                _refuse(f"{_shown(glob)} is not a path from the repository's root")
        return globs

    def _list(self, after: str, what: str, until: tuple[str, ...] = ()) -> tuple[str, ...]:
        items: list[str] = []
        while self._ahead and not self._ahead[-1].is_any(*KEYWORDS, *until):
            word = self._ahead.pop()
            # Alone in its list, such a word can only be a name.
            has_company = items or (self._ahead and not self._ahead[-1].is_any(*KEYWORDS, *until))
            if has_company and _keyword(word, self._ahead[-1:]) is not None:
                _refuse(f"{_shown(word.text)} is no keyword; if it is a name, put it in quotes")
            if not word.text.strip():
                _refuse(f"{what} is empty")
            items.append(word.text)
        if not items:
            _refuse(f"{after} needs {what}")
        return tuple(dict.fromkeys(items))

    def _comparison(self, of_versions: bool) -> Comparison:
        end = next((each for each in _ENDS if of_versions and self._take(each)), "")
        ref = self._word("a ref").text
        if not any(reading.symbol for reading in refs.readings(ref)):
            _refuse(f"{_shown(ref)} is no ref: write it as PATH:NAME")
        sign = self._word("an operator")
        if not sign.is_any(*OPERATORS):
            _refuse(f"{_shown(sign.text)} is not one of {' '.join(OPERATORS)}")
        operator = cast("Operator", sign.text)
        word = self._word("what to compare with")
        other = word.text if not word.quoted and _REF.fullmatch(word.text) else written(word)
        if of_versions:
            return Comparison("version", ref, operator, other, end)
        is_number = isinstance(other, str) or type(other.value) in (int, float)
        if operator not in ("==", "!=") and not is_number and nanoseconds(word.text) is None:
            _refuse(f"{operator} needs a number, a duration or a ref, not {_shown(word.text)}")
        return Comparison("value", ref, operator, other)

    def _day(self) -> Day:
        text = self._word("a day").text
        try:
            if re.fullmatch(r"[0-9]{4}-[0-9]{2}-[0-9]{2}", text):
                return Day(times.day(text))
        except ValueError:
            pass
        _refuse(f"{_shown(text)} is not a day")

    def _closed(self) -> Closed:
        text = self._word("a ticket").text
        if not re.fullmatch(rf"{refs.SHORT_TICKET}|https?://\S+", text):
            _refuse(f"{_shown(text)} is no ticket: write #12, owner/repo#12, OPS-7 or its URL")
        return Closed(text)

    def _take(self, keyword: str) -> bool:
        found = bool(self._ahead) and self._ahead[-1].is_any(keyword)
        if found:
            self._ahead.pop()
        return found

    def _word(self, what: str) -> Word:
        if not self._ahead:
            _refuse(f"{what} is missing")
        return self._ahead.pop()


def nanoseconds(text: str) -> int | None:
    """The length of a duration such as `30s` or `1h30m`; None for any other text."""
    if not re.fullmatch(f"(?:{_SPAN})+", text):
        return None
    return sum(round(float(count) * _NANOSECONDS[unit]) for count, unit in re.findall(_SPAN, text))


def written(word: Word) -> Written:
    lower = word.text.lower()
    if word.quoted:
        return Written(word.text, word.text)
    if lower in _CONSTANTS:
        return Written(_CONSTANTS[lower], word.text)
    if _NUMBER.fullmatch(lower):
        for read in (lambda text: int(text, 0), float):
            try:
                return Written(read(lower), word.text)
            except ValueError:
                continue
    return Written(word.text, word.text)


def invalid_reason(sentence: str, *, under_until: bool | None) -> str | None:
    """Why the sentence is refused, if it is."""
    try:
        validated(sentence, under_until=under_until)
    except NoRule as error:
        advice = _advice(sentence[:MAX_LENGTH], under_until)
        return f"'{one_line(sentence, 120)}' is no rule: {error}; {advice}"
    return None


def _advice(sentence: str, under_until: bool | None) -> str:
    try:
        words = split(sentence)
    except UnclosedQuote as error:
        words = [word._replace(text=word.text.lstrip("\"'“‘")) for word in error.words]
    lowered = [word.text.lower() for word in words]
    heads = [_head(text, loosely=at < 2) for at, text in enumerate(lowered[:12])]
    at = next((at for at, head in enumerate(heads) if head), None)
    if at is None:
        return "a rule reads like: no import flask in src/core"
    head, negated = heads[at], any(text in _NEGATIONS for text in lowered[:at])
    mended = joined(
        [*[Word("no")] * (negated or head == "cycle"), Word(head), *_mended(head, words[at + 1 :])]
    )
    try:
        validated(mended, under_until=under_until)
    except NoRule:
        return f"the nearest form is: {FORMS[head]}"
    # Words in front of the form would be lost, and with them what was meant.
    if at > negated:
        return f"the nearest form is: {FORMS[head]}"
    return f"did you mean: {clip(mended, 300)}"


def _head(text: str, loosely: bool) -> str:
    if text in _HEADS:
        return _HEADS[text]
    close = near(text, FORMS, 1) if loosely and text not in _NEGATIONS else []
    return close[0] if close else ""


def _mended(head: str, words: list[Word]) -> list[Word]:
    if head in ("value", "version"):
        spaced = _split_at(r"[=!<>≤≥≠]+", words, _OPERATORS)
        at = 3 if spaced and spaced[0].is_any(*_ENDS) else 2  # where the other side starts
        return [*spaced[:at], *_as_one(spaced[at:], numbers=False)] if spaced[at + 1 :] else spaced
    if head == "layers":
        spaced = _split_at(r"-?>|[|→]", words, {"->": ">", "→": ">"})
        runs = groupby(spaced, key=lambda word: word.is_any("|"))
        return [w for is_bar, run in runs for w in (run if is_bar else _mended_lists([*run]))]
    if head == "change":
        words = [Word("needs") if w.is_any("need", "requires", "require") else w for w in words]
    if head in ("use", "call"):
        words = [word._replace(text=re.sub(r"\(\)?(?=`?$)", "", word.text)) for word in words]
        if at := next((at for at, word in enumerate(words) if word.is_any("without")), 0):
            return [*_mended_lists(words[:at]), words[at], *_mended_lists(words[at + 1 :])]
    if head == "cycle":
        words = [word for word in words if not word.is_any("import", "imports", "dependencies")]
    if head not in ("text", "match"):
        return _mended_lists(words)
    end = next((at for at, word in enumerate(words) if at and word.is_any(*KEYWORDS)), None)
    end = end or next((at for at, word in enumerate(words) if at and _keyword(word)), len(words))
    return [*_as_one(words[:end], numbers=True), *_mended_lists(words[end:])]


def _split_at(sign: str, words: list[Word], meant: dict[str, str]) -> list[Word]:
    """With each sign as a word of its own, in the spelling that was `meant`."""
    return [
        Word(meant.get(part, part), word.quoted)
        for word in words
        for part in ([word.text] if word.quoted else re.split(f"({sign})", word.text))
        if part
    ]


def _as_one(words: list[Word], numbers: bool) -> list[Word]:
    """Several words that were meant as one text. Arithmetic on `numbers` is no such text."""
    text = " ".join(word.text for word in words).strip("`")
    return [Word(text, quoted=True)] if numbers or not text[:1].isdigit() else words


def _mended_lists(words: list[Word]) -> list[Word]:
    mended = []
    for at, word in enumerate(words):
        keyword = _keyword(word, words[at + 1 : at + 2])
        if word.quoted:
            mended.append(word)
        elif keyword is not None:
            mended += [Word(keyword)] * bool(keyword)
        else:
            text = word.text.strip("`").replace("\\", "/")
            braces = re.fullmatch(r"([^{]*)\{([^}]*)\}(.*)", text)
            start, items, end = braces.groups() if braces else ("", text, "")
            mended += [Word(start + item + end) for item in re.split("[,;|]", items) if item]
    return mended


def _keyword(word: Word, following: Iterable[Word] = ()) -> str | None:
    """The keyword that a word may be a slip for. By itself, `ignore` is a package's name."""
    if word.is_any("ignore", "ignores") and any(each.is_any(*_IGNORABLE) for each in following):
        return "ignoring"
    return None if word.quoted else SLIPS.get(word.text.lower())
