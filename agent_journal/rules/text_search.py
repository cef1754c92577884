"""`text` and `match`: the lines of a file that hold a rule's text, or match its pattern."""

from __future__ import annotations

import re
import time
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import accumulate, groupby

from agent_journal import code, masking
from agent_journal.citations.parsed_files import MAX_PARSED
from agent_journal.code import comments
from agent_journal.code.symbols import ByteRange
from agent_journal.git.objects import Node, TooLarge, Unavailable
from agent_journal.masking.tokens import MASK
from agent_journal.model import path_kinds, patterns
from agent_journal.model.errors import MachineError
from agent_journal.model.lazy_pattern import lazy_pattern
from agent_journal.model.sentences import FileRule
from agent_journal.rules.searches import (
    FileResult,
    Hit,
    LastRun,
    Nodes,
    RuleTree,
    Search,
    cache_key,
)
from agent_journal.rules.violations import text_key

# A pattern may cost its program's size for each byte. This much of that takes about a second.
_MAX_STEPS = 80_000_000
# Over many files, a pattern may take this long, and far longer for each byte than usual ones do.
_SECONDS, _SECONDS_PER_BYTE = 0.4, 15e-9
_CONTEXT = 80  # bytes on each side of a match, in a very long line
_MOST_IN_LINE = 8  # matches; what follows them in the line counts as one

# In a comment these count as code: what speaks to a tool, up to the end of its line, and markers.
_DIRECTIVE = lazy_pattern(
    rb"(?:\b(?:typed?|py(?:lint|right|re|type)|mypy|ruff|flake8|fmt|isort|pragma|go|lint|rubocop"
    rb"|frozen_string_literal|coding|CHECKSTYLE):|[\w@-]{1,40}(?:-|: ?|lint |arper |ostic )(?:"
    rb"ignore|disable|enable|suppress|expect-error|nocheck)|\b(?i:no(?:qa|lint|sec|sonar|inspection"
    rb"|cov|pmd|semgrep))|\b(?:istanbul|[cv]8) ignore|\bshellcheck |(?<=// )ignore(?:_for_file)?:"
    rb"|\+build |clang-format o|\$Flow|checkov:|@codeCoverage|\A#!)[^\n]*"
    rb"|\b(?:(?i:todo|fixme)|XXX|HACK)\b"
)
_OPENER = lazy_pattern(r"""#|//|/\*|<!--|--|\"\"\"|'''|^[;%]""")


