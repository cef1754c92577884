"""What a record says of its own standing, and of the records that it replaces or yields to."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from agent_journal.adopt import words
from agent_journal.adopt.documents import Block, Document, label, opening_label
from agent_journal.adopt.documents.markdown import inline
from agent_journal.model.wording import one_line

Standing = Literal["accepted", "proposed", "rejected", "deprecated", "superseded", "amended"]
RETIRED: tuple[Standing, ...] = ("superseded", "rejected", "deprecated")
_WITH_WORDS: tuple[Standing, ...] = (*RETIRED, "proposed", "accepted")  # each is a list of words

_ANY = words.any_of(*_WITH_WORDS)
_PARTLY, _BY = words.any_of("partly"), words.any_of("by")
_SUPERSEDED = f"{words.any_of('superseded')}|{words.translations('superseded')}"
_STATUS = re.compile(r"(?:adr |decision |current )?status")
_THIS = r"this (?:adr|decision|record|document|proposal)"
_THIS_IS = r"this (?:\w+ ){1,2}(?:is|was|has been)(?: now)?"
_LEAD = re.compile(rf"^(?:[\W\d_年月日]|已经?|被)*(?:(?:status:|{_THIS_IS}) )?")
# Chinese, Japanese and Korean name the successor first.
_SUCCESSOR_FIRST = re.compile(
    r"(?:[被由][^,，。;；]*|\d.*(?:に|で|により|によって|로|의해) )superseded"
)
_MARK = re.compile(r"\s*(?:[(\[（]|[—–] |\s-+ |\| )(?:status: ?)?([^()\[\]（）—–|]+)[)\]）]?", re.I)
_NOTICES = {"withdrawal": "Withdrawn", "deprecation": "Deprecated", "rejection": "Rejected"}
_CLAUSE_END = re.compile(
    r";|(?<!\d)\.(?:\s|$)|\n(?=[A-Z][a-z])|\b(?:which|because|but|see|amend\w*|super[sc]ee?d\w*)\b"
)
_NOTHING = ("", "~", "null", "none", "n/a", "na", "-", "[]")
_REPLACES = re.compile(
    rf"(?:^\W*|[;,.(，。；（] ?|本 ?(?:ADR|决策) ?|accepted\W+(?:and )?|{_THIS} )"
    rf"(?:(?:super[sc]ee?des|replaces)\b|{words.translations('supersedes')}"
    rf"|ersetzt(?= (?!{_BY})\S*\d| \[?adr)|(?:取代|替代)了?(?=[:： ]*\S*\d)) ?:?",
    re.I | re.M,
)
_REPLACES_IN_PROSE = re.compile(rf"{_THIS} super[sc]ee?des\b|^super[sc]ee?des\b:?", re.I)
_YIELDS = re.compile(
    rf"^\W*(?:(?:note|update|warning)\W+)?(?:{_THIS_IS} )?"
    rf"(?:(?:{_SUPERSEDED})[ -]{_BY}\b ?:?|super[sc]ee?ded:)",
    re.I | re.M,
)
_LEAVES_IN_FORCE = re.compile(rf"\W*{words.any_of('leaves in force')}\b", re.IGNORECASE)
_NAMES_A_RECORD = re.compile(rf"\b(?:{words.any_of('record')}|by)\W{{0,3}}\d", re.IGNORECASE)


class Status(NamedTuple):
    standing: Standing | None  # None where the record has no status, or one of its own wording
    said: str
    successors: list[Block]  # phrases that name other records
    predecessors: list[Block]
    unclear: str  # what it says of its status that was not understood


def read(document: Document, *, heading: str = "", folder: str = "") -> Status:
    """The `heading` above a section, or the `folder` of a file, may be a status too."""
    statement, notice = _statement(document), _notice(document) or _of_group(heading, folder)
    # A notice is added later, and often leaves the old status standing.
    if notice and (not statement or _standing(notice) in RETIRED):
        is_same = _standing(_current(statement).text) in RETIRED
        statement = statement if is_same else [inline(notice)]
    first = _current(statement)
    standing = _standing(first.text)
    head = [b for b in document.blocks if not b.under or b.under[-1] in ("links", "metadata")]
    successors = _settings(document, "super[sc]eded ?by|replaced by")
    successors += _clauses(_YIELDS, [*statement, *head])
    if standing == "superseded":
        successors += _clauses(re.compile(_SUPERSEDED, re.I), [first])
        if not any(block.links or re.search(r"\d", block.text) for block in successors):
            successors += statement[:2]  # as in "Superseded. See ADR 7."
    elif standing is None and not statement and successors:
        standing, first = "superseded", Block(f"Superseded by {successors[0].text}")
    predecessors = _settings(document, "super[sc]edes|replaces")
    predecessors += _clauses(_REPLACES, [*statement, *head])
    predecessors += _clauses(_REPLACES_IN_PROSE, document.blocks)
    if standing is None and first.text:
        unclear = first.text
    else:
        unclear = "" if standing in RETIRED else next(_unclear(statement, first), "")
    return Status(standing, one_line(first.text, 200), successors, predecessors, unclear)


def unmarked(title: str) -> tuple[str, str]:
    """`Poll the queue (superseded by 7)` as the title and the status."""
    for found in _MARK.finditer(title):
        said = found[1].strip()
        is_apart = not title[found.end() :].strip() or found[0].rstrip()[-1] in ")]）"
        is_status = re.fullmatch(rf"\W*\S+(?:\W+(?:{_BY}|in part|on|see|\d)\b.*)?\W*", said, re.I)
        rest = f"{title[: found.start()]} {title[found.end() :]}".strip()
        standing = _standing(said)
        if is_apart and standing and (is_status or standing == "amended") and rest:
            return " ".join(rest.split()), said
    return title, ""


def is_a_status(heading: str) -> bool:
    """As "Rejected ideas" is, above several decisions."""
    word = re.sub(r" (?:decisions?|ideas?|proposals?|options?)$", "", label(heading))
    return " " not in word and _standing(word) is not None


def offers_choices(text: str) -> bool:
    """As a template's "proposed | accepted | rejected" does."""
    return bool(re.search(rf"(?:(?:[|/]|\bor)[\W已]*{_ANY}\b\W*?){{2}}", _in_english(text)))


