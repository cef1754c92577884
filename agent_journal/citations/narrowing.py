"""A word of an entry that would make a good `about` for the code that it cites."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from agent_journal.citations.parsed_files import CachedSymbol, Focus, ParsedFile
from agent_journal.model.kinds import KINDS
from agent_journal.model.records import Record

_WORD = re.compile(r"[^\W\d]\w{2,}")
_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+")
_ENDING = re.compile(r"(?<=\w{3})(?:ies|ied|ing|ed|es|e|s|y)$")
# Prose is full of the first, and code of the rest.
_STOP_WORDS = frozenset(
    _PART.findall(
        "the and are was were for not but with without that this these those they them their its "
        "has have had can may must should will would does did how why what when where which who "
        "all any each every one only than then from into out off over under use used uses using "
        "get gets set sets new via per our own also more most some such same other about never "
        "always because instead before after while keep make need written code "
        "self cls true false none null nil else return function class def var let const static "
        "public private void int str string bool type value values default case try import"
    )
)
_MAX_WORDS = 300
_MAX_TRIED = 5
_MAX_SHARE = 0.6  # of a symbol's lines: a word that covers more narrows nothing
# A plain word of the question may be mere wording. It has to be rare, in the symbol and around it.
_MAX_WORDING_SHARE = 1 / 3
_MAX_WORDING_SHARE_OF_FILE = 0.02
_FEW_LINES = 10


def for_symbol(file: ParsedFile, symbol: CachedSymbol, entry: Record) -> str | None:
    """The best word of the entry that the symbol holds."""
    return next(_candidates(file, symbol, entry), None)


def _words(entry: Record) -> list[str]:
    """Names that look like code come first, and then the words that the entry uses most."""
    found = _WORD.findall(" ".join([entry.title, *_texts(entry).values()]))[:_MAX_WORDS]
    words = [word for word in found if word.lower() not in _STOP_WORDS]
    uses = Counter(map(_stem, words))
    return sorted(dict.fromkeys(words), key=lambda w: (len(_PART.findall(w)) < 2, -uses[_stem(w)]))


def _texts(entry: Record) -> dict[str, str]:
    fields = (f for f in KINDS[entry.kind].fields if f.form == "text" and not f.choices)
    return {f.name: str(entry.data.get(f.name, "")) for f in fields if not f.repeats}


def _wording(entry: Record) -> set[str]:
    """The stems of the plain words that its question has, and the rest of the entry does not."""
    texts = _texts(entry)
    asked = _WORD.findall(texts.pop("question", ""))
    return {_stem(word) for word in asked if len(_PART.findall(word)) < 2} - _stems(texts.values())


def _candidates(file: ParsedFile, symbol: CachedSymbol, entry: Record) -> Iterator[str]:
    # An entry that names the symbol or its class speaks of all of it.
    names = set(map(_stem, symbol.name.split(".")))
    words = [word for word in _words(entry) if _stem(word) not in names]
    wording = _wording(entry)
    lines = file.source_at(symbol.spans)
    source, stems = "\n".join(lines).lower(), _stems(lines)
    # The singular finds the plural too.
    forms = (
        next((form for form in _forms(word) if form.lower() in source), None)
        for word in words
        if _stem(word) in stems
    )
    for form in [*dict.fromkeys(filter(None, forms))][:_MAX_TRIED]:
        is_wording = form.lower() in wording or _stem(form) in wording
        if is_wording and _is_common_in_file(form, file, lines):
            continue
        most = (_MAX_WORDING_SHARE if is_wording else _MAX_SHARE) * _count_nonblank(lines)
        excerpt = file.excerpt(Focus(symbol.name, form))
        if excerpt and _count_nonblank(file.source_at(excerpt.spans)) <= most:
            yield form


def _is_common_in_file(word: str, file: ParsedFile, own_lines: list[str]) -> bool:
    """Whether the rest of the file is full of it, as a web framework is of `request`."""
    everywhere, inside = (
        sum(word.lower() in line.lower() for line in lines) for lines in (file.lines(), own_lines)
    )
    return everywhere - inside > max(_FEW_LINES, _MAX_WORDING_SHARE_OF_FILE * len(file.lines()))


def _count_nonblank(lines: list[str]) -> int:
    return sum(bool(line.strip()) for line in lines)


def _forms(word: str) -> list[str]:
    word = word.lower() if word.istitle() else word
    singular = re.sub(r"(?<=\w{3}[^seiu])s$", "", word)
    return [singular, word.removesuffix("s"), re.sub(r"ie[sd]$", "y", word), _stem(word)]


def _stem(word: str) -> str:
    return _ENDING.sub("", word.lower())


def _stems(lines: Iterable[str]) -> set[str]:
    """Those of each word, and of each part of a name such as `follow_redirects`."""
    text = "\n".join(lines)
    return set(map(_stem, {*_WORD.findall(text), *_PART.findall(text)}))


def content_stems(lines: Iterable[str]) -> set[str]:
    """The stems and numbers by which a text can speak of something."""
    text = "\n".join(lines)
    stems = _stems([text]) - set(map(_stem, _STOP_WORDS))
    return {stem for stem in stems if len(stem) > 2}.union(re.findall(r"\b\d+\b", text))
