"""A record's text as the fields of a decision. The file stays the full account."""

from __future__ import annotations

import re
from itertools import takewhile

from agent_journal.adopt import options, status
from agent_journal.adopt.documents.model import (
    Block,
    Document,
    Listing,
    is_usual_field,
    label,
    opening_label,
)
from agent_journal.adopt.record import SourceRecord, name_of
from agent_journal.model.records import Json
from agent_journal.model.spelled_dates import days
from agent_journal.model.wording import clip, one_line

PROPOSED = "Proposed: "

_LONGEST_TITLE, _LONGEST_TEXT = 250, 1200
_LONGEST_LEAD, _LONGEST_DATE = 300, 80
_NUMBER = re.compile(
    r"^\[?(?:(?:m?adr|kep|rfc|pep|dec|d[ée]cision(?: record)?|architecture decision record)"
    r"[ _#:-]*(?:\d+|tbd\b)\]?[\s.:：·)–—-]*"
    r"|(?:m?adr|kep|rfc) ?[:：–—-]\s|\d[\d-]*\]? ?[.:)–—-]\s|0\d+[\s·:：—–-]+)\s*",
    re.IGNORECASE,
)
_SECTION_NUMBER = re.compile(
    r"^\[?(?:[A-Z]{1,4}[_#-]?\d+[a-z]?|#?\d+(?:\.\d+)*[a-z]?|\d{4}-\d\d-\d\d)\]?"
    r"(?: ?[.:)·—–-]+ ?|(?<=[\]\d]) (?=[A-Z]))(?!\d)"
)
DECISION = re.compile(
    r"(?:the |our |final )?decisions?(?: outcome| made| taken)?|decided|what we decided|choice"
)
# What a template asks for, left where it stood.
_UNFILLED = re.compile(
    r"\w+ here ?\.{3}|在这里补充.*|tbd\.?|todo\.?|the change that we.re proposing.*"
    r"|the issue motivating this decision.*"
    r"|(?:chosen option: )?\W?[\[{](?:title of )?option 1[\]}].*",
    re.IGNORECASE | re.DOTALL,
)
_PROPOSAL = re.compile(
    r"(?:proposed |chosen )?(?:solution|design|option)|proposal|outcome|resolution|conclusion"
)
_DETAILS = re.compile(r"design details|detailed design|specification")
_SUMMARY = re.compile(r"summary|abstract|tl dr|overview")
_RATIONALE = re.compile(r"rationale|reasoning|reasons?|justification|why(?: this)?")
_CONTEXT = re.compile(r"context.*|background.*|motivation|problem(?: statement)?|introduction")
_ASIDES = ("status", "date", "changelog", "table of contents", "contents", "authors", "metadata")
_CHOSEN = re.compile(
    r"chosen (?:(?=option \w\b)|(?:option|solution|alternative)s?\b(?: is)?:?\s*)"
    r"|(?:option (?:choisie|retenue)|gewählte option|opción elegida|opção escolhida) ?:\s*",
    re.IGNORECASE,
)
_FOR = r"(?:because|parce que|weil|porque)\b"
_QUOTED = re.compile(
    rf"""["“'«„] ?(?P<name>.+?) ?["”'»“](?=[.,]? {_FOR}|[.,]?$|\. )""", re.I | re.M
)
_UNQUOTED = re.compile(rf"(?P<name>.+?)(?=[.,]? {_FOR}|[.,]?$)", re.I | re.M)
_BECAUSE = re.compile(rf"\A[.,\s]*(?:{_FOR}[:,]?)?", re.IGNORECASE)
_FIELD = re.compile(r"\W{0,4}[\w ()-]{1,24}(?::\s|：)[^`\n]{0,80}$", re.MULTILINE)
_POINTERS = re.compile(r".*(?:references|links|history|related.*)|files.*|refs?|see also")
_ON_THE_WAY = re.compile(
    rf"{_CONTEXT.pattern}|{_POINTERS.pattern}|.*(?:consequences|notes|examples?)"
    r"|status|drawbacks|risks.*|future.*|.*tests?|test plan|user stories.*"
    r"|current .*|open questions|change ?log|non goals|notes constraints.*"
)


def fields(source: SourceRecord, proposed: bool) -> Json:
    document = source.document
    title = status.unmarked(document.title)[0]
    title = _SECTION_NUMBER.sub("", title) if source.section else title
    title = _NUMBER.sub("", title) or _NUMBER.sub("", document.settings.get("title", ""))
    title = title or re.sub(
        r"[-_]+", " ", re.sub(r"(?i)^(?:adr)?[\d_-]+(?=\D)", "", name_of(source.path))
    )
    title = one_line(title, _LONGEST_TITLE) or source.path
    chosen, because = _outcome(document, bool(source.section))
    rationale = because or _part(document, _RATIONALE) or _part(document, _CONTEXT)
    option = options.referred_to(document, chosen)
    return {
        "question": PROPOSED * proposed + title,
        "chosen": clip(f"{option}\n{chosen}", _LONGEST_TEXT) if option else chosen or title,
        "rationale": "" if rationale == chosen else rationale,
        "rejected": options.rejected(document, chosen),
    }


def core(document: Document) -> list[Block]:
    """What the record decides, as against what it says on the way."""
    for name in (DECISION, _PROPOSAL):
        if blocks := document.section(name) or _field(document, name):
            return [block for block in blocks if not _is_on_the_way(block)]
    return [block for block in document.blocks if not _is_on_the_way(block)]


def has_a_decision(document: Document) -> bool:
    return any(document.section(name) or _field(document, name) for name in (DECISION, _PROPOSAL))


