"""What to tell someone whose sentence is no rule: the cause, and the nearest valid form."""

from __future__ import annotations

import re

from agent_journal.model.rules import sentences
from agent_journal.model.rules.sentences import FORMS, KEYWORDS, SLIPS, NoRule
from agent_journal.model.rules.words import UnclosedQuote, Word, joined, split
from agent_journal.model.wording import clip, near, one_line

_NEGATIONS = ("no", "not", "never", "nothing", "none", "forbid", "ban", "dont", "don't", "without")
_HEADS = {
    **dict.fromkeys(("imports", "importing", "use", "uses", "include", "require"), "import"),
    **dict.fromkeys(("string", "literal", "contains", "word", "call"), "text"),
    **dict.fromkeys(("regex", "regexp", "pattern", "matches"), "match"),
    **dict.fromkeys(("dep", "deps", "dependencies", "package", "depend"), "dependency"),
    **dict.fromkeys(("file", "files", "folder", "paths", "glob"), "path"),
    **dict.fromkeys(("const", "constant", "setting"), "value"),
    **{form: form for form in FORMS},
}
_OPERATORS = {"=": "==", "is": "==", "===": "==", "!==": "!=", "<>": "!=", "=<": "<=", "=>": ">="}
_OPERATORS |= {"≤": "<=", "≥": ">=", "≠": "!="}


def invalid_reason(sentence: str, *, under_until: bool) -> str | None:
    """Why the sentence is refused, if it is."""
    try:
        sentences.validated(sentence, under_until=under_until)
    except NoRule as error:
        advice = _advice(sentence[: sentences.MAX_LENGTH], under_until)
        return f"'{one_line(sentence, 120)}' is no rule: {error}; {advice}"
    return None


def _advice(sentence: str, under_until: bool) -> str:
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
    mended = joined([*[Word("no")] * negated, Word(head), *_mended(head, words[at + 1 :])])
    try:
        sentences.validated(mended, under_until=under_until)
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
        spaced = [
            Word(_OPERATORS.get(part, part), word.quoted)
            for word in words
            for part in ([word.text] if word.quoted else re.split(r"([=!<>≤≥≠]+)", word.text))
            if part
        ]
        return spaced if len(spaced) < 4 else [*spaced[:2], *_as_one(spaced[2:], numbers=False)]
    if head not in ("text", "match"):
        return _mended_lists(words)
    end = next((at for at, word in enumerate(words) if at and word.is_any(*KEYWORDS)), None)
    end = end or next((at for at, word in enumerate(words) if at and _keyword(word)), len(words))
    return [*_as_one(words[:end], numbers=True), *_mended_lists(words[end:])]


def _as_one(words: list[Word], numbers: bool) -> list[Word]:
    """Several words that were meant as one text. Arithmetic on `numbers` is no such text."""
    text = " ".join(word.text for word in words).strip("`")
    return [Word(text, quoted=True)] if numbers or not text[:1].isdigit() else words


def _mended_lists(words: list[Word]) -> list[Word]:
    mended = []
    for word in words:
        keyword = _keyword(word)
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


def _keyword(word: Word) -> str | None:
    return None if word.quoted else SLIPS.get(word.text.lower())