def _unclear(statement: list[Block], current: Block) -> Iterator[str]:
    """Sentences beside the status that may take it back."""
    for block in statement:
        if re.match(r"\[ \]|\d{4}[-/]", block.text) and _standing(block.text):
            continue  # a line of a checklist or of a log
        for sentence in re.split(r"(?<=[a-z)])[.;] +|\n(?=[A-Z])|,? but ", block.text):
            standing = _standing(re.sub(r"^\[[xX]\]", "", sentence))
            if standing == "amended" or _is_understood(sentence):
                continue
            is_field = opening_label(Block(sentence)) and ":" in sentence and not block.links
            is_opening = current.text.startswith(sentence) or sentence.endswith(current.text)
            is_other = not (is_field or is_opening) and standing in (None, *RETIRED)
            if is_other or _NAMES_A_RECORD.search(sentence):
                yield sentence


def _is_understood(sentence: str) -> bool:
    """Whether it links two records in a known way, or says nothing."""
    is_link = any(each.search(sentence) for each in (_YIELDS, _REPLACES, _REPLACES_IN_PROSE))
    is_empty = offers_choices(sentence) or not re.search(r"[^\W\d]{3}", sentence)
    return is_link or is_empty or _LEAVES_IN_FORCE.match(sentence) is not None


def _notice(document: Document) -> str:
    """A status that is given in or around the title."""
    if mark := unmarked(document.title)[1]:
        return mark
    for block in document.blocks[:3]:
        text = re.sub(r"(?i)^\W*(?:note|update|warning|important|caution)\W+", "", block.text)
        is_of_this = re.match(rf"(?i)\W*{_THIS} (?:is|was|has been)", text)
        is_banner = block.quoted and re.match(r"\W*\w+(?:[.:!]|$| by\b| on \d)", text)
        if (is_of_this or is_banner) and not block.under and _standing(text) in RETIRED:
            return " ".join([text, *(f"[]({link.value})" for link in block.links)])
        word, _, rest = label(block.text).partition(" ")
        if block.level and word in _NOTICES and rest in ("note", "notice"):
            return _NOTICES[word]
    if any(isinstance(part, Block) and part.struck for part in document.parts[:1]):
        return "Deprecated: its title is crossed out"
    return ""


