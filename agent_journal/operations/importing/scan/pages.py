"""Which files are a repository's own prose about the present."""

from __future__ import annotations

import re

from agent_journal.git.objects import FILE
from agent_journal.git.snapshot import Snapshot
from agent_journal.model import spelled_dates
from agent_journal.model.errors import UsageError
from agent_journal.model.near_paths import path_hint, with_folders
from agent_journal.operations.importing import documents, status
from agent_journal.operations.importing.documents.model import Document, label
from agent_journal.operations.importing.record import SourceRecord
from agent_journal.services.typed_paths import TypedPaths

_PLAIN = re.compile(
    r"(?:^|/)(?:readme(?:\.txt)?|\.(?:cursor|windsurf|cline|roo)rules|\.rules|\.goosehints)$", re.I
)
_FRONT_PAGES = r"readme|(?:agents?|claude|gemini|qwen|conventions|copilot-instructions)\."
_USUAL = re.compile(
    rf"(?:^|/)(?:(?:{_FRONT_PAGES})[^/]*$"
    r"|(?:docs?|documentation|\.github/instructions|\.clinerules|\.junie|\.kiro/steering)/"
    r"|\.(?:agents|amazonq|claude|continue|cursor|roo|windsurf)/(?:rules|skills|commands|agents))",
    re.IGNORECASE,
)
_STATUS = re.compile("status")
_OTHERS = re.compile(
    r"(?:^|/)(?:_?vendor(?:ed)?|node_modules|third[_-]?party|testdata|_*fixtures_*|\.journal)/",
    re.I,
)
# What these say of old code is as true as it was.
_OF_ONE_DAY = (
    r"plans?|planning|roadmaps?|backlogs?|milestones?|sprints?|iterations|reports?|reviews?|audits?"
    r"|analysis|analyses|assessments?|research|investigations?|spikes?|findings|post-?mortems?"
    r"|retro(?:spective)?s?|meetings?|hand-?offs?|phase[_ -]?\d+"
)
_PAST = re.compile(
    rf"(?:^|[/_. -])(?:{_OF_ONE_DAY}|change-?_?logs?|release[_ -]?notes?|what-?s[_-]?new"
    r"|migrat(?:ing|ion-guide)|upgrad(?:es?|ing)|deprecat(?:ed|ions?)|adrs?|decisions?|rfcs?"
    r"|proposals?|keps?|archived?|spec[_-]\d+|(?:19|20)\d\d[_-]?[01]\d[_-]?[0-3]\d)(?=[/_. -])"
    r"|v\d+[-_](?:to[-_])?v\d|(?:^|/)(?:\d+[-_])?(?:changes|history|news|migrations?|v?\d+(?:\.[\dx]+)+)[/.]"
    r"|(?:^|/)(?:\d+[-_])?(?:blog|_?posts|releases|announce(?:ments)?|versioned_docs|legacy|old"
    r"|sessions|journal|issues|specs|tasks/(?:done|completed))/"
    r"|[_.-](?:legacy|old)\.\w+$|(?:^|/)release[_-]v?\d|路线图|里程碑|决策|计划|报告",
    re.IGNORECASE,
)
_PAST_TITLE = re.compile(r"change ?log|release notes|what s new|(?:migration|upgrade) guide")
_STEP = re.compile(r"(?:phase|milestone|sprint) \d|implementation (?:phases|plan)|acceptance crit")
_DATE = re.compile("(?:audit |review |report )?date|created|generated|reviewed on|as of")
_OF_A_TASK = ("phase", "branch", "effort", "priority", "depends(?: on)?", "issue", "milestone")
_KEPT_CURRENT = re.compile(
    r"\W*(?:activ|actif|current|in (?:effect|force)|vigente|生效|living|maintained|stable"
    r"|beta|alpha|experimental|production)",
    re.IGNORECASE,
)
_DESIGN = re.compile(r"(?:^|/)designs?(?:[_-]docs?)?/", re.IGNORECASE)
_IN_DOCS = re.compile(r"(?:^|/)doc(?:s|umentation)?/[^/]+/", re.IGNORECASE)


def choose(tree: Snapshot, typed_paths: TypedPaths, typed: list[str]) -> dict[str, bool]:
    """The path of each page, and whether it was asked for by name."""
    if not typed:
        return {p: False for p in _pages(tree, "") if _USUAL.search(p) or _PLAIN.search(p)}
    chosen: dict[str, bool] = {}
    for each in typed:
        target = typed_paths.resolve(each or ".", tree)
        kind, path = tree.locate(target.path)
        if kind == "outside":
            raise UsageError(f"{each} lies outside this repository")
        if kind == "submodule":
            raise UsageError(f"{each} lies in a submodule: run the scan in that repository")
        if kind == "absent" or target.tail:
            known = with_folders(filter(documents.is_prose, tree.files()))
            raise UsageError(f"there is no file or folder {each}{path_hint(path, known)}")
        if kind == "file":
            chosen[path] = True
        else:
            chosen = dict.fromkeys(_pages(tree, path), False) | chosen
    return dict(sorted(chosen.items()))


def is_of_the_past(page: str, document: Document) -> bool:
    """A changelog, a decision record, a plan or a report, whatever its file is called."""
    if _PAST_TITLE.match(label(document.title)) or _is_of_one_day(page, document):
        return True
    labels = {label(block.text) for block in document.blocks if block.level}
    has_status = "status" in {*labels, *document.settings} or any(document.labelled(_STATUS))
    has_reasons = has_status or not labels.isdisjoint(("context", "consequences"))
    is_numbered = re.match(r"(?i)\[?(?:adr|rfc|kep)\W*\d", document.title) is not None
    return is_numbered or (has_reasons and not labels.isdisjoint(("decision", "decision outcome")))


def _is_of_one_day(page: str, document: Document) -> bool:
    """It gives the day that it was written, says that it is a draft or done, or proposes work."""
    if re.match(rf"(?i){_FRONT_PAGES}", page.rpartition("/")[2]) and not _IN_DOCS.search(page):
        return False
    if sum(bool(b.level and _STEP.match(label(b.text))) for b in document.blocks) > 1:
        return True
    top = document._replace(blocks=[block for block in document.blocks if not block.under])
    said = status.read(SourceRecord(page, top))
    if said.said:
        return not _KEPT_CURRENT.match(said.said)
    if sum(any(top.labelled(re.compile(name))) for name in _OF_A_TASK) > 1:
        return True
    if _DESIGN.search(page) and any(label(b.text) == "motivation" for b in document.blocks):
        return True
    return any(spelled_dates.days(block.text[:30]) for block in top.labelled(_DATE))


def _pages(tree: Snapshot, folder: str) -> list[str]:
    return sorted(
        path
        for path, node in tree.files(folder).items()
        if node.kind == FILE and (documents.is_prose(path) or _PLAIN.search(path))
        if not _OTHERS.search(inside := path[len(folder) :]) and not _PAST.search(inside)
    )