def has_known_headings(document: Document) -> bool:
    """False where it has sections, and none says which one is the decision."""
    headings = [label(block.text) for block in document.blocks if block.level]
    names = (DECISION, _PROPOSAL, _SUMMARY, _DETAILS)
    is_known = any(any(map(name.fullmatch, headings)) or _field(document, name) for name in names)
    return is_known or (len(headings) < 2 and not any(map(_CONTEXT.fullmatch, headings)))


def is_among_references(block: Block) -> bool:
    return any(map(_POINTERS.fullmatch, _labels(block)))


def _is_on_the_way(block: Block) -> bool:
    return options.is_about_options(block) or any(map(_ON_THE_WAY.fullmatch, _labels(block)))


def _labels(block: Block) -> list[str]:
    return [*block.under, label(block.text) if block.level else opening_label(block)]


def _outcome(document: Document, is_one_of_many: bool) -> tuple[str, str]:
    """What was chosen and, if the same sentence says so, why."""
    # A proposal that opens with subheadings, as a KEP's does, starts with stories and risks.
    is_direct = not any(block.level for block in document.section(_PROPOSAL)[:1])
    names = (_PROPOSAL, _SUMMARY, _DETAILS) if is_direct else (_SUMMARY, _PROPOSAL, _DETAILS)
    text = next(filter(None, (_part(document, name) for name in (DECISION, *names))), "")
    if not text:
        prose = _prose(document)
        # A section of a log is all about its decision, and a page only starts with it.
        prose = prose if is_one_of_many else _first_paragraphs(prose)
        return "" if document.section(DECISION) else _text(prose), ""
    if not (found := _CHOSEN.search(text)):
        return text, ""
    rest = text[found.end() :]
    option = _QUOTED.match(rest)
    if option is None or '"' in option["name"]:  # several options, each in its own quotes
        option = _UNQUOTED.match(rest) or option
    if option is None:
        return text, ""
    return option["name"], _BECAUSE.sub("", rest[option.end() :]).strip()


def _prose(document: Document) -> list[Block]:
    """Its text, less the metadata and the table of contents."""
    has_headings = any(block.level for block in document.blocks)
    top = [block for block in document.blocks if not block.under]
    lists_metadata = has_headings and any(block.depth and _is_field(block) for block in top)
    return [
        block
        for block in document.blocks
        if not block.level
        and not _is_a_signpost(block)
        and not (block.under and block.under[0] in _ASIDES)
        and (block.under or not (_is_field(block) or (block.depth and lists_metadata)))
    ]


def _first_paragraphs(blocks: list[Block]) -> list[Block]:
    """Three, and the rest of a list that they end in."""
    return [*blocks[:3], *takewhile(lambda block: block.depth, blocks[3:])]


def _part(document: Document, name: re.Pattern[str]) -> str:
    """A section up to its first subheading, or all of it if it opens with one."""
    section = document.section(name)
    end = next((n for n, block in enumerate(section) if block.level), None)
    blocks = section[: end or None] or _field(document, name)
    if end == 0 and name is _PROPOSAL:
        blocks = [block for block in blocks if not _is_on_the_way(block)]
        blocks = [] if all(block.level for block in blocks) else blocks
    if end and _only_leads_on(blocks):
        blocks = [*blocks, *(block for block in section[end:] if block.level or not block.cells)]
    blocks = [block for block in blocks if not _UNFILLED.fullmatch(block.text)]
    text = _text(blocks)
    if text.endswith((":", "：")) and blocks:
        following = [part for part in document.parts if part.line > blocks[-1].line][:1]
        listed = [part.text.strip("\n") for part in following if isinstance(part, Listing)]
        return clip("\n".join([text, *listed]), _LONGEST_TEXT)
    return text


def _only_leads_on(blocks: list[Block]) -> bool:
    """Whether what stands above the first subheading announces what is below it."""
    text = _text([block for block in blocks if not block.cells])
    is_plural = bool(blocks) and blocks[0].under[-1:] == ("decisions",)
    return len(text) < _LONGEST_LEAD and (is_plural or text.endswith((":", "：", "?")))


def _is_a_signpost(block: Block) -> bool:
    """A link and little else, as in a table of contents."""
    linked = sum(span.end - span.start for span in block.links)
    return linked > len(block.text) * 0.8 or label(block.text) in _ASIDES


def _field(document: Document, name: re.Pattern[str]) -> list[Block]:
    blocks = document.field(name)
    is_date = blocks and len(blocks[0].text) < _LONGEST_DATE and days(blocks[0].text[:20])
    return [] if is_date else blocks  # as after "Decided:"


def _is_field(block: Block) -> bool:
    is_short = _FIELD.match(block.text) is not None and not block.text.endswith(".")
    return is_usual_field(opening_label(block)) or is_short


def _text(blocks: list[Block]) -> str:
    text = ""
    for block in _without_asides(blocks) or blocks:
        bullet = "  " * (block.depth - 1) + "- " if block.opens_item else ""
        line = bullet + " ".join(block.text.split())
        if len(text) + len(line) > _LONGEST_TEXT:
            return (
                f"{text.rstrip()} …"
                if len(text) > _LONGEST_TEXT // 4
                else clip(text + line, _LONGEST_TEXT)
            )
        text += line + "\n"
    return text.strip()


def _without_asides(blocks: list[Block]) -> list[Block]:
    """A quotation is a template's instruction or a note, unless a colon announces it."""
    kept: list[Block] = []
    is_announced = False
    for block in blocks:
        if not block.quoted:
            is_announced = block.text.endswith((":", "："))
        if is_announced or not block.quoted:
            kept.append(block)
    return kept
