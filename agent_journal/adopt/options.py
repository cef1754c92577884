"""The options that a record lists and does not take."""

from __future__ import annotations

import re
from itertools import takewhile

from agent_journal.adopt import words
from agent_journal.adopt.documents.model import Block, Document, below, label
from agent_journal.model.ids import FILLER
from agent_journal.model.wording import one_line

_MOST, _LONGEST = 30, 400
_NUMBERED = re.compile(
    rf"(?:(?:{words.any_of('option')} )+|(?:选项|選項|方案|选择?|選択肢|案|옵션) ?)"
    r"#?(\d+|[a-z])(?![a-z\d])\W*",
    re.IGNORECASE,
)
_MARKED = re.compile(rf"[(\[（]{words.any_of('chosen')}\b", re.IGNORECASE)
_LISTS_FAULTS = re.compile(rf"\b{words.any_of('faults')}\b[^.]*:\s*$", re.IGNORECASE)
_AGAINST = re.compile(rf"{words.any_of('against')}\b[\s:,.–—-]*(?:because\b[\s:]*)?", re.IGNORECASE)
_DOUBT = re.compile(rf"\b{words.any_of('doubt')}\b", re.IGNORECASE)
_BELOW_ALL = 9  # the level of a paragraph that serves as a heading


def is_about_options(block: Block) -> bool:
    return any(re.search(r"\b(?:option|alternative|rejected)s?\b", name) for name in block.under)


def rejected(document: Document, chosen: str) -> list[str]:
    """Where the chosen option cannot be told from the others, none is called rejected."""
    offered, section = _listing(document, "all options"), _listing(document, "other options")
    listed = _options(offered)
    taken = _taken(listed, chosen)
    names = [name for name in listed if taken and name not in taken]
    others = _options(section) or _in_prose(section)
    # Alternatives that are weighed before the decision often have the chosen one among them.
    outcome = document.section(words.pattern("decision"))
    is_weighed = len(others) > 1 and outcome and section[0].line < outcome[0].line
    taken = _taken(others, chosen) or _taken(others, document.title) if is_weighed else []
    names += [name for name in others if [name] != taken and not _is_named(name, chosen)]
    blocks = [*document.blocks, *offered, *section]
    return [one_line(_with_reason(blocks, name), _LONGEST) for name in names[:_MOST]]


def _listing(document: Document, name: str) -> list[Block]:
    """A section of options, in which a paragraph that is all bold counts as a heading."""
    section = document.section(words.pattern(name)) or document.field(words.pattern(name))
    return [
        block._replace(level=_BELOW_ALL, text=block.text.rstrip(": "))
        if 0 < len(block.text.rstrip(":. ")) <= block.bold
        and not (block.level or block.depth or _is_no_option(block.text))
        else block
        for block in section
    ]


def _options(section: list[Block]) -> list[str]:
    if not any(block.level for block in section) and (rows := [b for b in section if b.cells]):
        is_a_list = words.pattern("option").match(rows[0].cells[0][0])
        return [row.text for row in rows[1:]] if is_a_list else []  # else options are its columns
    outermost = min((block.level for block in section if block.level), default=-1)
    headings = [block for block in section if block.level == outermost]
    headings = [block for block in headings if _NUMBERED.match(block.text)] or headings
    opening = list(takewhile(lambda block: not block.level, section))
    lead = list(takewhile(lambda block: not block.depth, opening))
    # After some prose, a list is as likely to hold criteria or drawbacks as options.
    weighs = any(_is_no_option(b.text) or _LISTS_FAULTS.search(b.text) for b in lead)
    items = [block for block in opening if block.opens_item and block.depth == 1]
    items = items if len(lead) <= (not headings) and not weighs else []
    named = [b for b in opening if not b.depth and (b.bold or re.match(r"[^.:\n]{3,60}: ", b.text))]
    named = [b for b in named if not _is_no_option(b.text.partition(":")[0])]
    options = items or headings or (named if len(named) > 1 else [])
    names = dict.fromkeys(" ".join(block.text.split()) for block in options)
    return [name for name in names if not _is_no_option(name)]


def _is_no_option(text: str) -> bool:
    return not label(text) or words.is_a("no option", label(text))


def _in_prose(section: list[Block]) -> list[str]:
    """One alternative that a paragraph describes, with the faults that a list adds to it."""
    if not section or section[0].level or section[0].depth or section[0].quoted or section[0].cells:
        return []
    text = " ".join(section[0].text.split())
    if _is_no_option(text) or words.pattern("no alternative").match(text):
        return []
    if not text.endswith(":"):
        return [text]
    faults = "; ".join(b.text.rstrip(".;") for b in takewhile(lambda b: b.depth, section[1:]))
    return [f"{text} {faults}"] if faults and _LISTS_FAULTS.search(text) else []


def _taken(options: list[str], chosen: str) -> list[str]:
    if exact := [name for name in options if _is_named(name, chosen)]:
        return exact
    opening = re.split(r"(?<=\w\w)\.\s|[\n。]|\b(?:because|since)\b", chosen)[0]
    number = _NUMBERED.search(opening)
    if number and number[1].isdecimal() and not any(map(_NUMBERED.match, options)):
        return options[int(number[1]) - 1 : int(number[1])]
    if _DOUBT.search(opening):  # it may name an option in order to turn it down
        return []
    said, shares = _telling_words(opening), {}
    for name in options:
        own = _telling_words(re.split(r" [-–—(]|: ", _NUMBERED.sub("", name))[0])
        shares[name] = len(own & said) / max(min(len(own), len(said)), 1)
    return [name for name in options if shares[name] == max(shares.values()) >= 0.6]


def _is_named(option: str, chosen: str) -> bool:
    """Whether it is marked as chosen, or the decision gives its name or its number."""
    ours, theirs = _NUMBERED.match(option), _NUMBERED.search(chosen)
    has_its_number = ours and theirs and ours[1].lower() == theirs[1].lower()
    return bool(has_its_number or label(option) == label(chosen) or _MARKED.search(option))


def _telling_words(text: str) -> set[str]:
    return set(label(text).split()) - FILLER - {"use", "using"}


def _with_reason(blocks: list[Block], option: str) -> str:
    """Adds what the option's own section holds against it."""
    starts = (n for n, b in enumerate(blocks) if b.level and label(b.text) == label(option))
    for section in (below(blocks, start) for start in starts):
        reasons = []
        if _NUMBERED.fullmatch(option) and section:  # it has only a number, so say what it is
            return f"{option}: {section[0].text}"
        for n, block in enumerate(section):
            if found := _AGAINST.match(block.text):
                items = takewhile(lambda item: item.depth > block.depth, section[n + 1 :])  # noqa: B023
                rest = block.text[found.end() :]
                reasons += [rest] if rest else [item.text for item in items]
        if reasons:
            return f"{option}: {'; '.join(text.rstrip('.') for text in reasons)}"
    return option
