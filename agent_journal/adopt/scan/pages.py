"""Which pages `scan` reads, and what those say exists."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from functools import cache, partial
from itertools import chain
from typing import NamedTuple

from agent_journal.adopt import documents, mentions, status, words
from agent_journal.adopt.code_index import CodeIndex, follows_keyword
from agent_journal.adopt.documents import Block, Document, Listing, Span, label
from agent_journal.adopt.mentions import Mention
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


def _is_front_page(path: str) -> bool:
    """Whether it is about this repository, as against a manual that is about the reader's."""
    return bool(_OF_AGENTS.search(path) or _OF_PEOPLE.search(path))


def _includes(block: Block) -> Iterator[Span]:
    """Each `@path`, which makes an agent read that file too."""
    for found in _INCLUDE.finditer(block.text):
        if not any(span.start <= found.start() < span.end for span in block.codes):
            yield Span(*found.span(), found[1])


class Page(NamedTuple):
    document: Document
    source: str


class Pages:
    """The pages that are `read`, and the reason that each other one is `skipped`."""

    def __init__(self, session: Session, typed: list[str]) -> None:
        self._session = session
        self._tree = session.current_tree
        self.read: dict[str, Page] = {}
        self._included: set[str] = set()
        self.skipped: dict[str, str] = {}
        self.roots = [locate(session, each) for each in typed] or [""]
        named = {root for root in self.roots if self._tree.locate(root).kind == "file"}
        pending = [path for path in sorted(named) if not _is_code(path)]
        for folder in (root for root in self.roots if root not in named):
            pending += self._pages_under(folder, everywhere=bool(typed))
        for done, page in enumerate(pending):  # it grows by the pages that others include
            session.progress("reading pages", done, len(pending))
            if page not in self.read:
                pending += self._read(page, page in named or page in self._included)

    def claims(self) -> list[Claim]:
        """For each page, one for each thing that it mentions."""
        made: list[Claim] = []
        for path, (document, source) in self.read.items():
            is_front = _is_front_page(path) or path in self._included
            uses: dict[Mention, list[tuple[Block, Span]]] = {}
            for mention, block, span in [*_in_prose(document), *_in_listings(document, is_front)]:
                uses.setdefault(mention, []).append((block, span))
            made += (Claim(path, source, is_front, *each) for each in uses.items())
        return made

    def _pages_under(self, folder: str, everywhere: bool) -> Iterator[str]:
        for path, node in sorted(self._tree.files(folder).items()):
            is_page = path_kinds.markup(path) or (
                path_kinds.is_prose(path) and _is_front_page(path)
            )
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
            elif everywhere or _is_front_page(path) or _IN_DOCS.search(path):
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
        self.read[page] = Page(document, source)
        self.skipped.pop(page, None)
        if not (_OF_AGENTS.search(page) or page in self._included):
            return []
        paths = [span.value for block in document.blocks for span in _includes(block)]
        paths += [posixpath.join(posixpath.dirname(page), path) for path in paths]
        places = (self._tree.locate(refs.clean(path)) for path in paths)
        found = [each.path for each in places if each.kind == "file" and not _is_code(each.path)]
        self._included.update(found)
        return found


def _is_code(path: str) -> bool:
    return posixpath.splitext(path)[1] not in ("", ".txt") and not path_kinds.markup(path)


def _reason_by_content(page: str, document: Document) -> str:
    if _is_front_page(page) and not _IN_DOCS.search(page):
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
    if said := status.read(top).said:
        is_dated = not words.pattern("in force").match(said)
    else:
        is_dated = any(map(times.days_meant, dates))
    return "it has a status or a date, as a plan or a report does" if is_dated else ""


# What a page says exists: paths, symbols, scripts, flags and variables.

