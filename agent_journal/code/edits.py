"""The edits between two versions of some code, each in a few words: `pop(0) → pop()`."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import takewhile, zip_longest
from typing import NamedTuple

from agent_journal.model.wording import clip, count

_TOKEN = re.compile(r"\s*(?:\d[\w.]*\w|\w+|[=!<>]=+|&&|\|\||[-=]>|\S)")
_STRING = re.compile(r""""(?:\\.|[^"\\])*+"|(?<![&<])'(?:\\.|[^'\\])*+'""")  # not Rust's `&'a`
_OPENERS, _CLOSERS = ("(", "[", "{"), (")", "]", "}")
_MAX_TOKENS = 600  # compared one by one; difflib is quadratic
_MAX_PAIRED = 40  # lines of a block, among which each one's successor is looked for
_SMALL = 12  # tokens; more is a rewrite, which reads better as whole lines
_CONTEXT = 8  # tokens
_WIDEST_REST = 24  # characters of a string that the context reaches into; `…` stands for more
_WIDEST_EDIT = 80
_WIDEST = 200


class Line(NamedTuple):
    number: int
    text: str  # masked, and without comments
    secret: str = ""  # the unmasked line, where that differs: it is compared and never shown

    @property
    def key(self) -> tuple[str, ...]:
        return (*(token.key for token in _tokens([self])), *self.secret.split())


class Edit(NamedTuple):
    text: str
    old: Sequence[int]  # line numbers
    new: Sequence[int]
    core: str = ""  # what it replaces with what, so that repeated edits are said once


class _Token(NamedTuple):
    spelled: str  # with the space before it
    key: str
    line: int
    is_in_string: bool  # it follows the opening quote, and may be the closing one

    @property
    def is_word(self) -> bool:
        return self.key[0].isalnum() or self.key[0] == "_"


class _Run(NamedTuple):
    """Whole lines that were removed (`-`) or added (`+`)."""

    sign: str
    lines: Sequence[Line]
    other: Sequence[Line] = ()  # what stands in their place in the other version

    @property
    def key(self) -> tuple[tuple[str, ...], ...]:
        return tuple(line.key for line in self.lines)


class _Change(NamedTuple):
    """The indices of some old tokens, and of the new ones that took their place."""

    old: range
    new: range


def between(
    old: Sequence[Line], new: Sequence[Line], home_of: Callable[[Sequence[Line]], str]
) -> list[Edit]:
    """A change of layout is no edit. `home_of` says where removed lines went, if it can."""
    distinct = {line[1:]: line for line in (*old, *new)}
    keys = {text: line.key for text, line in distinct.items()}
    old, new = ([line for line in side if keys[line[1:]]] for side in (old, new))
    before, after = ([keys[line[1:]] for line in side] for side in (old, new))
    matcher = SequenceMatcher(None, before, after, len(old) > 500)
    parts: list[Edit | _Run] = []
    for tag, a, b, c, d in matcher.get_opcodes():
        if tag == "replace":
            parts += _of_block(old[a:b], new[c:d])
        elif tag != "equal":
            by = _slide(before, a, b) if tag == "delete" else _slide(after, c, d)
            parts += _of_block(old[a + by : b + by], new[c + by : d + by])
    runs = [part for part in parts if isinstance(part, _Run)]
    removed, added = ({run.key for run in runs if run.sign == sign} for sign in "-+")
    reordered, edits = removed & added, []
    for part in parts:
        if isinstance(part, Edit):
            edits.append(part)
            continue
        text, numbers = _joined(part.lines, part.other), [line.number for line in part.lines]
        is_reordered = part.key in reordered
        if part.sign == "+":
            text = f"reordered: {text}" if is_reordered else f"+ {text}"
            edits.append(Edit(text, [line.number for line in part.other], numbers))
        elif not is_reordered:
            home = home_of(part.lines)
            edits.append(Edit(f"{home}: {text}" if home else f"- {text}", numbers, ()))
    return edits + _reindented(old, new, matcher, edits)


