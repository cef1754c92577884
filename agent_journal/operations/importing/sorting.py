"""What lies among decision records without being one: templates, guides, logs, reviews, indexes."""

from __future__ import annotations

import posixpath
import re

from agent_journal.operations.importing import status
from agent_journal.operations.importing.decision import DECISION
from agent_journal.operations.importing.documents.model import Document, label
from agent_journal.operations.importing.record import Key, SourceRecord, is_index, words_of

_TEMPLATE = re.compile(
    r"(?:(?:\d+|x+|n+|y+mmdd|m?adrs?|architecture|decisions?|record|keps?|rfcs?|pep|proposal) )*"
    r"templates?"
    r"(?: (?:\d+|m?adr|bare|minimal|short|long|full|simple|decision|record|kep|rfc))*"
    r"(?: [a-z]{2})?"  # its language
    r"|(?:(?:adr|kep|rfc) )?(?:n{3,}|x{3,}|y{4})\b.*"
)
_PLACEHOLDER = re.compile(
    r"(?:(?:adr|kep|rfc)\W*)?(?:[\dxn]+\W+)?"
    r"(?:\{.*\}|<.*>|\[[^]]*title[^]]*\]|title|titre|titel|título|标题|(?:your )?short\W.*title.*)"
    r"|(?:adr|kep|rfc)\W*(?:n{3,}|x{3,})\b.*",
    re.IGNORECASE,
)
_NEVER = ("contributing", "changelog", "license", "process", "agents", "claude", "code of conduct")
_RECORDS = r"(?:m?adr|kep|rfc|proposal|(?:architect\w+ )?decision(?: record)?)s?"
_GUIDE = re.compile(
    rf"^(?:{_RECORDS} )?(?:guidelines|conventions|process|instructions|workflow|overview|intro\w*)$"
    rf"|^(?:about|writing|how to \w+|what is|what are|using)(?: an?| the| our)? {_RECORDS}$"
    r"|\b(?:guide|faq|glossary|tutorial|how ?to)$|^getting started"
)
_LOG = re.compile(
    rf"^(?:{_RECORDS} |change ?|work ?|dev ?|session |review )?(?:log|history|backlog|todo)$"
    r"|\b(?:minutes|meetings?(?: notes)?|release notes)(?: \d+)*$"
)
_REVIEW = re.compile(r"(?:adr \d+ )?(?:(?:design|architect\w*|code|security|pr) )?review\b")
_OF_A_REVIEW = re.compile("verdict|reviewer|review type")
_OWN_FOLDER = re.compile(r"(?:[a-z]{3}[-_]?)?\d[\d-]*(?:$|[-_ ][^\W\d])", re.IGNORECASE)
_TRANSLATED = re.compile(
    r"(.+)[._-](?:en|zh|cn|ja|jp|ko|de|fr|es|pt|it|nl|pl|ru|tr|uk|vi)(?:[_-][a-z]{2,4})?(\.\w+)",
    re.IGNORECASE,
)
_STATUS = re.compile("status")
_WHY = re.compile("motivation|rationale|consequences")
_MOSTLY = 0.8


def by_name(path: str, folder: str) -> str | None:
    """Why a file under `folder` is no record, if its name tells."""
    *inside, file = path.removeprefix(folder).strip("/").split("/")
    names = [_in_english(name) for name in (*inside, posixpath.splitext(file)[0])]
    if any(map(_TEMPLATE.fullmatch, names)):
        return "a template"
    if re.match(r"0+[\W_]", file) and is_index(file.lstrip("0")):
        return "an index"
    return "a guide, not a decision" if names[-1] in _NEVER else None


def by_content(source: SourceRecord, has_metadata: bool) -> str | None:
    document = source.document
    is_described = has_metadata and ("title" in document.settings or status.read(source).standing)
    if is_index(source.path) and not (is_described or _has_own_folder(source)):
        return "an index"
    if _PLACEHOLDER.fullmatch(document.title):
        return "a template: its title is a placeholder"
    if all(block.level for block in document.blocks) and not document.listings:
        return "it has no text besides headings" if document.parts else "it is empty"
    if source.key.number.strip("0") or _has(document, _STATUS) or has_metadata:
        return None
    names = (label(source.key.name), label(document.title))
    if any(map(_LOG.search, names)) and not _has(document, DECISION):
        return "a log, not a decision"
    if any(map(_GUIDE.search, names)) and not _has(document, DECISION):
        return "a guide, not a decision"
    return "an index" if _is_all_links(document) else None


def is_a_review(key: Key, document: Document) -> bool:
    """Of one change on one day. A numbered decision with such a title says how to review."""
    if _is_numbered(key) and _has(document, DECISION):
        return False
    names = (label(key.name), label(document.title))
    return any(map(_REVIEW.match, names)) and _has(document, _OF_A_REVIEW)


def original_of(path: str) -> str | None:
    """`0001-a.md` for `0001-a.ja.md`, which may be its translation."""
    found = _TRANSLATED.fullmatch(path)
    return found[1] + found[2] if found else None


def strangers(sources: list[SourceRecord]) -> list[SourceRecord]:
    """Those with no number, status or decision, where nearly all the others have a number."""
    plain = [source for source in sources if not source.section and not _is_numbered(source.key)]
    if len(plain) > len(sources) * (1 - _MOSTLY):
        return []
    return [s for s in plain if not any(_has(s.document, n) for n in (_STATUS, DECISION, _WHY))]


def _in_english(name: str) -> str:
    return " ".join(map(label, words_of(name))) if len(words_of(name)) < 3 else label(f"_{name}")


def _has_own_folder(source: SourceRecord) -> bool:
    name = posixpath.basename(source.key.folder)
    is_year = re.fullmatch(r"(?:19|20)\d\d", name) and not _has(source.document, _STATUS)
    return _OWN_FOLDER.match(name) is not None and not is_year


def _is_numbered(key: Key) -> bool:
    return bool(key.number) or key.name[:1].isdigit()


def _has(document: Document, name: re.Pattern[str]) -> bool:
    labels = [*document.settings, *(label(block.text) for block in document.blocks if block.level)]
    return any(map(name.fullmatch, labels)) or any(document.labelled(name))


def _is_all_links(document: Document) -> bool:
    spans = [span for block in document.blocks for span in block.links if "://" not in span.value]
    linked = sum(span.end - span.start for span in spans)
    return len(spans) > 1 and linked > sum(len(block.text) for block in document.blocks) / 2
