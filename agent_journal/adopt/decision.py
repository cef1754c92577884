"""An extract of a record, as the fields of a decision. The file stays the full text."""

from __future__ import annotations

import re
from itertools import takewhile

from agent_journal.adopt import options, status, words
from agent_journal.adopt.documents.model import Block, Document, Listing, label, opening_label
from agent_journal.adopt.record import SourceRecord, name_of
from agent_journal.model.records import Json
from agent_journal.model.times import days_meant
from agent_journal.model.wording import clip, one_line

PROPOSED = "Proposed: "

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


def fields(source: SourceRecord, proposed: bool) -> Json:
    document = source.document
    title = status.unmarked(document.title)[0]
    title = _SECTION_NUMBER.sub("", title) if source.section else title
    title = _NUMBER.sub("", title) or _NUMBER.sub("", document.settings.get("title", ""))
    name = re.sub(r"(?i)^(?:adr)?[\d_-]+(?=\D)", "", name_of(source.path))
    title = one_line(title or re.sub(r"[-_]+", " ", name), _LONGEST_TITLE) or source.path
    chosen, because = _outcome(document, bool(source.section))
    rationale = because or _part(document, "rationale") or _part(document, "context")
    return {
        "question": PROPOSED * proposed + title,
        "chosen": chosen or title,
        "rationale": "" if rationale == chosen else rationale,
        "rejected": options.rejected(document, chosen),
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
    return is_aside or options.is_about_options(block)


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
    """A quotation is a template's instruction or a note, unless a colon announces it."""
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
