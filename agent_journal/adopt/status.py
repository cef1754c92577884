"""What a record says of its own standing, and of the records that it replaces or yields to."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from agent_journal.adopt.documents import vocabulary
from agent_journal.adopt.documents.markdown import inline
from agent_journal.adopt.documents.model import Block, Document, label
from agent_journal.adopt.options import is_about_options
from agent_journal.adopt.record import SourceRecord
from agent_journal.model.wording import one_line

Standing = Literal["accepted", "proposed", "rejected", "deprecated", "superseded", "amended"]

_SUPERSEDED = r"super[sc]ee?ded|replaced|obsoleted(?= by)"
_PARTLY = r"part(?:ial)?ly|in parts?|parts? of|mostly|largely"
_ANY_SUPERSEDED = f"{_SUPERSEDED}|{vocabulary.spellings('superseded')}"
_BY = r"by|par|durch|von|por|pel[oa]|da|dall\w*|door|przez|av"
_WORDS: dict[Standing, str] = {
    "amended": rf"(?:{_PARTLY}) (?:{_SUPERSEDED}|deprecated|rejected)|amended"
    rf"|(?:{_SUPERSEDED}|deprecated)\W+(?:{_PARTLY}|partial)",
    "superseded": _SUPERSEDED,
    "rejected": r"rejected|declined|withdrawn|abandoned|cancell?ed|not accepted|won.t (?:do|fix)"
    r"|not (?:approved|adopted)|refused|discarded|dropped",
    "deprecated": r"deprecated|obsoleted?|retired|reverted|archived|outdated|reversed"
    r"|revoked|removed|inactive|invalidated|defunct",
    "proposed": r"proposed|proposal|draft|pending|(?:in|under) (?:review|discussion)|on hold"
    r"|wip|rfc|deferred|postponed|provisional|(?:work )?in progress|open|proposing"
    r"|review|research"
    r"|to be (?:reviewed|decided)|(?:ready for|needs|awaiting) (?:review|approval)",
    "accepted": rf"(?:(?:{_PARTLY}) )?(?:accepted|approved|implemented|adopted)"
    r"|decided|agreed|active|done|final|merged|implementable|completed?|shipped|confirmed"
    r"|in (?:effect|force)|current|settled|locked|resolved|valid|mandatory",
}
_HEADING = re.compile(r"(?:adr |decision |current )?status")
_FIELD = re.compile(rf"{_HEADING.pattern}|state")
_THIS_IS = r"this (?:\w+ ){1,2}(?:is|was|has been)(?: now)?"
_LEAD = re.compile(rf"(?:[\W\d_年月日]|已经?|被)*(?:(?:status:|{_THIS_IS}) )?")
# Chinese, Japanese and Korean name the successor first.
_SUCCESSOR_FIRST = re.compile(
    r"[被由][^,，。;；]*superseded|\d.*(?:に|で|により|によって|로|의해) superseded"
)
_MARK = re.compile(r"\s*(?:[(\[（]|[—–] |\s-+ |\| )(?:status: ?)?([^()\[\]（）—–|]+)[)\]）]?", re.I)
_NOTICE_HEADINGS = {"withdrawal": "Withdrawn", "deprecation": "Deprecated", "rejection": "Rejected"}
_RETIRED = ("rejected", "deprecated", "superseded")
_CLAUSE_END = re.compile(
    r";|(?<!\d)\.(?:\s|$)|\n(?=[A-Z][a-z])|\b(?:which|because|but|see|amend\w*|super[sc]ee?d\w*)\b"
)
# What a template offers, as in "proposed | accepted | rejected".
_CHOICES = re.compile(rf"(?:(?:[|/]|\bor)[\W已]*(?:{'|'.join(_WORDS.values())})\b\W*?){{2}}")
_BOX = re.compile(r"\[[ xX]\]")
_DATED = re.compile(r"\d{4}[-/]\d\d[-/]\d\d")
_ARROW = re.compile(r"(?:→|-+>|=>) *")
_NOTHING = ("", "~", "null", "none", "n/a", "na", "-", "[]")
_THIS = r"this (?:adr|decision|record|document|proposal)"
_REPLACES = re.compile(
    rf"(?:^\W*|[;,.(，。；（] ?|本 ?(?:ADR|决策) ?|accepted\W+(?:and )?|{_THIS} )"
    rf"(?:(?:super[sc]ee?des|replaces)\b|{vocabulary.spellings('supersedes')}"
    rf"|ersetzt(?= (?!{_BY})\S*\d| \[?adr)|(?:取代|替代)了?(?=[:： ]*\S*\d)) ?:?",
    re.I | re.M,
)
_REPLACES_IN_PROSE = re.compile(rf"{_THIS} super[sc]ee?des\b|^super[sc]ee?des\b:?", re.I)
_YIELDS = re.compile(
    rf"^\W*(?:(?:note|update|warning)\W+)?(?:{_THIS_IS} )?"
    rf"(?:(?:{_ANY_SUPERSEDED})[ -](?:{_BY})\b ?:?"
    r"|super[sc]ee?ded:)",
    re.I | re.M,
)


class Status(NamedTuple):
    standing: Standing | None  # None where the record has no status, or one of its own wording
    said: str
    successors: list[Block]  # phrases that name other records
    predecessors: list[Block]


def read(source: SourceRecord) -> Status:
    document = source.document
    statement = _statement(document)
    notice = _notice(source)
    # A notice is added later, and often leaves the old status standing.
    if notice and (not statement or _standing(notice[0].text) in _RETIRED):
        statement = statement if _standing(_current(statement).text) in _RETIRED else notice
    first = _current(statement)
    standing = _standing(first.text)
    head = [b for b in document.blocks if not b.under or b.under[-1] in ("links", "metadata")]
    successors = _settings(document, "superseded by", "superceded by", "supersededby")
    successors += _settings(document, "replaced by")
    successors += _clauses(_YIELDS, [*statement, *head])
    if standing == "superseded":
        successors += _clauses(re.compile(_ANY_SUPERSEDED, re.I), [first])
        if not any(block.links or re.search(r"\d", block.text) for block in successors):
            successors += statement[:2]  # as in "Superseded. See ADR 7."
    elif standing is None and not statement and successors:
        standing, first = "superseded", Block(f"Superseded by {successors[0].text}")
    predecessors = _settings(document, "supersedes", "supercedes", "replaces")
    predecessors += _clauses(_REPLACES, [*statement, *head])
    predecessors += _clauses(_REPLACES_IN_PROSE, document.blocks)
    return Status(standing, one_line(first.text, 200), successors, predecessors)


def unmarked(title: str) -> tuple[str, str]:
    """`Poll the queue (superseded by 7)` as the title and the status."""
    for found in _MARK.finditer(title):
        words = found[1].strip()
        is_apart = not title[found.end() :].strip() or found[0].rstrip()[-1] in ")]）"
        is_status = re.fullmatch(rf"\W*\S+(?:\W+(?:{_BY}|in part|on|see|\d)\b.*)?\W*", words, re.I)
        rest = f"{title[: found.start()]} {title[found.end() :]}".strip()
        if is_apart and _standing(words) and (is_status or _standing(words) == "amended") and rest:
            return " ".join(rest.split()), words
    return title, ""


def is_a_status(heading: str) -> bool:
    """As "Rejected ideas" is, above several decisions."""
    word = re.sub(r" (?:decisions?|ideas?|proposals?|options?)$", "", label(heading))
    return " " not in word and _standing(word) is not None


def _notice(source: SourceRecord) -> list[Block]:
    """A status that is given in or around the title."""
    document = source.document
    if mark := unmarked(document.title)[1]:
        return [Block(mark)]
    for block in document.blocks[:3]:
        text = re.sub(r"(?i)^\W*(?:note|update|warning|important|caution)\W+", "", block.text)
        is_of_this = re.match(rf"(?i)\W*{_THIS} (?:is|was|has been)", text) and not block.under
        is_banner = block.quoted and re.match(r"\W*\w+(?:[.:!]|$| by\b| on \d)", text)
        if (is_of_this or (is_banner and not block.under)) and _standing(text) in _RETIRED:
            return [block.cut(len(block.text) - len(text))]
        word, _, rest = label(block.text).partition(" ")
        if block.level and word in _NOTICE_HEADINGS and rest in ("note", "notice"):
            return [Block(_NOTICE_HEADINGS[word])]
    if any(isinstance(part, Block) and part.struck for part in document.parts[:1]):
        return [Block("Deprecated: its title is crossed out")]
    if source.section:
        return [Block(source.group)] if is_a_status(source.group) else []
    folder = re.sub(r"^\d\w?[\W_]|(?<=draft)s$", "", source.group).replace("_", " ")
    is_status = is_a_status(folder) and folder.lower() not in ("rfc", "proposal")
    return [Block(f"{folder}, as its folder says")] if is_status else []


def _statement(document: Document) -> list[Block]:
    """The blocks that give the status, of which the first decides."""
    if given := _settings(document, "status"):
        return given
    fields = [block for block in document.labelled(_HEADING) if block.text]
    bold = (b for b in document.blocks if _HEADING.fullmatch(label(b.text[: b.bold])))
    fields += [block.cut(block.bold) for block in bold if block.text[block.bold :].strip(": ")]
    if top := [block for block in fields if not block.under]:
        return top[:1]
    if (below := document.field(_HEADING)) and not below[0].under:
        return below
    named = [*_settings(document, "state", "adr status"), *document.field(_FIELD)[:1]]
    if named and not named[0].under and _standing(named[0].text):
        return named[:1]
    section = [block for block in document.section(_HEADING) if len(block.under) <= 2]
    # Templates leave their instructions behind as a quotation.
    section = [b for b in section if not b.quoted or _standing(b.text)]
    section = [b for b in section if not _offers_choices(b.text)] or section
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
    plain = _in_english(text)
    lead = _LEAD.match(plain)
    phrase = plain[lead.end() if lead else 0 :]
    found = [name for name, words in _WORDS.items() if re.match(rf"({words})\b", phrase)]
    if _offers_choices(text):
        return None
    if found[:1] in ([], ["amended"]) or found[0] == "superseded":
        clause = re.split(r"[;；。]|\. ", plain)[0]
        if "superseded" in found or _SUCCESSOR_FIRST.search(clause):
            return "amended" if re.search(rf"\b(?:{_PARTLY})\b", clause) else "superseded"
    return found[0] if found else None


def _offers_choices(text: str) -> bool:
    return _CHOICES.search(_in_english(text)) is not None


def _in_english(text: str) -> str:
    spaced = re.sub(r"(?<=[a-z])[_-](?=[a-z])", " ", vocabulary.folded(text[:300]))
    return vocabulary.english_status(" ".join(spaced.replace("`", "").split()))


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
