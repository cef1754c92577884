"""What a record decides, why, and what it rejects. That is an extract: the file stays the text."""

from __future__ import annotations

import re
from itertools import takewhile

from agent_journal.adopt import status, words
from agent_journal.adopt.documents import Block, Document, Listing, below, label, opening_label
from agent_journal.adopt.register import Key, name_of
from agent_journal.model.ids import FILLER
from agent_journal.model.records import Json
from agent_journal.model.times import days_meant
from agent_journal.model.wording import clip, one_line

_LONGEST_TITLE, _LONGEST_TEXT, _LONGEST_LEAD = 250, 1200, 300
_NUMBER = re.compile(
    rf"^\[?(?:(?:{words.any_of('record')}|dec|décision)[ _#:-]*(?:\d+|tbd\b)\]?[\s.:：·)–—-]*"
    r"|(?:m?adr|kep|rfc) ?[:：–—-]\s|\d[\d-]*\]? ?[.:)–—-]\s|0\d+[\s·:：—–-]+)\s*",
    re.IGNORECASE,
)
_SECTION_NUMBER = re.compile(
    r"^\[?(?:[A-Z]{1,4}[_#-]?\d+[a-z]?|#?\d+(?:\.\d+)*[a-z]?|\d{4}-\d\d-\d\d)\]?"
    r"(?: ?[.:)·—–-]+ ?|(?<=[\]\d]) (?=[A-Z]))(?!\d)"
)
# MADR's `Chosen option: "A list", because it is simple.`
_CHOSEN = re.compile(
    words.any_of("chosen option")
    + r"""\s*(?:["“'«„] ?(?P<quoted>[^"\n]+?) ?["”'»“]|(?P<plain>.+?))"""
    rf"(?:[.,]? {words.any_of('because')}\b[:,]?|[.,]?$|(?<=[\"”'»“])\. )",
    re.IGNORECASE | re.MULTILINE,
)
_SHORT_FIELD = re.compile(r"\W{0,4}[\w ()-]{1,24}(?::\s|：)[^`\n]{0,80}(?<!\.)$", re.MULTILINE)


def fields(document: Document, key: Key) -> Json:
    title = status.unmarked(document.title)[0]
    title = _SECTION_NUMBER.sub("", title) if key.section else title
    title = _NUMBER.sub("", title) or _NUMBER.sub("", document.settings.get("title", ""))
    name = re.sub(r"(?i)^(?:adr)?[\d_-]+(?=\D)", "", name_of(key.path))
    title = one_line(title or re.sub(r"[-_]+", " ", name), _LONGEST_TITLE) or key.path
    chosen, because = _outcome(document, bool(key.section))
    rationale = because or _part(document, "rationale") or _part(document, "context")
    return {
        "question": title,
        "chosen": chosen or title,
        "rationale": "" if rationale == chosen else rationale,
        "rejected": _rejected(document, chosen),
    }


def core(document: Document) -> list[Block]:
    """What the record decides, as against what it says on the way."""
    blocks = _blocks(document, "decision") or _blocks(document, "proposal") or document.blocks
    return [block for block in blocks if not _is_side_issue(block)]


def has_known_headings(document: Document) -> bool:
    """False where it has sections, and none says which one is the decision."""
    headings = [label(block.text) for block in document.blocks if block.level]
    is_plain = len(headings) < 2 and not any(words.is_a("context", each) for each in headings)
    names = ("decision", "proposal", "summary", "details")
    return is_plain or any(document.has(words.pattern(name)) for name in names)


def is_unfilled(document: Document) -> bool:
    """Whether the place for the decision holds only what a template asks for."""
    blocks = [block for block in _blocks(document, "decision") if not block.level]
    return not blocks or words.is_a("unfilled", blocks[0].text)


def _blocks(document: Document, name: str) -> list[Block]:
    """What stands under a heading, or after a label, from a list of words."""
    field = document.field(words.pattern(name))
    # "Decided:" may give a day, and "Proposal:" a link among others.
    if field and (days_meant(field[0].text[:20]) or _is_under(field[0], "references")):
        field = []
    return document.section(words.pattern(name)) or field


def _is_under(block: Block, *names: str) -> bool:
    return any(map(words.pattern(*names).fullmatch, block.under))