class TextSearch(Search):
    def __init__(self, rule: FileRule, tree: RuleTree) -> None:
        super().__init__(rule, tree)
        (wanted,) = rule.wanted
        is_literal = rule.subject == "text"
        self._pattern = patterns.of_text(wanted) if is_literal else wanted
        self._tokens = {token.encode() for token in patterns.tokens(wanted)} if is_literal else None
        self._seconds_left = _SECONDS

    @staticmethod
    def may_apply(path: str) -> bool:
        # They are never read, so a large one, or one that a partial clone lacks, costs no verdict.
        return not path_kinds.is_binary(path)

    def run(self, files: Nodes, *, whole_scope: bool) -> dict[str, FileResult]:
        files = self.applicable(files)
        if not whole_scope:
            return dict(self._results(files))
        return self._results_since(LastRun(self.tree, cache_key("text", self.rule), files), files)

    def in_file(self, path: str, node: Node) -> FileResult | None:
        content = self.tree.content(path, node)
        if "tests" in self.rule.scope.ignoring:
            content = comments.without_tests(path, content)
        if (text := _decoded(content)) is None:
            return None
        self._seconds_left += len(text) * _SECONDS_PER_BYTE
        file, matches, doubt = _File(path, content, text), dict[ByteRange, str](), ""
        try:
            for span, window in self._matches(file) if self._may_match(text) else ():
                if self.rule.quantifier != "no":
                    return FileResult([Hit(0, "", self.rule.wanted[0])])
                matches.setdefault(span, window)
        except (MachineError, Unavailable) as error:
            self.tree.has_gaps |= isinstance(error, MachineError)
            doubt = str(error)
        return FileResult(self._hits(file, matches) if matches else [], doubt)

    def _may_match(self, text: bytes) -> bool:
        """Finding the comments takes a parse, so most files are ruled out before that."""
        if self._tokens is not None:
            return all(token in text for token in self._tokens)
        if self.rule.with_comments or self._search(text, 0):
            return True
        # White space in a pattern can match where a comment was.
        spans_comments = re.search(r"\\s|\$|:space:", self._pattern)
        return bool(spans_comments) and patterns.may_match(self._pattern, text)

    def _matches(self, file: _File) -> Iterator[tuple[ByteRange, str]]:
        """Where each match lies in the file, and the text around it that format 2 stored."""
        text = file.text
        searched = text if self.rule.with_comments else file.code
        for start, end in self._spans(searched):
            span = (start, end) if searched is text else (file.place(start), file.place(end))
            yield span, _window(searched, start, end)
        if searched == text:
            return
        # A comment counts if the text sought holds its opener, or a part of a directive in it.
        has_opener = _OPENER.search(self.rule.wanted[0].replace("\\", "")) is not None
        counted = [(start, start + 1) for start, _ in file.comments if has_opener]
        counted += (m.span() for each in file.comments for m in _DIRECTIVE.finditer(text, *each))
        counted.sort()
        for start, end in self._spans(text) if counted else ():
            after = bisect_right(counted, start, key=lambda each: each[1])
            if after < len(counted) and counted[after][0] < end:
                yield (start, end), ""

    def _spans(self, text: bytes) -> Iterator[ByteRange]:
        """The matches, without their leading white space. One may start on any line of another."""
        at = line_end = in_line = 0
        while at < len(text) and (found := self._search(text, at)):
            start, last = found.start(), max(found.end() - 1, found.start())
            start += len(text[start:last]) - len(text[start:last].lstrip())
            if start >= len(text):
                return
            if start >= line_end:
                line_end, in_line = text.index(b"\n", start) + 1, 0
            in_line += 1
            end = last + 1 if in_line <= _MOST_IN_LINE else max(line_end - 1, start + 1)
            yield start, end
            at = min(end, line_end) if in_line <= _MOST_IN_LINE else line_end

    def _hits(self, file: _File, matches: dict[ByteRange, str]) -> list[Hit]:
        """One for each line on which a match starts."""
        from agent_journal.code.statements import Statements

        text, hits = file.text, []
        can_parse = len(file.content) <= MAX_PARSED
        statements = (
            Statements(file.path, text, file.comments) if can_parse else Statements("", text, [])
        )
        masked = masking.source(text.decode()).encode().split(b"\n")
        starts = list(accumulate((len(line) + 1 for line in text.split(b"\n")), initial=0))
        # Of two matches with one start, the first counts.
        by_start = sorted(dict(reversed(matches.keys())).items())
        for line, group in groupby(by_start, key=lambda span: bisect_right(starts, span[0])):
            spans = list(group)
            last = bisect_right(starts, spans[0][1] - 1)
            shown = self._shown(b"\n".join([*masked[line - 1 : last], b""]))
            old = matches[spans[0]]
            fingerprint = "-".join(statements.fingerprint(*span) for span in spans)
            old_key = text_key(old) if old and old != shown else ""
            hits.append(Hit(line, shown, self.rule.wanted[0], fingerprint, old_key))
        return hits

    def _shown(self, masked: bytes) -> str:
        """Masked lines, cut around the match, or around the mask that stands for it."""
        found = patterns.compiled(self._pattern).search(masked)
        start = found.start() if found else max(masked.find(MASK.encode()), 0)
        start = min(start, len(masked) - 1)
        return _window(masked, start, max(found.end() if found else len(masked), start + 1))

    def _search(self, text: bytes, at: int) -> patterns.Match | None:
        pattern = patterns.compiled(self._pattern)
        is_risky = self._tokens is None
        if is_risky and (self._seconds_left < 0 or pattern.programsize * len(text) > _MAX_STEPS):
            if not patterns.may_match(self._pattern, text):
                return None
            raise Unavailable("the pattern would take too long on it")
        start = time.process_time()
        found = pattern.search(text, at)
        self._seconds_left -= time.process_time() - start
        return found


class _File:
    """A text, with and without its comments. Those are found when they are first needed."""

    def __init__(self, path: str, content: bytes, text: bytes) -> None:
        self.path, self.text, self.content = path, text, content

    @cached_property
    def code(self) -> bytes:
        return _without_comments(self.path, self.content).text.encode()

    @cached_property
    def comments(self) -> list[ByteRange]:
        return _without_comments(self.path, self.content).comments

    def place(self, offset: int) -> int:
        """The offset in `text` for one in `code`, where a comment has a byte for each character."""
        return offset + self._shifts[bisect_right(self._shifts, (offset, len(self.text))) - 1][1]

    @cached_property
    def _shifts(self) -> list[tuple[int, int]]:
        shifts = [(0, 0)]
        for start, end in self.comments:
            lost = shifts[-1][1] + end - start - len(self.text[start:end].decode())
            shifts.append((end - lost, lost))
        return shifts


def _window(text: bytes, start: int, end: int) -> str:
    """The lines of a match as one, or a part of them if they are long."""
    first = max(text.rfind(b"\n", 0, start) + 1, start - _CONTEXT)
    last = min(text.index(b"\n", end - 1), end - 1 + _CONTEXT, start + 2 * _CONTEXT)
    return " ".join(text[first:last].decode(errors="ignore").split()) or "a blank line"


@lru_cache(maxsize=8)
def _decoded(content: bytes) -> bytes | None:
    text = comments.decoded(content)
    return None if text is None else text.encode()


@lru_cache(maxsize=64)
def _without_comments(path: str, content: bytes) -> comments.CodeText:
    if len(content) > MAX_PARSED and code.family(path):
        raise TooLarge(f"it has {len(content):,} bytes, too many to find its comments")
    return comments.without_comments(path, content)
