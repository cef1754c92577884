"""A named member of an expression: a keyword argument, a key, or a field of a struct."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from agent_journal.code.values.tokens import CLOSERS, OPENERS, NotLiteral, Token

_SEPARATORS = frozenset([":", "=", "=>", "to"])
_KEY_MARKS = frozenset(".:[]")  # as in `.a = 1`, `:a => 1` and `["a"] = 1`
_SPREADS = frozenset(["**", "...", ".."])
_MAX_DEPTH = 16


def member(tokens: Sequence[Token], path: str, depth: int = 0) -> Sequence[Token] | None:
    """The expression at a dotted path; None if there is none. Raises NotLiteral."""
    items = list(_items(tokens))
    if not any(token.text in OPENERS for token in tokens) or depth > _MAX_DEPTH:
        raise NotLiteral
    keyed = [_key_and_value(item) for item in items]
    if [token.text for token in tokens[:3]] == ["Map", ".", "of"]:
        keyed = [(_key(key), value) for key, value in zip(items[::2], items[1::2], strict=False)]
    found = [
        (index, key, value)
        for index, (key, value) in enumerate(keyed)
        if key and (path == key or path.startswith(f"{key}."))
    ]
    # What is spread after a member may replace it. Rust's `..base` only fills the gaps.
    later = items[found[0][0] :] if found else items
    if len(found) > 1 or any(i[0].text in _SPREADS - {".." if found else ""} for i in later):
        raise NotLiteral
    if found:
        _, key, value = found[0]
        return value if key == path else member(value, path[len(key) + 1 :], depth + 1)
    if any(key for key, _ in keyed) or (not items and tokens[-1].text != ")"):
        return None
    if len(items) != 1:
        raise NotLiteral
    return member(items[0], path, depth + 1)  # `Object.freeze({...})`


def _items(tokens: Sequence[Token]) -> Iterator[Sequence[Token]]:
    """What stands between the commas of the last outermost brackets."""
    depth, items = 0, list[list[Token]]()
    for token in tokens:
        depth -= token.text in CLOSERS
        if depth == 0 and token.text in OPENERS:
            items = [[]]
        elif depth == 1 and token.text == ",":
            items.append([])
        elif depth > 0:
            items[-1].append(token)
        depth += token.text in OPENERS
    return filter(None, items)


def _key_and_value(item: Sequence[Token]) -> tuple[str, Sequence[Token]]:
    for index, token in enumerate(item[1:4], 1):
        if token.text in _SEPARATORS:
            return _key(item[:index]), item[index + 1 :]
    return "", item


def _key(tokens: Sequence[Token]) -> str:
    words = [token.text for token in tokens if token.text not in _KEY_MARKS]
    return words[0].strip("\"'`") if len(words) == 1 else ""