def as_written(old: Sequence[Line], new: Sequence[Line]) -> list[Edit]:
    """For a change that looks like one of layout and is none, such as Rust's last semicolon."""
    before, after = ([line.text.strip() for line in side] for side in (old, new))
    return [
        Edit(f"{_joined(old[a:b], new[c:d])} → {_joined(new[c:d], old[a:b])}".strip(), (), ())
        for tag, a, b, c, d in SequenceMatcher(None, before, after).get_opcodes()
        if tag != "equal" and any(before[a:b] + after[c:d])
    ]


def summary(edits: Sequence[Edit], uncited: Sequence[Edit] = ()) -> str:
    """One line, with as many of the edits as fit. Those beside the cited code come last."""
    every = [*edits, *uncited]
    times = Counter(edit.core or edit.text for edit in every)
    firsts = {edit.core or edit.text: edit for edit in reversed(every)}
    texts = [firsts[k].text if n == 1 else f"{k} ({n} times)" for k, n in times.items()]
    cited = len({edit.core or edit.text for edit in edits})
    if 0 < cited < len(texts):
        texts[cited] = f"elsewhere: {texts[cited]}"
    shown = texts[:1]
    while len(shown) < len(texts) and len("; ".join(texts[: len(shown) + 1])) <= _WIDEST:
        shown.append(texts[len(shown)])
    if more := len(texts) - len(shown):
        where = " elsewhere" if 0 < cited <= len(shown) else ""
        shown.append(f"and {count(more, 'more edit')}{where}")
    return "; ".join(shown)


def _slide(keys: Sequence[tuple[str, ...]], start: int, end: int) -> int:
    """How far down to move added or removed lines, so that they start with a block's opening.

    Between two blocks that end alike, `} if (new) { …` is as short a diff as `if (new) { … }`.
    """
    depth = best = lowest = 0
    for by, (first, following) in enumerate(zip(keys[start:end], keys[end:], strict=False), 1):
        if first != following:
            break
        depth += _depth(first)
        if depth < lowest:
            best, lowest = by, depth
    return best


def _of_block(old: Sequence[Line], new: Sequence[Line]) -> Iterator[Edit | _Run]:
    """For lines that were replaced by others. Either side may be empty."""
    if (small := _within_lines(old, new)) is not None:
        yield from small
        return
    at_old = at_new = 0
    for a, b in [*_pairs(old, new), (len(old), len(new))]:
        yield from _replacement(old[at_old:a], new[at_new:b])
        if a < len(old):
            small = _within_lines([old[a]], [new[b]])
            yield from _replacement([old[a]], [new[b]]) if small is None else small
        at_old, at_new = a + 1, b + 1


def _replacement(old: Sequence[Line], new: Sequence[Line]) -> list[_Run]:
    return [run for run in (_Run("-", old, new), _Run("+", new, old)) if run.lines]


def _pairs(old: Sequence[Line], new: Sequence[Line]) -> Iterator[tuple[int, int]]:
    """The old and new lines that are versions of each other, in order."""
    if not (old and new) or max(len(old), len(new)) > _MAX_PAIRED:
        return
    old_keys, new_keys = ([line.key[:_MAX_TOKENS] for line in side] for side in (old, new))
    start = 0
    for a, key in enumerate(old_keys):
        likeness = [SequenceMatcher(None, key, other).ratio() for other in new_keys[start:]]
        if max(likeness, default=0) >= 0.65:
            start += likeness.index(max(likeness)) + 1
            yield a, start - 1


def _within_lines(old: Sequence[Line], new: Sequence[Line]) -> list[Edit] | None:
    """The few tokens that differ; None if they are more than a few, or make whole lines."""
    a, b = _tokens(old), _tokens(new)
    if not (a and b) or max(len(a), len(b)) > _MAX_TOKENS:
        return None
    matcher = SequenceMatcher(None, [t.key for t in a], [t.key for t in b], False)
    changes: list[_Change] = []
    for tag, i, j, m, n in matcher.get_opcodes():
        if tag == "equal":
            continue
        if changes and _goes_on(a, b, changes[-1], i):
            last = changes.pop()
            i, m = last.old.start, last.new.start
        changes.append(_Change(range(i, j), range(m, n)))
    sizes = [max(len(each.old), len(each.new)) for each in changes]
    if len(old) != len(new) and sum(sizes) > _SMALL / 3:
        return None
    if max(sizes, default=0) > _SMALL or matcher.ratio() < 0.5:
        return None
    was, now = ([line.secret.split() for line in side if line.secret] for side in (old, new))
    if not changes and was != now:
        return [Edit(f"another secret in {_joined(new)}", [old[0].number], [new[0].number])]
    return [_edit(a, b, each) for each in changes]


