"""Which files are a repository's own prose about the present, and what code they say exists."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from agent_journal.adopt import documents, mentions, status
from agent_journal.adopt.documents.model import Block, Document, Span, label
from agent_journal.adopt.mentions import Mention
from agent_journal.adopt.record import SourceRecord
from agent_journal.git.objects import FILE
from agent_journal.git.snapshot import Snapshot
from agent_journal.model import spelled_dates
from agent_journal.model.errors import UsageError
from agent_journal.model.refs import path_hint, with_folders
from agent_journal.session.typed_paths import TypedPaths

# Which files are a repository's own prose about the present.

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


# The mentions by which a page says that some code exists.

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
            return mentions.is_of_the_past(text) or bool(_REMOVES.search(text))
        prose = "" if self.mention.form in ("link", "url") else mentions.without_code(text)
        is_told = bool(_EVENT.search(prose)) or mentions.is_of_the_past(prose)
        return is_told or mentions.calls_removed(self.block, self.span)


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
    return text.endswith((":", "：")) and mentions.is_of_the_past(mentions.without_code(text))


def _is_an_example(mention: Mention, block: Block, span: Span) -> bool:
    """What is supposed or the reader's own need not exist, nor need a file name after "e.g."."""
    is_written = mention.form not in ("link", "url")
    if is_written and (
        mentions.is_supposed(block, span) or _YOURS.search(block.text, 0, span.start)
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