def _of_group(heading: str, folder: str) -> str:
    if heading:
        return heading if is_a_status(heading) else ""
    folder = re.sub(r"^\d\w?[\W_]|(?<=draft)s$", "", folder).replace("_", " ")
    is_status = is_a_status(folder) and not words.is_a("record", folder)
    return f"{folder}, as its folder says" if is_status else ""


def _statement(document: Document) -> list[Block]:
    """The blocks that give the status, of which the first decides."""
    if given := _settings(document, "(adr )?status"):
        return given
    fields = [block for block in document.labelled(_STATUS) if block.text]
    bold = (b for b in document.blocks if b.bold and _STATUS.fullmatch(label(b.text[: b.bold])))
    fields += [block.cut(block.bold) for block in bold if block.text[block.bold :].strip(": ")]
    if top := [block for block in [*fields, *document.field(_STATUS)] if not block.under]:
        return top[:1]
    section = [block for block in document.section(_STATUS) if len(block.under) <= 2]
    # Templates leave their instructions behind as a quotation.
    section = [b for b in section if not b.quoted or _standing(b.text)] or section
    section = [b for b in section if not offers_choices(b.text)] or section
    if section and not section[0].is_about_options:
        return section
    states = [block for block in document.field(re.compile("state"))[:1] if not block.under]
    # Further down, the word may head a definition or the fate of one option.
    lower = (b for b in fields if len(b.under) == 1 and not words.is_a("context", b.under[0]))
    others = (block for block in lower if not block.is_about_options)
    return [*_settings(document, "state"), *states, *others][:1]


def _current(statement: list[Block]) -> Block:
    """The first words, unless they are a checklist, a dated log or a chain of arrows."""
    first = statement[0] if statement else Block("")
    ticked = [block for block in statement if block.text.lower().startswith("[x]")]
    if ticked and re.match(r"\[[ xX]\]", first.text):
        return ticked[-1].cut(3)
    dated = [b for b in statement if re.match(r"\d{4}[-/]\d\d", b.text) and _standing(b.text)]
    if first in dated:
        return max(reversed(dated), key=lambda block: block.text[:10])
    steps = (first.cut(arrow.end()) for arrow in re.finditer(r"(?:→|-+>|=>) *", first.text))
    return [first, *(step for step in steps if _standing(step.text))][-1]


def _standing(text: str) -> Standing | None:
    if not text or offers_choices(text):
        return None
    plain = _in_english(text)
    phrase, clause = _LEAD.sub("", plain), re.split(r"[;；。]|\. ", plain)[0]
    partly = re.match(rf"{_PARTLY} ", phrase)
    phrase = phrase[partly.end() :] if partly else phrase
    fitting = (name for name in _WITH_WORDS if re.match(rf"{words.any_of(name)}\b", phrase))
    found = next(fitting, None)
    found = found or ("superseded" if _SUCCESSOR_FIRST.search(clause) else None)
    is_in_part = found in RETIRED and re.search(rf"\b{_PARTLY}\b", clause)
    return "amended" if is_in_part or phrase.startswith("amended") else found


def _in_english(text: str) -> str:
    spaced = re.sub(r"(?<=[a-z])[_-](?=[a-z])", " ", text[:300].lower())
    return words.english_status(" ".join(spaced.replace("`", "").split()))


def _settings(document: Document, keys: str) -> list[Block]:
    values = (value.strip() for key, value in document.settings.items() if re.fullmatch(keys, key))
    return [inline(value) for value in values if value.lower() not in _NOTHING]


def _clauses(opening: re.Pattern[str], blocks: list[Block]) -> Iterator[Block]:
    """The rest of each clause that opens so, unless it speaks of a part only."""
    for rest in (block.cut(m.end()) for block in blocks for m in opening.finditer(block.text)):
        ends = (end.start() for end in _CLAUSE_END.finditer(rest.text))
        outside = (end for end in ends if not any(s.start <= end < s.end for s in rest.links))
        clause = rest.cut(0, next(outside, None))
        is_in_part = re.search(rf"\b(?:{_PARTLY}|sections?)\b", clause.text, re.I)
        if not is_in_part and clause.text.strip(" :").lower() not in _NOTHING:
            yield clause
