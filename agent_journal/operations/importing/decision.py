"""A record's text as the fields of a decision. The file stays the full account."""

from __future__ import annotations

import re

from agent_journal.model.records import Json
from agent_journal.model.wording import clip, one_line
from agent_journal.operations.importing import options
from agent_journal.operations.importing.documents.model import Block, Document
from agent_journal.operations.importing.sources import SourceRecord, name_of

PROPOSED = "Proposed: "

_LONGEST_TITLE, _LONGEST_TEXT = 250, 1200
_NUMBER = re.compile(
    r"^\[?(?:(?:m?adr|decision(?: record)?|architecture decision record)[ _#:-]*\d+\]?[\s.:)–—-]*"
    r"|m?adr ?:|\d[\d-]*\]? ?[.:)–—-]\s|0\d+[\s-])\s*",
    re.IGNORECASE,
)
_DECISION = re.compile(r"(?:the |our |final )?decisions?(?: outcome| made| taken)?")
_PROPOSAL = re.compile(
    r"(?:proposed |chosen )?(?:solution|design|option)|proposal|outcome|resolution|conclusion"
)
_SUMMARY = re.compile(r"summary|abstract|tl dr|overview")
_RATIONALE = re.compile(r"rationale|reasoning|reasons?|justification|why")
_CONTEXT = re.compile(r"context.*|background|motivation|problem(?: statement)?|introduction")
_ASIDES = ("status", "date", "changelog", "table of contents", "contents", "authors", "metadata")
_CHOSEN = re.compile(r"chosen (?:option|solution|alternative)s?(?: is)?:?\s*", re.IGNORECASE)
_QUOTED = re.compile(r"""["“'](?P<name>.+?)["”'](?=[.,]? because\b|[.,]?$|\. )""", re.I | re.M)
_UNQUOTED = re.compile(r"(?P<name>.+?)(?=[.,]? because\b|[.,]?$)", re.I | re.M)
_BECAUSE = re.compile(r"\A[.,\s]*(?:because\b[:,]?)?", re.IGNORECASE)
_FIELD = re.compile(r"\W{0,4}[\w ()-]{1,24}:(?:\s|$)")


def fields(source: SourceRecord, proposed: bool) -> Json:
    document = source.document
    title = _NUMBER.sub("", document.title) or re.sub(
        r"[-_]+", " ", re.sub(r"(?i)^(?:adr)?[\d_-]+(?=\D)", "", name_of(source.path))
    )
    title = one_line(title, _LONGEST_TITLE) or source.path
    chosen, because = _outcome(document)
    rationale = because or _part(document, _RATIONALE) or _part(document, _CONTEXT)
    return {
        "question": PROPOSED * proposed + title,
        "chosen": chosen or title,
        "rationale": "" if rationale == chosen else rationale,
        "rejected": options.rejected(document, chosen),
    }


def _outcome(document: Document) -> tuple[str, str]:
    """What was chosen and, if the same sentence says so, why."""
    text = _part(document, _DECISION) or _part(document, _PROPOSAL) or _part(document, _SUMMARY)
    if not text:
        prose = [
            block
            for block in document.blocks
            if not block.level
            and not (block.under and block.under[0] in _ASIDES)
            and (block.under or not _FIELD.match(block.text))
        ]
        return _text(prose[:3]), ""
    if not (found := _CHOSEN.search(text)):
        return text, ""
    rest = text[found.end() :]
    option = _QUOTED.match(rest)
    if option is None or '"' in option["name"]:  # several options, each in its own quotes
        option = _UNQUOTED.match(rest) or option
    if option is None:
        return text, ""
    return option["name"], _BECAUSE.sub("", rest[option.end() :]).strip()


def _part(document: Document, name: re.Pattern[str]) -> str:
    """A section up to its first subheading, or all of it if it opens with one."""
    section = document.section(name)
    end = next((n for n, block in enumerate(section) if block.level), None)
    return _text(section[: end or None] or list(document.labelled(name.pattern))[:1])


def _text(blocks: list[Block]) -> str:
    text = ""
    for block in [block for block in blocks if not block.quoted] or blocks:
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
