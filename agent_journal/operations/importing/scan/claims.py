"""The mentions by which a page says that some code exists."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from agent_journal.operations.importing import mentions
from agent_journal.operations.importing.documents.model import Block, Document, Span
from agent_journal.operations.importing.mentions import Mention

_SHELLS = ("", "sh", "bash", "zsh", "shell", "console", "shell-session", "powershell", "terminal")
_GONE = r"removed|deleted|dropped|renamed|replaced|moved|retired|merged|superseded|extracted|split"
_OF_THE_PAST = re.compile(
    rf"\b(?:(?:was|were|been|is now|are now|got|we|since)(?: \w+)? (?:{_GONE})"
    rf"|(?:{_GONE}) (?:in|since|as of) (?:v|version |release |#)?\d"
    r"|former(?:ly)?|previously|originally|historically|(?<!is )(?<!are )used to (?:be|live|have)"
    r"|no longer|no more|any ?more|deprecated|obsolete|(?:is|are) (?:now )?gone|renamed (?:to|from)"
    r"|(?:older|earlier|previous) (?:versions?|releases?)"
    r"|(?:prior to|before|until) (?:v|version )?\d|does(?: not|n't) exist"
    r"|supprimée?s?|anciennement|entfernt|früher|eliminad[oa]s?|removid[oa]s?|удал[её]н[аоы]?)\b"
    rf"|(?:^|[(:;—–] ?|- )(?:now )?(?:{_GONE})\b"
    r"|已(?:被)?(?:删除|刪除|移除|废弃|廢棄)|削除(?:され|済)|廃止|삭제",
    re.IGNORECASE | re.MULTILINE,
)
_DISOWNED = re.compile(r"\b(?:old|legacy|no|was|replaces|not|never use|don't use) (?:\w+ )?$", re.I)
_HISTORY = re.compile(
    r"\b(?:change ?log|history|release notes|what s new|breaking changes?|migrating|upgrading"
    r"|(?:migration|upgrade) (?:guide|notes|from|to)|deprecat\w+|removed|recent changes)\b"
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
        for span in (span for span in block.codes if " " in span.value.strip()):
            found += [(span, mention) for mention in mentions.in_command(span.value)]
        for span, mention in found:
            line = block.line + block.text.count("\n", 0, span.start)
            yield mention, line, _calls_removed(block, span)
    for listing in document.listings:
        if listing.language in _SHELLS and not any(map(_HISTORY.search, listing.under)):
            for line, command in enumerate(listing.text.split("\n"), listing.line):
                is_removed = bool(_OF_THE_PAST.search(command) or re.search(r"\b(rm|mv) ", command))
                yield from ((each, line, is_removed) for each in mentions.in_command(command))


def _calls_removed(block: Block, span: Span) -> bool:
    sentence = " ".join(mentions.sentence_around(block, span).text.split())
    return bool(
        mentions.is_doomed(block, span)
        or _DISOWNED.search(block.text, max(span.start - 40, 0), span.start)
        or _OF_THE_PAST.search(re.sub("`[^`]*`", "`", sentence))
    )


def _line_of(mention: Mention, lines: list[str], guess: int) -> int:
    """Parsers know where a block starts, and a link's target may stand elsewhere."""
    start = min(max(guess, 1), len(lines)) - 1
    if mention.text not in lines[start]:
        spelled = mentions.spelling(mention)
        order = [*range(start, len(lines)), *reversed(range(start))]
        start = next((n for n in order if spelled.search(lines[n])), start)
    return start + 1
