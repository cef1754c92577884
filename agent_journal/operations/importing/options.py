"""The options that a record lists and does not take."""

from __future__ import annotations

import re
from itertools import takewhile

from agent_journal.model.wording import one_line
from agent_journal.operations.importing.documents.model import Block, Document, label

_MOST, _LONGEST = 30, 400
# Under the first kind of heading, every option was turned down; under the second, all but one.
_OTHERS = re.compile(
    r"(?:(?:considered|rejected|other|discarded) )?alternatives?"
    r"(?: (?:approach(?:es)?|solutions?|options?|designs?))?(?: (?:considered|rejected))?"
    r"|(?:rejected|other|discarded) (?:options|approaches|ideas|solutions)(?: considered)?"
    r"|options rejected|rejected|instead of"
)
_ALL = re.compile(r"(?:considered |possible )?(?:options|solutions)(?: considered)?")
_NUMBERED = re.compile(r"(?:option|alternative|solution|approach) #?(\d+|[a-z])\b\W*", re.I)
_MARKED = re.compile(r"[(\[](?:chosen|selected|accepted|preferred|recommended)\b", re.I)
_NO_OPTION = re.compile(r"pros?|cons?|pros and cons|(?:dis)?advantages|none|n a|tbd|summary|")
_WEIGHING = re.compile(
    r"\b(?:faults?|drawbacks?|downsides?|(?:dis)?advantages?|problems?|issues?|flaws?|cons|pros"
    r"|benefits?|shortcomings?|limitations?|concerns?|risks?|criteria|because|but|however"
    r"|inconvénients?|nachteile|desventajas|desvantagens)\b[^.]*:\s*$|缺点|欠点",
    re.IGNORECASE,
)
_NO_ALTERNATIVE = re.compile(
    r"(?:none|no|not|n/a|tbd|todo|see|there (?:is|are|were) no|[^.]*\balternatives)\b", re.I
)
_NAMES_AN_OPTION = re.compile(r"(?:alternative|option|approach|solution|proposal|name|choice)s?")
_AGAINST = re.compile(r"(?:bad|con|rejected)\W+(?:because\s+)?", re.IGNORECASE)
# A sentence with one of these may name an option in order to turn it down.
_DOUBT = re.compile(
    r"\b(?:not?|never|too|but|avoid\w*|reject\w*|against|instead|rather|drop\w*|replac\w*"
    r"|away|stop\w*|without|cannot|unlike|over)\b|n't\b",
    re.IGNORECASE,
)
_SMALL_WORDS = {"a", "an", "and", "as", "for", "in", "of", "the", "to", "use", "using", "with"}


def is_about_options(block: Block) -> bool:
    return any(re.search(r"\b(?:option|alternative|rejected)s?\b", name) for name in block.under)


def rejected(document: Document, chosen: str) -> list[str]:
    """Where the chosen option cannot be told from the others, none is called rejected."""
    listed = _options(document.section(_ALL) or document.field(_ALL))
    taken = _taken(listed, chosen)
    names = [name for name in listed if taken and name not in taken]
    section = document.section(_OTHERS) or document.field(_OTHERS)
    others = _options(section) or _in_prose(section)
    names += [
        name
        for name in others
        if not _MARKED.search(name)
        and label(name) != label(chosen)
        and not _same_number(name, chosen)
    ]
    return [one_line(_with_reason(document, name), _LONGEST) for name in names[:_MOST]]


def _options(section: list[Block]) -> list[str]:
    if not any(block.level for block in section) and (rows := [b for b in section if b.cells]):
        is_a_list = _NAMES_AN_OPTION.fullmatch(rows[0].cells[0][0])
        return [row.text for row in rows[1:]] if is_a_list else []  # else options are its columns
    levels = [block.level for block in section if block.level]
    opening = section[: next((n for n, block in enumerate(section) if block.level), len(section))]
    items = [block for block in opening if block.opens_item and block.depth == 1]
    headings = [block for block in section if block.level and block.level == min(levels)]
    # After some prose, a list is as likely to hold criteria or drawbacks as options.
    lead = opening[: opening.index(items[0])] if items else opening
    weighs = any(block.text and _NO_OPTION.fullmatch(label(block.text)) for block in lead)
    weighs = weighs or bool(lead and _WEIGHING.search(lead[-1].text))
    leads = bool(items) and len(lead) <= (0 if headings else 1) and not weighs
    headings = [block for block in headings if _NUMBERED.match(block.text)] or headings
    names = (" ".join(block.text.split()) for block in (items if leads else headings))
    return [name for name in dict.fromkeys(names) if not _NO_OPTION.fullmatch(label(name))]


def _in_prose(section: list[Block]) -> list[str]:
    """One alternative that a paragraph describes, with the faults that a list adds to it."""
    if not section or section[0].level or section[0].depth or section[0].quoted or section[0].cells:
        return []
    text = " ".join(section[0].text.split())
    if _NO_OPTION.fullmatch(label(text)) or _NO_ALTERNATIVE.match(text):
        return []
    if not text.endswith(":"):
        return [text]
    items = takewhile(lambda block: block.depth, section[1:])
    faults = "; ".join(block.text.rstrip(".;") for block in items)
    return [f"{text} {faults}"] if faults and _WEIGHING.search(text) else []


def _taken(options: list[str], chosen: str) -> list[str]:
    exact = [name for name in options if label(name) == label(chosen) or _MARKED.search(name)]
    if exact := exact or [name for name in options if _same_number(name, chosen)]:
        return exact
    opening = re.split(r"(?<=\w\w)\.\s|\n", chosen)[0]
    number = _NUMBERED.search(opening)
    if number and number[1].isdecimal() and not any(map(_NUMBERED.match, options)):
        return options[int(number[1]) - 1 : int(number[1])]
    if _DOUBT.search(re.split(r"\b(?:because|since|as it)\b", opening)[0]):
        return []
    said = _words(opening)
    shares = {}
    for name in options:
        words = _words(re.split(r" [-–—(]|: ", _NUMBERED.sub("", name))[0])
        shares[name] = len(words & said) / max(min(len(words), len(said)), 1)
    best = max(shares.values(), default=0)
    # "Postgres rather than Redis" names two, and neither is then known to be rejected.
    return [name for name in options if shares[name] == best >= 0.6]


def _same_number(option: str, chosen: str) -> bool:
    ours, theirs = _NUMBERED.match(option), _NUMBERED.search(chosen)
    return bool(ours and theirs and ours[1].lower() == theirs[1].lower())


def _words(text: str) -> set[str]:
    return set(label(text).split()) - _SMALL_WORDS


def _with_reason(document: Document, option: str) -> str:
    """Adds what the option's own section holds against it."""
    for index, block in enumerate(document.blocks):
        if block.level and label(block.text) == label(option):
            reasons = [
                other.text[found.end() :].rstrip(".")
                for other in document.below(index)
                if (found := _AGAINST.match(other.text))
            ]
            if reasons := [reason for reason in reasons if reason]:
                return f"{option}: {'; '.join(reasons)}"
    return option