def _goes_on(a: list[_Token], b: list[_Token], last: _Change, start: int) -> bool:
    """Whether a change at `a[start]` is so near the `last` that the two are one edit."""
    gap = start - last.old.stop
    if _depth(a[at].key for at in last.old) != _depth(b[at].key for at in last.new):
        return gap < _CONTEXT  # It may close what the last one opened, as in `x → copy(x)`.
    lines = {a[min(at, len(a) - 1)].line for at in (last.old.stop, start)}
    return gap < (4 if len(lines) == 1 else 2)


def _edit(a: list[_Token], b: list[_Token], change: _Change) -> Edit:
    """For `a[i:j]`, which became `b[m:n]`, with enough around it to tell where."""
    i, j, m, n = change.old.start, change.old.stop, change.new.start, change.new.stop
    old, new = [t.line for t in a[min(i, len(a) - 1) : j + 1]], [t.line for t in b[m : n + 1]]
    core = f"{_text(a[i:j])} → {_text(b[m:n])}"
    opener = _bracket(a[:i][::-1], _OPENERS, _CLOSERS)
    closer = _bracket(a[j:], _CLOSERS, _OPENERS)
    is_argument = opener and closer and a[i - 1].key in (*_OPENERS, ",")
    if j - i == n - m == 1 and a[i].is_word and b[m].is_word and not is_argument:
        return Edit(f"{_text(a[_word_before(a, i) : j])} → {_text(b[m:n])}", old[:1], new[:1], core)
    before, after = (min(opener + 1, i), closer) if opener and closer else _near(a, change.old)
    if before > 1 and a[i - before].key in ".,)":
        before -= 1
    # Each side has its own context, as another edit may lie in it.
    sides = _excerpt(a, i - before, j + after), _excerpt(b, max(m - before, 0), n + after)
    return Edit(" → ".join(sides), old, new, core if i < j and m < n else "")


def _word_before(tokens: list[_Token], index: int) -> int:
    """Where the word before a token starts, if it is near and on its line; else the token."""
    near = range(index - 1, max(index - 5, -1), -1)
    start = next((at for at in near if tokens[at].is_word), index)
    return start if tokens[start].line == tokens[index].line else index


def _near(tokens: list[_Token], changed: range) -> tuple[int, int]:
    """How many tokens to show before and after a change. Other lines are other statements."""
    start, stop = changed.start, changed.stop
    lines = {token.line for token in tokens[start:stop] or tokens[max(start - 1, 0) : start + 1]}
    before = sum(token.line in lines for token in tokens[:start])
    after = sum(token.line in lines for token in tokens[stop : stop + 3])
    return before if before <= _CONTEXT else 3, after


def _excerpt(tokens: list[_Token], start: int, stop: int) -> str:
    """Some tokens, and the rest of any string that they cut."""
    first, last = start, stop
    while first < len(tokens) and tokens[first].is_in_string:
        first -= 1
    while last < len(tokens) and tokens[last].is_in_string:
        last += 1
    is_start_long = len(_text(tokens[first:start])) > _WIDEST_REST
    is_end_long = len(_text(tokens[stop:last])) > _WIDEST_REST
    text = _text(tokens[start if is_start_long else first : stop if is_end_long else last])
    text = f"…{text}" if is_start_long else text
    return f"{text.removesuffix('…')}…" if is_end_long else text


def _depth(keys: Iterable[str]) -> int:
    """How many more brackets they open than close."""
    return sum((key in _OPENERS) - (key in _CLOSERS) for key in keys)