def _is_side_issue(block: Block) -> bool:
    own = label(block.text) if block.level else opening_label(block)
    block = block._replace(under=(*block.under, own))
    is_aside = _is_under(block, "context", "references", "side issue")
    return is_aside or block.is_about_options


def _outcome(document: Document, is_one_of_many: bool) -> tuple[str, str]:
    """What was chosen and, if the same sentence says so, why."""
    # A proposal that opens with subheadings, as a KEP's does, starts with stories and risks.
    is_direct = not any(block.level for block in _blocks(document, "proposal")[:1])
    names = ("proposal", "summary") if is_direct else ("summary", "proposal")
    text = next(filter(None, (_part(document, n) for n in ("decision", *names, "details"))), "")
    if found := _CHOSEN.search(text):
        return found["quoted"] or found["plain"], text[found.end() :].strip()
    if text or document.section(words.pattern("decision")):
        return text, ""
    prose = [block for block in document.blocks if not (block.level or _is_metadata(block))]
    # A section of a log is all about its decision, and a page only starts with it.
    first = [*prose[:3], *takewhile(lambda block: block.depth, prose[3:])]
    return _text(prose if is_one_of_many else first), ""


def _is_metadata(block: Block) -> bool:
    """A field at the top, a table of contents, a list of links and the like."""
    if sum(span.end - span.start for span in block.links) > len(block.text) * 0.8:
        return True
    if block.under:
        return _is_under(block, "metadata", "references")
    is_field = words.is_a("field", opening_label(block).partition(" ")[0])
    return is_field or _SHORT_FIELD.match(block.text) is not None


def _part(document: Document, name: str) -> str:
    """A section up to its first subheading, or all of it if the text before that only leads on."""
    section = _blocks(document, name)
    blocks = list(takewhile(lambda block: not block.level, section))
    lead = _text(blocks)
    is_plural = bool(blocks) and blocks[0].under[-1:] == ("decisions",)
    if len(lead) < _LONGEST_LEAD and (is_plural or lead[-1:] in ":：?"):
        blocks = [block for block in section if name != "proposal" or not _is_side_issue(block)]
    blocks = [block for block in blocks if not words.is_a("unfilled", block.text)]
    text = "" if all(block.level for block in blocks) else _text(blocks)
    if text.endswith((":", "：")):
        following = [part for part in document.parts if part.line > blocks[-1].line][:1]
        listed = [part.text.strip("\n") for part in following if isinstance(part, Listing)]
        return clip("\n".join([text, *listed]), _LONGEST_TEXT)
    return text


def _text(blocks: list[Block]) -> str:
    """The blocks as one text, cut to length."""
    # A quotation is a template's instruction or a note, unless a colon announces it.
    text, is_announced = "", all(block.quoted for block in blocks)
    for block in blocks:
        is_announced = is_announced if block.quoted else block.text.endswith((":", "："))
        if block.quoted and not is_announced:
            continue
        bullet = "  " * (block.depth - 1) + "- " if block.opens_item else ""
        line = bullet + " ".join(block.text.split())
        if len(text) + len(line) > _LONGEST_TEXT:
            is_enough = len(text) > _LONGEST_TEXT // 4
            return f"{text.rstrip()} …" if is_enough else clip(text + line, _LONGEST_TEXT)
        text += line + "\n"
    return text.strip()


# The options that a record lists and does not take.

_MAX_OPTIONS, _LONGEST_OPTION = 30, 400
_OPTION_NUMBER = re.compile(
    rf"(?:(?:{words.any_of('option')} )+|(?:选项|選項|方案|选择?|選択肢|案|옵션) ?)"
    r"#?(\d+|[a-z])(?![a-z\d])\W*",
    re.IGNORECASE,
)
_MARKED = re.compile(rf"[(\[（]{words.any_of('chosen')}\b", re.IGNORECASE)
_LISTS_FAULTS = re.compile(rf"\b{words.any_of('faults')}\b[^.]*:\s*$", re.IGNORECASE)
_AGAINST = re.compile(rf"{words.any_of('against')}\b[\s:,.–—-]*(?:because\b[\s:]*)?", re.IGNORECASE)
_DOUBT = re.compile(rf"\b{words.any_of('doubt')}\b", re.IGNORECASE)
_BELOW_ALL = 9  # the level of a paragraph that serves as a heading


