"""Which pages `scan` reads, and for each other page the reason that it does not."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator

from agent_journal.adopt import documents, status, words
from agent_journal.adopt.documents.model import Block, Document, Span, label
from agent_journal.adopt.record import SourceRecord
from agent_journal.adopt.sources import locate
from agent_journal.git.objects import FILE, Unavailable
from agent_journal.model import path_kinds, refs, times
from agent_journal.model.kinds import MAX_BYTES, in_journal
from agent_journal.session import Session

_OF_AGENTS = re.compile(
    r"(?:^|/)(?:(?:agents?|claude|gemini|qwen|conventions|copilot-instructions)(?:\.local)?\.md$"
    r"|\.(?:(?:cursor|windsurf|cline|roo)?rules|goosehints)(?:$|/)|\.(?:junie|github/instructions)/"
    r"|\.[\w-]+/(?:rules|skills|commands|agents|steering)/)",
    re.IGNORECASE,
)
_OF_PEOPLE = re.compile(r"(?i)(?:^|/)(?:readme|contributing|architecture|develop\w+|hacking)[^/]*$")
_IN_DOCS = re.compile(r"(?i)^(?:[^./][^/]*/)*doc(?:s|umentation)?/")
_DATED = re.compile(r"(?:19|20)\d\d[_-]?[01]\d[_-]?[0-3]\d")
_INCLUDE = re.compile(r"(?<!\S)@((?:\.{0,2}/)?[\w.-]+(?:/[\w.-]+)*\.\w+)")


def is_front_page(path: str) -> bool:
    """Whether it is about this repository, as against a manual that is about the reader's."""
    return bool(_OF_AGENTS.search(path) or _OF_PEOPLE.search(path))


def includes(block: Block) -> Iterator[Span]:
    """Each `@path`, which makes an agent read that file too."""
    for found in _INCLUDE.finditer(block.text):
        if not any(span.start <= found.start() < span.end for span in block.codes):
            yield Span(*found.span(), found[1])


class Pages:
    def __init__(self, session: Session, typed: list[str]) -> None:
        self._session = session
        self._tree = session.current_tree
        self.read: dict[str, tuple[Document, str]] = {}  # each with its source
        self.included: set[str] = set()
        self.skipped: dict[str, str] = {}
        self.roots = [locate(session, each) for each in typed] or [""]
        named = {root for root in self.roots if self._tree.locate(root).kind == "file"}
        pending = [path for path in sorted(named) if not _is_code(path)]
        for folder in (root for root in self.roots if root not in named):
            pending += self._pages_under(folder, everywhere=bool(typed))
        for done, page in enumerate(pending):  # it grows by the pages that others include
            session.progress("reading pages", done, len(pending))
            if page not in self.read:
                pending += self._read(page, page in named or page in self.included)

    def _pages_under(self, folder: str, everywhere: bool) -> Iterator[str]:
        for path, node in sorted(self._tree.files(folder).items()):
            is_page = path_kinds.markup(path) or (path_kinds.is_prose(path) and is_front_page(path))
            if not is_page or node.kind != FILE or in_journal(path):
                continue
            inside = path[len(folder) :].lstrip("/")
            *folders, name = map(label, posixpath.splitext(inside)[0].split("/"))
            is_history = any(words.is_a("history", each) for each in [*folders, name])
            is_history |= any(words.is_a("dated pages", each) for each in folders)
            if path_kinds.is_vendored(inside) or re.search("fixtures|testdata", inside):
                self.skipped[path] = "vendored, or a test's data"
            elif is_history and not _OF_AGENTS.search(path):
                self.skipped[path] = "by its name, it tells of the past or of a plan"
            elif _DATED.search(inside) and not _OF_AGENTS.search(path):
                self.skipped[path] = "its name has a date"
            elif everywhere or is_front_page(path) or _IN_DOCS.search(path):
                yield path
            else:
                self.skipped[path] = "no README or agent's file, and outside docs/"

    def _read(self, page: str, is_asked_for: bool) -> list[str]:
        """Gives the pages that it includes."""
        try:
            source = documents.text_of(self._tree.read(page, MAX_BYTES))
            document = documents.read(page, source)
        except (documents.Unreadable, Unavailable) as error:
            self._session.warn(f"{page} was not read: {error}")
            self.skipped[page] = str(error)
            return []
        if not is_asked_for and (reason := _reason_by_content(page, document)):
            self.skipped[page] = reason
            return []
        self.read[page] = document, source
        self.skipped.pop(page, None)
        if not (_OF_AGENTS.search(page) or page in self.included):
            return []
        paths = [span.value for block in document.blocks for span in includes(block)]
        paths += [posixpath.join(posixpath.dirname(page), path) for path in paths]
        places = (self._tree.locate(refs.clean(path)) for path in paths)
        found = [each.path for each in places if each.kind == "file" and not _is_code(each.path)]
        self.included.update(found)
        return found


def _is_code(path: str) -> bool:
    return posixpath.splitext(path)[1] not in ("", ".txt") and not path_kinds.markup(path)


def _reason_by_content(page: str, document: Document) -> str:
    if is_front_page(page) and not _IN_DOCS.search(page):
        return ""
    headings = {label(block.text) for block in document.blocks if block.level}
    if words.is_a("history", label(document.title)):
        return "by its title, it tells of the past"
    if headings & {"decision", "decision outcome"} and headings & {"context", "status"}:
        return "a decision record"
    if sum(words.is_a("step of a plan", heading) for heading in headings) > 1:
        return "by its headings, it is a plan"
    top = document._replace(blocks=[block for block in document.blocks if not block.under])
    dates = (block.text[:30] for block in top.labelled(words.pattern("date")))
    said = status.read(SourceRecord(page, top)).said
    if not words.pattern("in force").match(said) if said else any(map(times.days_meant, dates)):
        return "it has a status or a date, as a plan or a report does"
    return ""
