"""What a record says of its own standing, and of the records that it replaces or yields to."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from agent_journal.model.wording import one_line
from agent_journal.operations.importing.documents.markdown import inline
from agent_journal.operations.importing.documents.model import Block, Document
from agent_journal.operations.importing.options import is_about_options

Standing = Literal["accepted", "proposed", "rejected", "deprecated", "superseded", "amended"]

_SUPERSEDED = r"super[sc]ee?ded|replaced(?= by)|obsoleted(?= by)"
_PARTLY = r"part(?:ial)?ly|in parts?|parts? of|mostly|largely"
_WORDS: dict[Standing, str] = {
    "amended": rf"(?:{_PARTLY}) (?:{_SUPERSEDED}|deprecated|rejected)|amended"
    rf"|(?:{_SUPERSEDED}|deprecated)\W+(?:{_PARTLY}|partial)",
    "superseded": _SUPERSEDED,
    "rejected": r"rejected|declined|withdrawn|abandoned|cancell?ed|not accepted|won.t (?:do|fix)",
    "deprecated": r"deprecated|obsoleted?|retired|reverted|archived|outdated",
    "proposed": r"proposed|proposal|draft|pending|(?:in|under) (?:review|discussion)|on hold"
    r"|wip|rfc|deferred|postponed",
    "accepted": rf"(?:(?:{_PARTLY}) )?(?:accepted|approved|implemented|adopted)"
    r"|decided|agreed|active|done|final|merged",
}
_HEADING = re.compile(r"(?:adr |decision |current )?status")
_LEAD = re.compile(r"[\W\d_]*(?:(?:status:|(?:this (?:\w+ ){1,2})(?:is|was|has been)) )?")
_CLAUSE_END = re.compile(
    r";|(?<!\d)\.(?:\s|$)|\n(?=[A-Z][a-z])|\b(?:which|because|but|see|amend\w*|super[sc]ee?d\w*)\b"
)
_BOX = re.compile(r"\[[ xX]\]")
_DATED = re.compile(r"\d{4}-\d\d-\d\d")
_ARROW = re.compile(r"(?:→|-+>|=>) *")
_NOTHING = ("", "~", "null", "none", "n/a", "-", "[]")
_THIS = r"this (?:adr|decision|record|document|proposal)"
_REPLACES = re.compile(
    rf"(?:^\W*|[;,.(] ?|accepted\W+(?:and )?|{_THIS} )(?:super[sc]ee?des|replaces)\b:?", re.I | re.M
)
_REPLACES_IN_PROSE = re.compile(rf"{_THIS} super[sc]ee?des\b|^super[sc]ee?des\b:?", re.I)
_YIELDS = re.compile(rf"^\W*(?:{_SUPERSEDED})(?:[ -]by\b:?|:)", re.I | re.M)


class Status(NamedTuple):
    standing: Standing | None  # None where the record has no status, or one of its own wording
    said: str
    successors: list[Block]  # phrases that name other records
    predecessors: list[Block]


def read(document: Document) -> Status:
    statement = _statement(document)
    first = _current(statement)
    standing = _standing(first.text)
    head = [b for b in document.blocks if not b.under or b.under[-1] in ("links", "metadata")]
    successors = _settings(document, "superseded by", "superceded by", "supersededby")
    successors += _clauses(_YIELDS, [*statement, *head])
    if standing == "superseded":
        successors += _clauses(re.compile(_SUPERSEDED, re.I), [first])
        if not any(block.links or re.search(r"\d", block.text) for block in successors):
            successors += statement[:2]  # as in "Superseded. See ADR 7."
    elif standing is None and not statement and successors:
        standing, first = "superseded", Block(f"Superseded by {successors[0].text}")
    predecessors = _settings(document, "supersedes", "supercedes", "replaces")
    predecessors += _clauses(_REPLACES, [*statement, *head])
    predecessors += _clauses(_REPLACES_IN_PROSE, document.blocks)
    return Status(standing, one_line(first.text, 200), successors, predecessors)


def _statement(document: Document) -> list[Block]:
    """The blocks that give the status, of which the first decides."""
    if given := _settings(document, "status"):
        return given
    fields = [block for block in document.labelled("status") if block.text]
    if top := [block for block in fields if not block.under]:
        return top[:1]
    section = [block for block in document.section(_HEADING) if len(block.under) <= 2]
    # Templates leave their instructions behind as a quotation.
    section = [b for b in section if not b.quoted or _standing(b.text)]
    if section and not is_about_options(section[0]):
        return section
    # Further down, the word may head a definition or the fate of one option.
    return [
        block
        for block in fields
        if len(block.under) == 1 and not is_about_options(block) and _standing(block.text)
        if not block.under[0].startswith(("context", "background", "problem"))
    ][:1]


def _current(statement: list[Block]) -> Block:
    """The first words, unless they are a checklist, a dated log or a chain of arrows."""
    if not statement:
        return Block("")
    ticked = [block for block in statement if block.text.lower().startswith("[x]")]
    if ticked and _BOX.match(statement[0].text):
        return ticked[-1].cut(3)
    dated = [block for block in statement if _DATED.match(block.text) and _standing(block.text)]
    if statement[0] in dated:
        return max(reversed(dated), key=lambda block: block.text[:10])
    steps = (statement[0].cut(arrow.end()) for arrow in _ARROW.finditer(statement[0].text))
    return [statement[0], *(step for step in steps if _standing(step.text))][-1]


def _standing(text: str) -> Standing | None:
    plain = " ".join(text[:300].lower().replace("`", "").split())
    lead = _LEAD.match(plain)
    phrase = plain[lead.end() if lead else 0 :]
    return next((name for name, words in _WORDS.items() if re.match(rf"({words})\b", phrase)), None)


def _settings(document: Document, *keys: str) -> list[Block]:
    values = (document.settings.get(key, "").strip() for key in keys)
    return [inline(value) for value in values if value.lower() not in _NOTHING]


def _clauses(opening: re.Pattern[str], blocks: list[Block]) -> list[Block]:
    return [clause for block in blocks for clause in _after(opening, block)]


def _after(opening: re.Pattern[str], block: Block) -> Iterator[Block]:
    """The rest of each clause that opens so, unless it speaks of a part only."""
    for found in opening.finditer(block.text):
        rest = block.cut(found.end())
        ends = (
            end.start()
            for end in _CLAUSE_END.finditer(rest.text)
            if not any(link.start <= end.start() < link.end for link in rest.links)
        )
        clause = rest.cut(0, next(ends, None))
        partial = re.search(rf"\b(?:{_PARTLY}|partial|sections?)\b", clause.text, re.I)
        if not partial and clause.text.strip(" :").lower() not in _NOTHING:
            yield clause
