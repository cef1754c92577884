"""Whether a text says of the code that it mentions that this is gone, or is to go."""

from __future__ import annotations

import re

from agent_journal.operations.importing.documents.model import Block, Span

_ENDS = r"remov|delet|dropp?|renam|replac|deprecat|retir|eliminat|mov|merg|inlin"
_DOOMED_BEFORE = re.compile(
    rf"\b(?:(?:{_ENDS})(?:e|ing|al of)?|get rid of|phase out|refactor|fold"
    r"|instead of|in place of|no longer (?:use|need))"
    r"(?: (?:the|all|any|uses? of|both|old|existing|current"
    r"|file|folder|class|method|function|type))*"
    r"(?: `[^`]+`,?(?: and| or)?)* $",
    re.IGNORECASE,
)
_DOOMED_AFTER = re.compile(
    rf"(?:,?(?: and| or)? `[^`]+`)*(?: \w+)? (?:(?:will|would|should|can|must|is to|to) (?:\w+ )?be"
    rf"|is|are|was|were|has been|have been) (?:\w+ly |now |also )?"
    rf"(?:(?:{_ENDS})ed|split|extracted)\b",
    re.IGNORECASE,
)
_AN_END = re.compile(rf"\b(?:{_ENDS}|combin|fold|supersed|migrat)\w*|删除|移除|取代", re.IGNORECASE)
_TAKES_THE_PLACE = re.compile(r"\b(?:with|by|to|into|for)\s(?:(?:an?|the|one|new)\s)*$")
_GONE = r"removed|deleted|dropped|renamed|replaced|moved|retired|merged|superseded|extracted|split"
_OF_THE_PAST = re.compile(
    rf"\b(?:(?:was|were|been|is now|are now|got|we|since)(?: \w+)? (?:{_GONE})"
    rf"|(?:{_GONE}) (?:in|since|as of) (?:v|version |release |#)?\d"
    r"|git (?:history|log)|former(?:ly)?|previously|originally|initially|historically"
    r"|(?<!is )(?<!are )used to (?:be|live|have|carry|hold|contain|exist|run)"
    r"|no longer|no more|any ?more|deprecated|obsolete|(?:is|are) (?:now )?gone|renamed (?:to|from)"
    r"|(?:older|earlier|previous) (?:versions?|releases?)"
    r"|(?:prior to|before|until) (?:v|version )?\d|do(?:es)?(?: not|n['’]t) exist"
    r"|supprimée?s?|anciennement|entfernt|früher|eliminad[oa]s?|removid[oa]s?|удал[её]н[аоы]?)\b"
    rf"|(?:^|[(:;—–] ?|- )(?:now )?(?:{_GONE})\b"
    r"|已(?:被)?(?:删|刪|移除|废弃|廢棄)|(?:全部|一并)删除|退役|替换旧|削除(?:され|済)|廃止|삭제",
    re.IGNORECASE | re.MULTILINE,
)
_MIGHT = re.compile(r"\b(?:might|possibly|imagine|suppose|hypothetical\w*|let.s say)\b", re.I)
_EXAMPLE = re.compile(r"\b(?:for (?:example|instance)|e\.g\.|examples?:)", re.IGNORECASE)
_DISOWNED = re.compile(r"\b(?:old|legacy|no|was|replaces|not|never use|don't use) (?:\w+ )?$", re.I)


def is_doomed(block: Block, span: Span) -> bool:
    """Code that is gone because the record said so has not rotted."""
    before = block.text[max(span.start - 200, 0) : span.start].replace("\n", " ")
    after = block.text[span.end : span.end + 200].replace("\n", " ")
    return bool(_DOOMED_BEFORE.search(before) or _DOOMED_AFTER.match(after))


def is_near_an_end(block: Block, span: Span) -> bool:
    """Whether its sentence removes or replaces anything, unless this is what takes the place."""
    if _TAKES_THE_PLACE.search(block.text, max(span.start - 30, 0), span.start):
        return False
    return _AN_END.search(without_code(block.sentence_around(span).text)) is not None


def calls_removed(block: Block, span: Span) -> bool:
    sentence = " ".join(block.sentence_around(span).text.split())
    return bool(
        is_doomed(block, span)
        or _DISOWNED.search(block.text, max(span.start - 40, 0), span.start)
        or is_of_the_past(without_code(sentence))
    )


def is_illustration(block: Block, span: Span) -> bool:
    """Whether the sentence supposes or gives an example, or the block is an item to be done."""
    before = block.sentence_around(span).text.partition(span.value)[0]
    return bool(_EXAMPLE.search(before) or _MIGHT.search(before) or block.text.startswith("[ ]"))


def is_supposed(block: Block, span: Span) -> bool:
    return _MIGHT.search(block.sentence_around(span).text.partition(span.value)[0]) is not None


def is_of_the_past(text: str) -> bool:
    return _OF_THE_PAST.search(text) is not None


def without_code(text: str) -> str:
    """A name such as `deprecated` says nothing of the past. A backtick stays in its place."""
    return re.sub("`[^`]*`", "`", text)