def _bracket(tokens: list[_Token], wanted: Sequence[str], other: Sequence[str]) -> int:
    """How far off the first unmatched bracket is; 0 if none is near."""
    depth = 0
    for distance, token in enumerate(tokens[:_CONTEXT], 1):
        depth += (token.key in other) - (token.key in wanted)
        if depth < 0:
            return distance
    return 0


def _reindented(
    old: Sequence[Line],
    new: Sequence[Line],
    matcher: SequenceMatcher[tuple[str, ...]],
    edits: list[Edit],
) -> list[Edit]:
    """Statements that left or entered a block, which only their indentation shows."""
    twins: dict[int | None, int | None] = {None: None}  # each old line's index, and its new one
    for _, i, j, m, n in matcher.get_opcodes():
        if j - i == n - m:
            twins.update(zip(range(i, j), range(m, n), strict=True))
    was, now, kept = _parents(old), _parents(new), set(twins.values())
    for a, c in twins.items():
        if a is None or c is None or was[a] not in twins or now[c] not in kept:
            continue  # A header that came or went is an edit already.
        parents = [side[at] for side, at in ((old, was[a]), (new, now[c])) if at is not None]
        counts = not edits or any(line.text.rstrip().endswith(":") for line in parents)
        if counts and twins[was[a]] != now[c] and old[a].key[0] == new[c].key[0]:
            return [Edit(f"re-indented: {_joined([new[c]])}", [old[a].number], [new[c].number])]
    return []


def _parents(lines: Sequence[Line]) -> list[int | None]:
    """For each line, the index of the last one above it that is indented less."""
    indents = [len(line.text) - len(line.text.lstrip()) for line in lines]
    found: list[int | None] = []
    for at, indent in enumerate(indents):
        parent = at - 1 if at else None
        while parent is not None and indents[parent] >= indent:
            parent = found[parent]
        found.append(parent)
    return found


def _tokens(lines: Sequence[Line]) -> list[_Token]:
    """Without what a formatter chooses: semicolons, commas that end a list's last line, quotes."""
    found = [token for line in lines for token in _tokens_in(line)]
    return [
        token
        for token, after in zip_longest(found, found[1:])
        if token.key not in (",", ";")
        or (token.key == "," and after and (after.key not in _CLOSERS or after.line == token.line))
    ]


def _tokens_in(line: Line) -> Iterator[_Token]:
    """In a string, spaces and signs are part of the value."""
    text = " " + line.text.strip()
    quoted = {at for each in _STRING.finditer(text) for at in range(each.start() + 1, each.end())}
    for match in _TOKEN.finditer(text):
        spelled, word = match[0], match[0].strip()
        key, space = word.replace("'", '"'), spelled.removesuffix(word)
        if is_in_string := match.start() in quoted:
            key += space + ("\0" if word in ",;" else "")
            spelled = spelled if space == " " else "␣" * len(space) + word
        yield _Token(spelled, key, line.number, is_in_string)


def _text(tokens: Sequence[_Token]) -> str:
    return clip(_tight("".join(token.spelled for token in tokens)), _WIDEST_EDIT)


def _joined(lines: Sequence[Line], other: Sequence[Line] = ()) -> str:
    """A long start that `other` shares is left out, or both would be cut before they differ."""
    text, theirs = (_tight(" ".join(line.text for line in side)) for side in (lines, other))
    shared = sum(takewhile(bool, map(str.__eq__, text, theirs)))
    if shared > _WIDEST_EDIT / 2 and max(len(text), len(theirs)) > _WIDEST_EDIT:
        text = "…" + text[shared - _WIDEST_EDIT // 4 :]
    is_cut = len(text) > _WIDEST_EDIT and len(lines) > 1
    return clip(text, _WIDEST_EDIT) + (f" ({len(lines):,} lines)" if is_cut else "")


def _tight(text: str) -> str:
    """On one line, as if it had been written so."""
    return re.sub(r"(?<=[(\[]) |,? (?=[)\]])", "", " ".join(text.split()))