def _rejected(document: Document, chosen: str) -> list[str]:
    """Where the chosen option cannot be told from the others, none is called rejected."""
    offered, section = (
        _section_of_options(document, "all options"),
        _section_of_options(document, "other options"),
    )
    listed = _options(offered)
    taken = _taken(listed, chosen)
    names = [name for name in listed if taken and name not in taken]
    others = _options(section) or _in_prose(section)
    # Alternatives that are weighed before the decision often have the chosen one among them.
    outcome = document.section(words.pattern("decision"))
    is_weighed = len(others) > 1 and outcome and section[0].line < outcome[0].line
    taken = _taken(others, chosen) if is_weighed else []
    names += [name for name in others if [name] != taken and not _is_named(name, chosen)]
    blocks = [*document.blocks, *offered, *section]
    return [one_line(_with_reason(blocks, name), _LONGEST_OPTION) for name in names[:_MAX_OPTIONS]]


def _section_of_options(document: Document, name: str) -> list[Block]:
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
    """The rows of its table, the items of its list, its subheadings or its labelled paragraphs."""
    if not any(block.level for block in section) and (rows := [b for b in section if b.cells]):
        is_a_list = words.pattern("option").match(rows[0].cells[0][0])
        return [row.text for row in rows[1:]] if is_a_list else []  # else options are its columns
    outermost = min((block.level for block in section if block.level), default=-1)
    headings = [block for block in section if block.level == outermost]
    headings = [block for block in headings if _OPTION_NUMBER.match(block.text)] or headings
    opening = list(takewhile(lambda block: not block.level, section))
    lead = list(takewhile(lambda block: not block.depth, opening))
    # After some prose, a list is as likely to hold criteria or drawbacks as options.
    weighs = any(_is_no_option(b.text) or _LISTS_FAULTS.search(b.text) for b in lead)
    items = [block for block in opening if block.opens_item and block.depth == 1]
    if weighs or len(lead) > (0 if headings else 1):
        items = []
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
    """The options that the decision means: by name, by number, or by most of their words."""
    if exact := [name for name in options if _is_named(name, chosen)]:
        return exact
    opening = re.split(r"(?<=\w\w)\.\s|[\n。]|\b(?:because|since)\b", chosen)[0]
    number = _OPTION_NUMBER.search(opening)
    if number and number[1].isdecimal() and not any(map(_OPTION_NUMBER.match, options)):
        return options[int(number[1]) - 1 : int(number[1])]
    if _DOUBT.search(opening):  # it may name an option in order to turn it down
        return []
    said, shares = _telling_words(opening), {}
    for name in options:
        own = _telling_words(re.split(r" [-–—(]|: ", _OPTION_NUMBER.sub("", name))[0])
        shares[name] = len(own & said) / max(min(len(own), len(said)), 1)
    return [name for name in options if shares[name] == max(shares.values()) >= 0.6]


def _is_named(option: str, chosen: str) -> bool:
    """Whether it is marked as chosen, or the decision gives its name or its number."""
    ours, theirs = _OPTION_NUMBER.match(option), _OPTION_NUMBER.search(chosen)
    has_its_number = ours and theirs and ours[1].lower() == theirs[1].lower()
    return bool(has_its_number or label(option) == label(chosen) or _MARKED.search(option))


def _telling_words(text: str) -> set[str]:
    return set(label(text).split()) - FILLER - {"use", "using"}


def _with_reason(blocks: list[Block], option: str) -> str:
    """Adds what the option's own section holds against it."""
    starts = (n for n, b in enumerate(blocks) if b.level and label(b.text) == label(option))
    for section in (below(blocks, start) for start in starts):
        reasons = []
        if _OPTION_NUMBER.fullmatch(option) and section:  # it has only a number, so say what it is
            return f"{option}: {section[0].text}"
        for n, block in enumerate(section):
            if found := _AGAINST.match(block.text):
                items = takewhile(lambda item: item.depth > block.depth, section[n + 1 :])  # noqa: B023
                rest = block.text[found.end() :]
                reasons += [rest] if rest else [item.text for item in items]
        if reasons:
            return f"{option}: {'; '.join(text.rstrip('.') for text in reasons)}"
    return option
