"""Gemfiles and gemspecs. They are programs, so this reads the usual ways to declare."""

from __future__ import annotations

import re
from typing import NamedTuple

from tree_sitter import Node

from agent_journal.code.manifests.reading import (
    Declarations,
    File,
    declare,
    join,
    mentions_other_purpose,
)
from agent_journal.code.syntax.tree import has_syntax_error, named_children, parse, text

_DECLARING = ("gem", "add_dependency", "add_runtime_dependency", "add_development_dependency")
_ADDING = ("push", "append", "prepend", "unshift", "insert", "concat", "merge!", "update", "store")
_SENT = r"send\W+(?:gem|add_\w*dependency)\b"
_FILE_BESIDE = re.compile(
    r"""File\.(?:expand_path\(['"]([\w./-]+)['"], __dir__|join\(__dir__, ['"]([\w./-]+)['"])\)"""
)
_TEXTS = ("string", "bare_string", "delimited_symbol", "bare_symbol")
_LISTS = ("array", "string_array", "symbol_array", "hash", "parenthesized_statements")
_MAX_DEPTH = 10
_MAX_CHOICES = 200


class _Scope(NamedTuple):
    groups: list[str]
    variables: dict[str, list[str]]  # a loop's variable has each value of the loop


def read(file: File, groups: tuple[str, ...] = ()) -> Declarations:
    root = parse("tree_sitter_ruby", file.text.encode())
    if has_syntax_error(root):
        file.whole_gap("malformed", "it is not valid Ruby")
    pending = [(root, _Scope([*groups], {}))]
    while pending:
        node, scope = pending.pop()
        if node.type in ("assignment", "operator_assignment") or _field(node, "operator") == "<<":
            _assign(scope, _field(node, "left"), _strings(node.child_by_field_name("right"), scope))
        elif node.type == "call":
            method, receiver = _field(node, "method"), _field(node, "receiver")
            if method in _ADDING:
                _assign(scope, receiver, [])
            elif method in _DECLARING or (method == "plugin" and not receiver):
                yield from _gems(node, method, scope, file)
            elif method.strip("_").endswith("send") and re.search(_SENT, _text(node)):
                file.whole_gap("unknown", "it declares through send")
            elif method == "gemspec":
                yield from _gemspecs(file, node, _strings(_arguments(node)[1].get("path"), scope))
            elif method in ("eval_gemfile", "instance_eval", "eval"):
                yield from _evaluated(node, scope, file)
            scope = _scope_inside(node, method, scope)
        elif _is_bare_gemspec(node):
            yield from _gemspecs(file, node, [])
        pending += ((child, scope) for child in reversed(node.named_children))


def _is_bare_gemspec(node: Node) -> bool:
    """Without arguments, the grammar takes the call for a variable."""
    is_in_call = node.parent is not None and node.parent.type == "call"
    return node.type == "identifier" and _text(node) == "gemspec" and not is_in_call


def _assign(scope: _Scope, name: str, values: list[str]) -> None:
    """Any branch may run, so a variable has each value that it is given, or none that is known."""
    earlier = scope.variables.get(name, values)
    known = earlier and values and len(earlier) < _MAX_CHOICES
    scope.variables[name] = list(dict.fromkeys(earlier + values)) if known else []


def _gemspecs(file: File, call: Node, folders: list[str]) -> Declarations:
    """A Gemfile's `gemspec` takes over what the gemspecs in its folder, or another, declare."""
    line = file.source.line(call.start_byte)
    for folder in (join(file.folder, each) for each in folders or ["."]):
        for path in file.reading.paths(folder):
            is_there = path.endswith(".gemspec") and path.rpartition("/")[0] == folder
            if is_there and (other := file.reading.open(path)):
                yield from other.follow(read(other), line)


def _evaluated(call: Node, scope: _Scope, file: File) -> Declarations:
    line, arguments = file.source.line(call.start_byte), _arguments(call)[0]
    paths = _strings(arguments[0], scope) if arguments else []
    if arguments and not paths:
        file.gap("missing", line, "the file that it runs is worked out by a program")
    is_optional = ".exist" in file.text.split("\n")[line - 1]  # as a Gemfile.local is
    for path in paths:
        other = file.beside(path) if is_optional else file.include(path, line)
        if other:
            declared = read(other, tuple(scope.groups))
            yield from other.follow(declared, line, " ".join(sorted({*scope.groups})))


def _gems(call: Node, method: str, scope: _Scope, file: File) -> Declarations:
    positional, options = _arguments(call)
    if not positional:
        return
    groups = [*scope.groups, *_strings(options.get("group") or options.get("groups"), scope)]
    runtime = method not in ("add_development_dependency", "plugin") and (
        not groups or not all(map(mentions_other_purpose, groups))
    )
    line = file.source.line(positional[0].start_byte)
    names = _strings(positional[0], scope)
    yield from (declare(name, line, runtime=runtime) for name in names)
    if not names:
        file.gap("computed", line, "a program works out the name", runtime=runtime)


def _scope_inside(call: Node, method: str, scope: _Scope) -> _Scope:
    block = call.child_by_field_name("block")
    if block is None:
        return scope
    if method == "group":
        positional, options = _arguments(call)
        groups = [name for node in positional for name in _strings(node, scope)]
        if _text(options.get("optional")) == "true":
            groups = ["optional"]
        return scope._replace(groups=[*scope.groups, *groups][:_MAX_CHOICES])
    if parameters := block.child_by_field_name("parameters"):
        values = _strings(call.child_by_field_name("receiver"), scope) if "each" in method else []
        for parameter in parameters.named_children:
            scope.variables[_text(parameter)], values = values, []
    return scope


def _arguments(call: Node) -> tuple[list[Node], dict[str, Node | None]]:
    argument_list = call.child_by_field_name("arguments")
    arguments = named_children(argument_list) if argument_list else []
    pairs = [
        pair
        for node in arguments
        for pair in (named_children(node) if node.type == "hash" else [node])
        if pair.type == "pair"
    ]
    positional = [node for node in arguments if node.type not in ("pair", "hash")]
    options = {
        _field(each, "key").strip(":\"'"): each.child_by_field_name("value") for each in pairs
    }
    return positional, options


def _strings(node: Node | None, scope: _Scope, depth: int = 0) -> list[str]:
    """The texts that an expression stands for, or that a list holds; none if any is unknown."""
    if node is None or depth > _MAX_DEPTH:
        return []
    if node.type in ("simple_symbol", "hash_key_symbol", "string_content"):
        return [_text(node).removeprefix(":")]
    if node.type in ("identifier", "constant"):
        return scope.variables.get(_text(node), [])
    if node.type == "pair":
        return _strings(node.child_by_field_name("key"), scope, depth + 1)
    if node.type == "call" and _field(node, "method") in ("freeze", "to_s"):
        return _strings(node.child_by_field_name("receiver"), scope, depth + 1)
    if node.type == "call" and (beside := _FILE_BESIDE.fullmatch(_text(node))):
        return [beside[1] or beside[2]]
    if node.type not in (*_TEXTS, *_LISTS, "interpolation"):
        return []
    parts = [_strings(child, scope, depth + 1) for child in named_children(node)]
    texts = [""] if node.type in _TEXTS and parts else []
    for part in parts:
        texts = [a + b for a in texts for b in part] if node.type in _TEXTS else texts + part
        if not part or len(texts) > _MAX_CHOICES or max(map(len, texts)) > _MAX_CHOICES:
            return []
    return texts


def _field(node: Node, name: str) -> str:
    return _text(node.child_by_field_name(name))


def _text(node: Node | None) -> str:
    return text(node).decode(errors="replace")
