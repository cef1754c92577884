"""The mentions by which a page says that some code exists."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from agent_journal.operations.importing import disowning, mentions
from agent_journal.operations.importing.documents.model import Block, Document, Span
from agent_journal.operations.importing.mentions import Mention

_SHELLS = ("", "sh", "bash", "zsh", "shell", "console", "shell-session", "powershell", "terminal")
_REMOVES = re.compile(r"\b(?:rm|mv) ")
_EXAMPLE = re.compile(
    r"(?:\b(?:e\.?g|ex|z\. ?b|(?:for |par )?ex[ae]mple|such as|like)\b|例如)"
    r"[\s.,:：]*(?:`[^`]+`[\s,]*(?:\w{1,3} )?)*$",
    re.IGNORECASE,
)
_EVENT = re.compile(r"^\[[xX]\]|(?<![\w/-])20\d\d-[01]\d-[0-3]\d(?![\d-])")  # ticked, or dated
_VARIABLE = re.compile(r"\benv(?:ironment)?[ -]var", re.IGNORECASE)
_YOURS = re.compile(r"\byour (?:[\w'’]+ )?$", re.IGNORECASE)
_HISTORY = re.compile(
    r"\b(?:change ?log|history|release notes|what s new|breaking changes?|migrating|upgrading"
    r"|(?:migration|upgrade) (?:guide|notes|from|to)|deprecat\w+|remov(?:ed|als?)|recent changes)\b"
    r"|\b(?:modifications|changes) made\b|\b(?:done|completed|resolved|fixed)$"
    r"|^(?:changes|migration|news|v?\d+ \d+ \d+\b.*|version \d+ \d+.*)$|\b20\d\d [01]\d [0-3]\d\b"
)


@dataclass
class Claim:
    page: str
    mention: Mention
    words: set[str]  # all that the page uses, in lower case
    lines: list[int] = field(default_factory=list)


def read(page: str, document: Document, source: str) -> list[Claim]:
    """One for each thing that is mentioned, unless the page calls it removed."""
    lines, words = source.split("\n"), set(re.findall(r"\w+", source.lower()))
    claims: dict[Mention, Claim] = {}
    removed = set()
    for mention, line, is_removed in _occurrences(document):
        if is_removed:
            removed.add(mention.name)
        elif not mention.objection:
            claim = claims.setdefault(mention, Claim(page, mention, words))
            claim.lines.append(_line_of(mention, lines, line))
    return [claim for claim in claims.values() if claim.mention.name not in removed]


def _occurrences(document: Document) -> Iterator[tuple[Mention, int, bool]]:
    for block in [*document.blocks, *document.pictures]:
        if any(map(_HISTORY.search, block.under)):
            continue
        found = list(mentions.in_block(block))
        prose = re.sub("`[^`]*`", "`", block.text) if found else ""
        tells_of_the_past = _EVENT.search(prose) or disowning.is_of_the_past(prose)
        for span in (span for span in block.codes if " " in span.value.strip()):
            found += [(span, mention) for mention in mentions.in_command(span.value)]
        for span, mention in found:
            line = block.line + block.text.count("\n", 0, span.start)
            is_told = mention.form not in ("link", "url") and bool(tells_of_the_past)
            if not _is_an_example(mention, block, span):
                yield mention, line, is_told or disowning.calls_removed(block, span)
    for listing in document.listings:
        if listing.language in _SHELLS and not any(map(_HISTORY.search, listing.under)):
            for line, command in enumerate(listing.text.split("\n"), listing.line):
                if _EVENT.search(command):  # a line of a log
                    continue
                is_removed = disowning.is_of_the_past(command) or bool(_REMOVES.search(command))
                yield from ((each, line, is_removed) for each in mentions.in_command(command))


def _is_an_example(mention: Mention, block: Block, span: Span) -> bool:
    """What is supposed or the reader's own need not exist, nor need a file name after "e.g."."""
    is_written = mention.form not in ("link", "url")
    if is_written and (
        disowning.is_supposed(block, span) or _YOURS.search(block.text, 0, span.start)
    ):
        return True
    if mention.name.isupper() and _VARIABLE.search(block.text):
        return True
    is_mere_name = "/" not in mention.name and mentions.is_file_name(mention.name)
    return (
        is_mere_name and mention.form != "link" and bool(_EXAMPLE.search(block.text, 0, span.start))
    )


def _line_of(mention: Mention, lines: list[str], guess: int) -> int:
    """Parsers know where a block starts, and a link's target may stand elsewhere."""
    start = min(max(guess, 1), len(lines)) - 1
    if mention.text not in lines[start]:
        spelled = mentions.spelling(mention)
        order = [*range(start, len(lines)), *reversed(range(start))]
        start = next((n for n in order if spelled.search(lines[n])), start)
    return start + 1