_SHELLS = ("", "sh", "bash", "zsh", "fish", "shell", "console", "shell-session", "powershell")
_SCRIPT = re.compile(
    r"(?:^|[;&|(]|[$%>] |\w=\S* )\s*(?P<tool>npm|pnpm|yarn|bun|make|just)(?: -[\w-]+(?:=\S+)?)*"
    r"(?P<run> run(?:-script)?(?= [\w-])(?<!make run)(?<!just run))?"
    r"(?: -s| --silent| --if-present| [A-Z_]+=\S*)*"
    r"(?P<names>(?: \w[\w:./-]*(?![^\s;&|)]))+)"
)
_FLAG = re.compile(r"(?<![\w-])--[a-z][a-z\d]*(?:[-_][a-z\d]+)*(?![\w*<-])")
_VARIABLE = re.compile(r"(?<![\w{*<-])[A-Z][A-Z\d]*(?:_[A-Z\d]+)+(?=[\"']? ?[=:])|(?<=\$)[A-Z]\w+")
_TREE_ROW = re.compile(
    r"((?:[\s│|]|[├└+`\\][─-]++|--)*+)(?:[^\x00-\x7f]{1,2} ?)?([\w.@/-]+)(?=\s|$)"
)
_BEFORE_A_GLOB = re.compile(r"(?:[\w.-]+/)+(?=[\w.-]*[*<\[{])")
_BRANCH = re.compile(r"[├└][─-]|[|+`\\]-- ")
_READERS = re.compile(rf"\b{words.any_of('not ours')} $", re.IGNORECASE)
_ELSEWHERE = words.pattern("elsewhere")
_EXAMPLE = re.compile(
    rf"\b{words.any_of('example')}[\s,:]*(?:`[^`]+`[\s,]*(?:\w{{1,3}} )?)*$", re.I
)


class Claim(NamedTuple):
    """Something that a page mentions, with all the places where it does."""

    path: str  # of the page
    source: str  # its text
    is_front: bool  # it is about this repository, and not about the reader's
    mention: Mention
    uses: list[tuple[Block, Span]]

    def lines(self) -> list[int]:
        """Where the page claims it. Empty if the page says somewhere that it is gone."""
        mention, lines, found = self.mention, self.source.split("\n"), []
        if not mention.is_link and any(mentions.text_calls_old(*use) for use in self.uses):
            return []
        for block, span in self.uses:
            if mention.is_link or not _is_the_readers(mention, block, span):
                # Parsers know where a block starts, and a link's target may stand elsewhere.
                line = block.line + block.text.count("\n", 0, span.start)
                start = min(max(line, 1), len(lines)) - 1
                order = chain(range(start, len(lines)), range(start))
                found.append(1 + next((n for n in order if mention.stands_in(lines[n])), start))
        return found


def _is_the_readers(mention: Mention, block: Block, span: Span) -> bool:
    """Whether its sentence puts it in the reader's own project, or gives it as an example."""
    before = block.text[max(span.start - 200, 0) : span.start]
    if _READERS.search(before) or _ELSEWHERE.search(block.sentence_around(span).text):
        return True
    is_name = mentions.is_file_name(mention.name) and "/" not in mention.name
    return is_name and _EXAMPLE.search(before) is not None


def with_trees_rooted(made: list[Claim], index: CodeIndex) -> Iterator[Claim]:
    """A drawing's top may be the project's name. One that mostly never existed is the reader's."""

    def known(names: list[str]) -> int:
        return sum(bool(index.ending_in(name)) for name in names)

    drawings: dict[tuple[str, int], list[Claim]] = {}
    for claim in made:
        if claim.mention.form == "tree":
            drawings.setdefault((claim.path, claim.mention.drawing), []).append(claim)
        else:
            yield claim
    for rows in drawings.values():
        whole = [claim.mention.name for claim in rows]
        below_top = [name.partition("/")[2] for name in whole]
        names = below_top if known(below_top) > 2 * known(whole) else whole
        if known(names) * 3 >= len(rows) * 2:
            for claim, name in zip(rows, names, strict=True):
                yield claim._replace(mention=claim.mention._replace(name=name))


