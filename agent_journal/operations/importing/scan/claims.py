"""The mentions by which a page says that some code exists."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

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
_IN_YOURS = re.compile(
    r"\b(?:in|of) (?:your (?:own )?|the (?:target|user's|consumer's) )"
    r"(?:project|repo(?:sitory)?|app(?:lication)?)\b",
    re.IGNORECASE,
)
_HISTORY = re.compile(
    r"\b(?:change ?log|history|release notes|what s new|breaking changes?|migrating|upgrading"
    r"|(?:migration|upgrade) (?:guide|notes|from|to)|deprecat\w+|remov(?:ed|als?)|recent changes)\b"
    r"|\b(?:modifications|changes) made\b|\b(?:done|completed|resolved|fixed)$"
    r"|^(?:changes|migration|news|v?\d+ \d+ \d+\b.*|version \d+ \d+.*)$|\b20\d\d [01]\d [0-3]\d\b"
)


class _Use(NamedTuple):
    mention: Mention
    line: int
    block: Block  # of a command, its line
    span: Span | None = None  # None in a command

    @property
    def is_an_example(self) -> bool:
        return self.span is not None and _is_an_example(self.mention, self.block, self.span)

    @property
    def is_of_the_past(self) -> bool:
        text = self.block.text
        if self.span is None:
            return disowning.is_of_the_past(text) or bool(_REMOVES.search(text))
        prose = "" if self.mention.form in ("link", "url") else disowning.without_code(text)
        is_told = bool(_EVENT.search(prose)) or disowning.is_of_the_past(prose)
        return is_told or disowning.calls_removed(self.block, self.span)


@dataclass
class Claim:
    page: str
    mention: Mention
    words: set[str]  # all that the page uses, in lower case
    source: list[str]  # the page's lines
    uses: list[_Use]  # of its name, in any form

    @property
    def count(self) -> int:
        return sum(use.mention == self.mention for use in self.uses)

    @cached_property
    def lines(self) -> list[int]:
        """Empty if the page calls it removed. Few claims are in such doubt that this is asked."""
        meant = [use for use in self.uses if not use.is_an_example]
        if any(use.is_of_the_past for use in meant):
            return []
        own = (use for use in meant if use.mention == self.mention)
        return [_line_of(self.mention, self.source, use.line) for use in own]


def read(page: str, document: Document, source: str) -> list[Claim]:
    """One for each thing that is mentioned."""
    lines, words = source.split("\n"), set(re.findall(r"\w+", source.lower()))
    by_name: dict[str, list[_Use]] = {}
    for use in _uses(document):
        by_name.setdefault(use.mention.name, []).append(use)
    return [
        Claim(page, mention, words, lines, uses)
        for uses in by_name.values()
        for mention in dict.fromkeys(use.mention for use in uses)
        if not mention.objection
    ]


def _uses(document: Document) -> Iterator[_Use]:
    lists_the_past = False
    for block in [*document.blocks, *document.pictures]:
        if not block.depth:
            lists_the_past = _opens_a_list_of_the_past(block.text)
        elif lists_the_past:
            continue
        found = list(mentions.in_block(block))
        for span in (span for span in block.codes if " " in span.value.strip()):
            found += [(span, mention) for mention in mentions.in_command(span.value)]
        if found and not any(map(_HISTORY.search, block.under)):
            for span, mention in found:
                yield _Use(mention, block.line + block.text.count("\n", 0, span.start), block, span)
    for listing in document.listings:
        if listing.language in _SHELLS and not any(map(_HISTORY.search, listing.under)):
            for line, command in enumerate(listing.text.split("\n"), listing.line):
                if not _EVENT.search(command):  # as a line of a log has
                    yield from (_Use(m, line, Block(command)) for m in mentions.in_command(command))


def _opens_a_list_of_the_past(text: str) -> bool:
    """As "Removed in 2.0:" does."""
    return text.endswith((":", "：")) and disowning.is_of_the_past(disowning.without_code(text))


def _is_an_example(mention: Mention, block: Block, span: Span) -> bool:
    """What is supposed or the reader's own need not exist, nor need a file name after "e.g."."""
    is_written = mention.form not in ("link", "url")
    if is_written and (
        disowning.is_supposed(block, span) or _YOURS.search(block.text, 0, span.start)
    ):
        return True
    is_a_path = "/" in mention.name or mentions.is_file_name(mention.name)
    if is_written and is_a_path and _IN_YOURS.search(block.sentence_around(span).text):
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
