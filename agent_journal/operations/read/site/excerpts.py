"""The code behind a citation: where it is, its first lines in colour, and what changed in it."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence

from agent_journal.checks import covered, targets
from agent_journal.checks.parsed_files import FileReader, ParsedFile
from agent_journal.code import colouring
from agent_journal.git.snapshot import Snapshot
from agent_journal.model import refs
from agent_journal.model.findings import FAILING, Finding
from agent_journal.model.records import Citation
from agent_journal.model.redaction import find_secrets
from agent_journal.model.redaction.spans import MASK
from agent_journal.model.site import Excerpt, Passage, SiteCitation
from agent_journal.model.wording import clip
from agent_journal.services import symbol_diff
from agent_journal.store.cache import Cache

_MAX_LINES = 30
_WIDEST = 240

Spans = Sequence[Sequence[int]]


class CodeViewer:
    def __init__(self, reader: FileReader, head: Snapshot, cache: Cache) -> None:
        self._reader = reader
        self._head = head
        self._cache = cache
        self._excerpts: dict[str, Excerpt | None] = {}
        self._last_read: tuple[ParsedFile, list[str]] | None = None

    def with_code(
        self, shown: SiteCitation, citation: Citation, finding: Finding | None
    ) -> SiteCitation:
        """Raises Unavailable."""
        reader, head = self._reader, self._head
        moved_to = finding.verdict.facts.get("movedTo") if finding else None
        target = targets.split(moved_to, head) if moved_to else targets.target_of(citation, head)
        kind, path = head.locate(target.path)
        if kind in ("file", "folder"):
            shown = shown._replace(path=path or ".")
        if finding is None:
            return shown
        pin, now = targets.pin_for(citation, target), None
        if finding.verdict.troubled:
            now = symbol_diff.as_found(reader, head, finding)
            diff = symbol_diff.between(symbol_diff.pinned(reader, citation), now)
            shown = shown._replace(diff=_masked(diff) if diff else None)
        is_gone = finding.verdict.status == FAILING and now is None
        if kind != "file" or is_gone or not (target.tail or target.about):
            return shown
        file = reader.file(head, path)
        spans: Spans
        if now is None and pin and pin.fingerprint and not pin.pieces and pin.blob == file.oid:
            # The usual case needs no fingerprint, which costs more than the parse.
            spans = file.spans(pin.symbol)
        elif now := now or symbol_diff.cited_in(reader, head, citation):
            spans = now.symbol.spans
        else:
            spans = [[target.line, target.last_line or target.line]] if target.line else []
        if not spans:
            return shown
        read = (
            [s for each in covered.constants_of(pin) for s in file.spans(each.name)] if pin else []
        )
        lines = (0, 0) if target.name == refs.WHOLE_FILE else (spans[0][0], spans[-1][1])
        return shown._replace(lines=lines, excerpt=self._excerpt(file, _shown_spans(spans, read)))

    def _excerpt(self, file: ParsedFile, spans: Spans) -> Excerpt | None:
        key = f"excerpt:{colouring.STAMP}:{file.oid}:{file.path!a}:{spans}"
        if key not in self._excerpts:
            known = self._cache.get(key)
            if known is None:
                known = _coloured(file.path, self._lines(file), spans)
                self._cache.put(key, known)
            passages = [Passage(*passage) for passage in known[0]]
            self._excerpts[key] = Excerpt(passages, known[1]) if passages else None
        return self._excerpts[key]

    def _lines(self, file: ParsedFile) -> list[str]:
        if self._last_read is None or self._last_read[0] is not file:
            self._last_read = file, file.lines()
        return self._last_read[1]


def _shown_spans(cited: Spans, constants: Spans) -> Spans:
    """The cited lines, with the one-line constants that they read. Spans that touch are joined."""
    short = [span for span in constants if span[0] == span[1]][: _MAX_LINES // 5]
    joined: list[list[int]] = []
    for first, last in sorted(map(tuple, [*cited, *short])):
        if joined and first <= joined[-1][1] + 1:
            joined[-1][1] = max(joined[-1][1], last)
        else:
            joined.append([first, last])
    return joined


def _coloured(path: str, lines: list[str], spans: Spans) -> Excerpt:
    passages, room, left_out = [], _MAX_LINES, 0
    for first, last in spans:
        whole = lines[first - 1 : last]
        taken = whole[:room]
        room, left_out = room - len(taken), left_out + len(whole) - len(taken)
        text = "\n".join(line[: _WIDEST * 4] for line in taken)
        if taken and "\0" not in text:
            shown = [clip(line, _WIDEST) for line in textwrap.dedent(_masked(text)).split("\n")]
            passages.append(Passage(first, colouring.coloured(path, shown)))
    return Excerpt(passages, left_out)


def _masked(text: str) -> str:
    """A site may be read by more people than the repository. Each line keeps its number."""
    for secret in reversed(list(find_secrets(text))):
        breaks = "\n" * text.count("\n", secret.start, secret.end)
        text = text[: secret.start] + MASK + breaks + text[secret.end :]
    return text
