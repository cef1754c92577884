"""The lines of a file that hold a rule's text, or match its pattern."""

from __future__ import annotations

import re
import time
import zlib
from collections.abc import Iterator
from functools import lru_cache

from agent_journal import code
from agent_journal.citations.parsed_files import MAX_PARSED
from agent_journal.code import comments
from agent_journal.git.objects import Node, TooLarge, Unavailable, blob_id
from agent_journal.model import patterns
from agent_journal.model.errors import MachineError
from agent_journal.model.sentences import FileRule
from agent_journal.model.wording import Progress
from agent_journal.rules.searches import FileResult, Hit, RuleTree, Search, is_lfs_pointer
from agent_journal.store.cache import Cache

# These are never read, so a large one, or one that a partial clone lacks, costs no verdict.
_BINARY = frozenset(
    [
        *("7z", "a", "avi", "bmp", "bz2", "class", "dll", "dylib", "eot", "exe", "gif", "gz"),
        *("ico", "jar", "jpeg", "jpg", "mo", "mov", "mp3", "mp4", "o", "otf", "pdf", "png", "pyc"),
        *("so", "tar", "tgz", "ttf", "wasm", "wav", "webm", "webp", "whl", "woff", "woff2", "zip"),
    ]
)
# A pattern may cost its program's size for each byte. This much of that takes about a second.
_MAX_STEPS = 80_000_000
# Over many files, a pattern may take this long, and far longer for each byte than usual ones do.
_SECONDS, _SECONDS_PER_BYTE = 0.4, 15e-9
_CONTEXT = 80  # bytes on each side of a match, in a very long line


class TextSearch(Search):
    def __init__(self, rule: FileRule, tree: RuleTree, cache: Cache) -> None:
        super().__init__(rule, tree)
        self._cache = cache
        (wanted,) = rule.wanted
        is_literal = rule.subject == "text"
        self._pattern = patterns.of_text(wanted) if is_literal else wanted
        self._tokens = {token.encode() for token in patterns.tokens(wanted)} if is_literal else None
        self._seconds_left = _SECONDS

    @staticmethod
    def may_apply(path: str) -> bool:
        return "." not in path or path.rpartition(".")[2].lower() not in _BINARY

    def run(
        self, files: dict[str, Node], progress: Progress, *, whole_scope: bool
    ) -> dict[str, FileResult]:
        """A run over the whole scope leaves its results, so the next reads only what changed."""
        files = self.applicable(files)
        if not whole_scope:
            return dict(self._results(files, progress))
        key = f"text:{code.stamp('')}:{blob_id(ascii(self.rule).encode())}"
        names = {path: _version_name(path, self.tree.oid(path, n)) for path, n in files.items()}
        known: dict[str, list[tuple[int, str, str]] | None] = self._cache.get(key) or {}
        unknown = {path: node for path, node in files.items() if names[path] not in known}
        results = dict(self._results(unknown, progress))
        kept = {}
        for path, name in names.items():
            if path not in unknown and (hits := known[name]) is not None:
                results[path] = FileResult([Hit(*hit) for hit in hits])
            if path not in results or not results[path].doubt:
                kept[name] = results[path].hits if path in results else None
        if unknown:
            self._cache.put(key, kept)
        return dict(sorted(results.items()))

    def in_file(self, path: str, node: Node) -> FileResult | None:
        content = self.tree.content(path, node)
        text = None if is_lfs_pointer(content) else _decoded(content)
        if text is None:
            return None
        self._seconds_left += len(text) * _SECONDS_PER_BYTE
        hits: list[Hit] = []
        try:
            if not self._may_match(text):
                return FileResult([])
            if not self.rule.with_comments:
                text = _without_comments(path, content)
            for hit in self._hits(text):
                hits.append(hit)
                if self.rule.quantifier != "no":
                    break
        except MachineError as error:
            self.tree.has_gaps = True
            return FileResult(hits, str(error))
        return FileResult(hits)

    def _may_match(self, text: bytes) -> bool:
        """Finding the comments takes a parse, so most files are ruled out before that."""
        if self._tokens is not None:
            return all(token in text for token in self._tokens)
        if self.rule.with_comments or self._search(text, 0):
            return True
        # White space in a pattern can match where a comment was.
        spans_comments = re.search(r"\\s|\$|:space:", self._pattern)
        return bool(spans_comments) and patterns.may_match(self._pattern, text)

    def _hits(self, text: bytes) -> Iterator[Hit]:
        """One for each line on which a match starts."""
        at, line = 0, 1
        while at < len(text) and (found := self._search(text, at)):
            start, end = found.start(), max(found.end() - 1, found.start())
            start += len(text[start:end]) - len(text[start:end].lstrip())
            if start >= len(text):
                return
            line += text.count(b"\n", at, start)
            first = max(text.rfind(b"\n", 0, start) + 1, start - _CONTEXT)
            last = min(text.index(b"\n", end), end + _CONTEXT, start + 2 * _CONTEXT)
            shown = " ".join(text[first:last].decode(errors="ignore").split())
            yield Hit(line, shown or "a blank line", self.rule.wanted[0])
            at, line = text.index(b"\n", start) + 1, line + 1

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


def _version_name(path: str, oid: str) -> str:
    """Short, since a scope may have many files. The path decides what a comment is."""
    return f"{oid[:16]}{zlib.crc32(ascii(path).encode()):x}"


@lru_cache(maxsize=8)
def _decoded(content: bytes) -> bytes | None:
    text = comments.decoded(content)
    return None if text is None else text.encode()


@lru_cache(maxsize=64)
def _without_comments(path: str, content: bytes) -> bytes:
    if len(content) > MAX_PARSED and code.family(path):
        raise TooLarge(f"it has {len(content):,} bytes, too many to find its comments")
    return comments.without_comments(path, content).text.encode()