def _in_prose(document: Document) -> Iterator[tuple[Mention, Block, Span]]:
    lists_the_past = False
    for block in [*document.blocks, *document.pictures]:
        if not block.depth:  # as "Removed in 2.0:" opens a list
            lists_the_past = block.text.endswith(":") and mentions.is_of_the_past(block.text)
        if (block.depth and lists_the_past) or _is_history(block):
            continue
        yield from ((mention, block, span) for span, mention in mentions.in_block(block))
        yield from ((Mention(s.value, "code", s.value), block, s) for s in _includes(block))
        for span in block.codes:
            yield from ((mention, block, span) for mention in _in_command(span.value.strip()))
            if folder := _BEFORE_A_GLOB.match(span.value):
                yield Mention(folder[0], "code", folder[0]), block, span


def _in_listings(document: Document, is_front: bool) -> Iterator[tuple[Mention, Block, Span]]:
    # An example may well define the functions that it calls.
    is_own = cache(partial(follows_keyword, "\n".join(e.text for e in document.listings).encode()))
    for listing in (each for each in document.listings if not _is_history(each)):
        drawn = dict(_in_tree(listing))
        for n, row in enumerate(listing.text.split("\n")):
            found = [drawn[n]] if n in drawn else []
            if not drawn and listing.language in _SHELLS:
                found += _in_command(row)
            elif not drawn:
                calls = (
                    filter(mentions.is_compound, re.findall(r"\b(\w+)\(", row)) if is_front else ()
                )
                found += (Mention(name, "code", name, True) for name in calls if not is_own(name))
                found += (Mention(name, "variable", name) for name in _VARIABLE.findall(row))
            block = Block(row, line=listing.line + n)
            yield from ((mention, block, Span(0, 0, row)) for mention in found)


def _is_history(part: Block | Listing) -> bool:
    return any(words.is_a("history", heading) for heading in part.under)


def _in_command(line: str) -> Iterator[Mention]:
    command = re.sub(r"(?:^|\s)#.*", "", line).strip()
    for found in _SCRIPT.finditer(command):
        tool, run, names = found["tool"], found["run"] or "", found["names"].split()
        if tool != "npm" or run or names[0] in ("test", "start"):
            for name in names if tool == "make" else names[:1]:
                whole = f"{tool}{run} {name}"
                yield Mention(whole if whole in line else name, "script", name, tool=tool)
    yield from (Mention(flag, "flag", flag[2:]) for flag in _FLAG.findall(command))
    yield from (Mention(name, "variable", name) for name in _VARIABLE.findall(command))
    # What a command writes need not exist, and a line of its output is no command.
    reading = re.sub(r"\b(?:rm|mv|mkdir|touch) .*|>.*|^(?![$%>a-z./-]|\w+=).*", "", command)
    if " " not in command and not command.startswith("./"):
        return
    for word in re.split(r"""[\s='"]+""", reading):
        is_path = re.search(r"\w/\w", word) or mentions.is_file_name(word)
        if is_path and word[0] not in "/@" and (mention := mentions.of_code(word)):
            yield mention if mention.form == "url" else mention._replace(form="command")


def _in_tree(listing: Listing) -> Iterator[tuple[int, Mention]]:
    """The rows of a drawing of folders, with lines or with indentation alone."""
    rows = [(n, m) for n, row in enumerate(listing.text.split("\n")) if (m := _TREE_ROW.match(row))]
    is_indented = len(rows) > 2 and rows[0][1][2].endswith("/") and rows[1][1][1]
    if not (is_indented or _BRANCH.search(listing.text)):
        return
    above: list[tuple[int, str]] = []  # the indentation and name of each folder around a row
    for n, row in rows:
        above = [*(each for each in above if each[0] < len(row[1])), (len(row[1]), row[2])]
        if row[2].strip("./-"):
            path = "/".join(name.strip("/") for _, name in above if name.strip("./"))
            yield n, Mention(row[2], "tree", path, drawing=listing.line)
