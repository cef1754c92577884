"""What a page or a comment says exists: paths, symbols, scripts, flags and variables."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache, partial
from typing import NamedTuple

from agent_journal.adopt import mentions, words
from agent_journal.adopt.code_index import CodeIndex, follows_keyword
from agent_journal.adopt.documents.model import Block, Document, Listing, Span
from agent_journal.adopt.mentions import Mention
from agent_journal.adopt.scan.pages import Pages, includes, is_front_page
from agent_journal.code.comments import decoded, without_comments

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
_CODE_LINE = re.compile(
    r"[;{}(\[=]\s*$|[\w\])] ?[-+|:]?= ?[\w\"'\[({&*]|=>|>>>"
    r"|^(?:(?:return|await|assert|import|from|def|if|for|let|const|var) .*[(:\[.]\w)"
    r"|^[\w.:]+\(.*\),?$"
)


class Claim(NamedTuple):
    path: str  # of the page
    mention: Mention
    uses: list[tuple[Block, Span]]
    is_front: bool  # the page is about this repository, and not about the reader's


def of_page(page: str, pages: Pages) -> list[Claim]:
    """One for each thing that is mentioned."""
    document, is_front = pages.read[page][0], is_front_page(page) or page in pages.included
    found: dict[Mention, Claim] = {}
    for mention, block, span in [*_in_prose(document), *_in_listings(document, is_front)]:
        found.setdefault(mention, Claim(page, mention, [], is_front)).uses.append((block, span))
    return list(found.values())


def lines_of(claim: Claim, source: str) -> list[int]:
    """Where the page claims it. Empty if the page says somewhere that it is gone."""
    mention, lines, found = claim.mention, source.split("\n"), []
    is_link = mention.form in ("link", "url")
    if not is_link and any(mentions.text_calls_old(*use) for use in claim.uses):
        return []
    for block, span in claim.uses:
        before = block.text[max(span.start - 200, 0) : span.start]
        is_example = mentions.is_file_name(mention.name) and _EXAMPLE.search(before)
        is_theirs = _READERS.search(before) or _ELSEWHERE.search(block.sentence_around(span).text)
        if is_link or not ((is_example and "/" not in mention.name) or is_theirs):
            # Parsers know where a block starts, and a link's target may stand elsewhere.
            start = min(max(block.line + block.text.count("\n", 0, span.start), 1), len(lines)) - 1
            order = (n % len(lines) for n in range(start, start + len(lines)))
            found.append(1 + next((n for n in order if mention.stands_in(lines[n])), start))
    return found


def with_trees_rooted(made: list[Claim], index: CodeIndex) -> Iterator[Claim]:
    """A drawing's top may be the project's name. One that mostly never existed is the reader's."""
    drawings: dict[tuple[str, str], list[Claim]] = {}
    for claim in made:
        if claim.mention.form == "tree":
            drawings.setdefault((claim.path, claim.mention.project), []).append(claim)
        else:
            yield claim
    for rows in drawings.values():
        readings = [["/".join(c.mention.name.split("/")[cut:]) for c in rows] for cut in (0, 1)]
        known = [sum(bool(index.ending_in(name)) for name in names) for names in readings]
        cut = known[0] * 2 < known[1]
        for claim, name in zip(rows, readings[cut], strict=True):
            if known[cut] * 3 >= len(rows) * 2:
                yield claim._replace(mention=claim.mention._replace(name=name))


def _in_prose(document: Document) -> Iterator[tuple[Mention, Block, Span]]:
    lists_the_past = False
    for block in [*document.blocks, *document.pictures]:
        if not block.depth:  # as "Removed in 2.0:" opens a list
            lists_the_past = block.text.endswith(":") and mentions.is_of_the_past(block.text)
        if (block.depth and lists_the_past) or _is_history(block):
            continue
        yield from ((mention, block, span) for span, mention in mentions.in_block(block))
        yield from ((Mention(s.value, "code", s.value), block, s) for s in includes(block))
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
                calls = filter(mentions.is_compound, re.findall(r"\b(\w+)\(", row * is_front))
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
                yield Mention(whole if whole in line else name, "script", name, project=tool)
    yield from (Mention(flag, "flag", flag[2:]) for flag in _FLAG.findall(command))
    yield from (Mention(name, "variable", name) for name in _VARIABLE.findall(command))
    # What a command writes need not exist, and a line of its output is no command.
    reading = re.sub(r"\b(?:rm|mv|mkdir|touch) .*|>.*|^(?![$%>a-z./-]|\w+=).*", "", command)
    for word in re.split(r"""[\s='"]+""", reading) if " " in command or command[:2] == "./" else ():
        is_path = re.search(r"\w/\w", word) or mentions.is_file_name(word)
        if is_path and word[0] not in "/@" and (mention := mentions.of_code(word)):
            yield mention if mention.form == "url" else mention._replace(form="command")


def _in_tree(listing: Listing) -> Iterator[tuple[int, Mention]]:
    """The rows of a drawing of folders, with lines or with indentation alone."""
    rows = [(n, m) for n, row in enumerate(listing.text.split("\n")) if (m := _TREE_ROW.match(row))]
    is_indented = len(rows) > 2 and rows[0][1][2].endswith("/") and rows[1][1][1]
    above: list[tuple[int, str]] = []
    for n, row in rows if _BRANCH.search(listing.text) or is_indented else ():
        above = [*(each for each in above if each[0] < len(row[1])), (len(row[1]), row[2])]
        if row[2].strip("./-"):
            path = "/".join(name.strip("/") for _, name in above if name.strip("./"))
            yield n, Mention(row[2], "tree", path, project=str(listing.line))


def comment_lines(path: str, content: bytes, word: str) -> dict[int, str] | None:
    """The lines of prose in a file's comments that have a word. None if its code has the word."""
    code = without_comments(path, content).text
    held = re.compile(rf"\b{word}\b")
    if held.search(code):
        return None
    found, lines = {}, (decoded(content) or "").split("\n")
    for n, (line, blanked) in enumerate(zip(lines, code.split("\n"), strict=False)):
        comment = line[len(blanked.rstrip()) :].strip()
        prose = re.sub(r"`[^`]*`", "`", comment.strip("#/*-!\"' \t"))
        is_prose = re.search(r"(?<![\w.])[A-Za-z]{2,} \S", prose) and not _CODE_LINE.search(prose)
        around = " ".join(lines[max(n - 1, 0) : n + 2])
        if held.search(comment) and is_prose and not mentions.is_of_the_past(around):
            found[n + 1] = comment
    return found
