"""Ruby."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from agent_journal.code.languages import Language
from agent_journal.code.layouts import Layout, after_folders, join, parent, under_roots
from agent_journal.code.syntax import import_reading, rewrites, tree
from agent_journal.code.syntax.definitions import SimpleFinder
from agent_journal.code.syntax.expressions import Dialect
from agent_journal.code.syntax.import_reading import NOT_LITERAL, Collector, Import, by_query
from agent_journal.code.syntax.lexer import PARENTHESES, QUOTED, Lexer, Respelling, word_set
from agent_journal.code.syntax.rewrites import Item
from agent_journal.code.syntax.table import DefinitionNodes, LanguageTable, Precedence, Scoping
from agent_journal.code.syntax.tree import Node, find_child, name_text, named_children, text
from agent_journal.model.lazy_pattern import lazy_pattern

_ACCESSORS = word_set("attr attr_reader attr_writer attr_accessor")
_ASSOCIATIONS = word_set("belongs_to has_one has_many has_and_belongs_to_many")
_BINDERS = tuple(word_set("parameter parameters assignment assignment_list pattern variable for"))
_SCOPES = word_set("method singleton_method class module")
_HEREDOC = rb"<<[-~]?[\"']?(?P<tag>[A-Z_]+)\b(?s:.*?)\n[ \t]*(?P=tag)(?=\n)"
_double_quoted = rewrites.interpolated("interpolation")


def _path(name: str) -> tuple[str, ...]:
    return tuple(filter(None, name.split("::")))


def _method(node: Node) -> Iterator[DefinitionNodes]:
    found = DefinitionNodes("function", node, find_child(node, "name"), find_child(node, "body"))
    call = node.parent and node.parent.parent
    if call and call.type == "call":  # `private def ...`
        found.outer_signature = [text(find_child(call, "method"))]
    found.leading = _sorbet_signature(call if call and call.type == "call" else node)
    found.trailing = _heredocs(node)
    yield found


def _sorbet_signature(method: Node) -> tuple[Node, ...]:
    before = method.prev_named_sibling
    while before and before.type == "comment":
        before = before.prev_named_sibling
    signs = before and before.type == "call" and name_text(find_child(before, "method")) == "sig"
    return (before,) if before and signs else ()


def _heredocs(node: Node) -> list[Node]:
    """The grammar puts a heredoc's text after the statement that opens it."""
    bodies = []
    after = node.next_named_sibling
    while after and after.type in ("heredoc_body", "comment"):
        bodies += [after] if after.type == "heredoc_body" else []
        after = after.next_named_sibling
    if after is None and node.parent and node.parent.type == "body_statement":
        bodies += _heredocs(node.parent)
    return bodies


def _assignment(node: Node) -> Iterator[DefinitionNodes]:
    target, value = find_child(node, "left"), find_child(node, "right")
    if target is None:
        return
    names = named_children(target) if target.type == "left_assignment_list" else [target]
    values = named_children(value) if value and value.type == "right_assignment_list" else []
    spread = any(each.type in ("rest_assignment", "splat_argument") for each in names + values)
    for position, name in enumerate(names):
        path = _path(name_text(name).lstrip("@$"))
        found = DefinitionNodes("constant", node, name, value=value, path=path, encloses=False)
        if len(names) == len(values) and not spread:
            found.value, found.own_declaration = values[position], [name, b"=", values[position]]
        if name.type == "constant" and value and _makes_a_class(value):
            found.kind, found.encloses = "class", True
        if name.type in ("instance_variable", "class_variable"):
            found.kind, found.on_instance, found.precedence = "field", True, _precedence(node)
        elif name.type not in ("constant", "scope_resolution", "global_variable"):
            continue
        found.trailing = _heredocs(node)
        yield found


def _makes_a_class(call: Node) -> bool:
    maker = b"%b.%b" % (text(find_child(call, "receiver")), text(find_child(call, "method")))
    return maker in (b"Struct.new", b"Class.new", b"Module.new", b"Data.define")


def _precedence(assignment: Node) -> Precedence:
    method = tree.enclosing(assignment, "method", "singleton_method")
    later = method and name_text(find_child(method, "name")) != "initialize"
    return Precedence.MENTIONS if later else Precedence.INITIALISES


def _macro(node: Node) -> Iterator[DefinitionNodes]:
    """Methods that a call defines."""
    method, arguments = find_child(node, "method"), node.child_by_field_name("arguments")
    called = name_text(method)
    scope = called == "scope" and arguments and tree.has_child(arguments, "lambda")
    defines = scope or called in _ASSOCIATIONS or called in ("define_method", "alias_method")
    if not defines and called not in _ACCESSORS:
        return
    names = tree.children_of_type(arguments, "simple_symbol") if arguments else []
    for name in names if called in _ACCESSORS else names[:1]:
        path = (name_text(name).lstrip(":"),)
        if called in _ACCESSORS:
            yield DefinitionNodes("field", name, name, path=path, outer_signature=[called.encode()])
        else:
            yield DefinitionNodes("method", node, name, find_child(node, "block"), path=path)


def _string(node: Node) -> Sequence[Item]:
    if node.type == "chained_string":
        parts = [part for string in named_children(node) for part in _string(string)]
        return rewrites.joined(rewrites.map_texts(lambda part: part.removeprefix(b'"'), parts))
    quote = text(node)[:1]
    if quote == b"'":
        return rewrites.single_quoted(node)
    return _double_quoted(node) if quote == b'"' else rewrites.verbatim(node)


def _heredoc(node: Node) -> Sequence[Item]:
    """The indentation of the last line is layout, and under `<<~` that of all lines."""
    content, _, tag = text(node).rpartition(b"\n")
    if _strips_indentation(node, tag.strip()):
        content = rewrites.dedented(content)
    return [b"`" + content]


def _strips_indentation(body: Node, tag: bytes) -> bool:
    opener = re.compile(rb"<<([-~]?)[\"'`]?%b(?!\w)" % re.escape(tag))
    for around in tree.ancestors(body):
        if marks := opener.findall(text(around), 0, body.start_byte - around.start_byte):
            return bool(marks[-1] == b"~")
    return False


def _call(node: Node) -> Sequence[Item]:
    """Empty parentheses only count where the bare name is a constant, a variable or `super`."""
    arguments = node.child_by_field_name("arguments")
    if arguments is None or named_children(arguments):
        return node.children
    method = node.child_by_field_name("method")
    if method is None or method.type != "identifier":
        return node.children
    if node.child(0) == method and node.child_count == 2:
        around = (each for each in tree.ancestors(node) if each.type in _SCOPES or not each.parent)
        if text(method) in _variables(next(around, node)):
            return node.children
    return [child for child in node.children if child != arguments]


@lru_cache(maxsize=8)
def _variables(scope: Node) -> set[bytes]:
    """The names that are given a value anywhere in a method, a class or a file."""
    names, pending = set[bytes](), [scope]
    while pending:
        node = pending.pop()
        inner = node.named_children
        if node.type.endswith(_BINDERS):
            has_value = node.type.endswith(("assignment", "parameter"))
            names.update(map(text, inner[:1] if has_value else inner))
        pending += inner
    return names


def _parentheses_matter(node: Node, inner: Node) -> bool:
    """`(a&.b).c` does not skip `c`, and `(begin ... end) while` tests first."""
    if inner.type == "begin":
        return tree.next_sibling_type(node) in ("while", "until")
    while inner.type in ("call", "element_reference"):
        if tree.has_child(inner, "&."):
            return tree.next_sibling_type(node) in (".", "[")
        inner = inner.children[0]
    return False


def _block_parameters(node: Node) -> Sequence[Item]:
    """`|a,|` takes the first item, and `|;a|` takes nothing."""
    has_locals = node.child_by_field_name("locals")
    return rewrites.keep_semicolons(node) if has_locals else rewrites.keep_commas(node)


def _arguments(node: Node) -> Sequence[Item]:
    """Parentheses are optional, but `super()` is not `super`."""
    return [b"(", *rewrites.unwrap(node), b")"]


def _block(node: Node) -> Sequence[Item]:
    return [b"{", *tree.children(node)[1:-1], b"}"]


def _pair(node: Node) -> Sequence[Item]:
    """`:a => 1` is `a: 1`, and `a:` is `a: a`."""
    key, *rest = tree.children(node)
    if key.type == "hash_key_symbol" and find_child(node, "value") is None:
        return [key, *rest, text(key)]
    if key.type == "simple_symbol":
        return [text(key)[1:], b":", *rest[1:]]
    return node.children


_RESPELLINGS = (
    # A line may start with the operator that joins it to the one above.
    Respelling(rb"\n[ \t]*(&&|\|\|) ", after=rb"(?!\\$).*"),
    # `def f = puts "a"`
    Respelling(
        rb"def +[\w.?!]+(?:%b)? *= *([a-z_][\w.]*[?!]?) +(?!if|unless|and|or|rescue|do)[\"':@\w]"
        % PARENTHESES
    ),
)


TABLE = LanguageTable(
    grammar="tree_sitter_ruby",
    lexer=Lexer(rb"#[^\n]*|(?m:^=begin(?s:.*?)^=end)", _HEREDOC + b"|" + QUOTED),
    respellings=_RESPELLINGS,
    scoping=Scoping(
        functions="method singleton_method",
        declarations="assignment.left operator_assignment.left exception_variable>identifier "
        "block.parameters do_block.parameters",
        has_block_scope=False,
        scopes="block do_block lambda",
        never_local=rb"_\d?|it",
        exposed="keyword_parameter singleton_class body_statement>method",
        reflection=rb"\b(?:binding|local_variables|\w*eval)\b",
        has_bare_calls=True,
    ),
    definitions={
        "class": SimpleFinder("class", path=_path),
        "module": SimpleFinder("module", path=_path),
        "method singleton_method": _method,
        "assignment operator_assignment": _assignment,
        "call": _macro,
        "alias": SimpleFinder(
            "method", body="", value="alias", path=lambda name: [name.lstrip(":")]
        ),
    },
    calls_without_parentheses=True,
    skipped=word_set("string heredoc_body"),
    ignored=word_set("comment ; empty_statement"),
    rewrites={
        "string chained_string": _string,
        "regex subshell delimited_symbol bare_string bare_symbol": rewrites.verbatim,
        "integer": rewrites.number_or_octal,
        "float": rewrites.number,
        "heredoc_body": _heredoc,
        "call": _call,
        "parenthesized_statements": rewrites.parentheses(_parentheses_matter),
        "method_parameters": lambda node: _arguments(node) if named_children(node) else [],
        "block do_block": _block,
        "then": rewrites.dropping("then"),
        "do": rewrites.dropping("do"),
        "argument_list": _arguments,
        "pair": _pair,
        "left_assignment_list": rewrites.keep_commas,  # `a, = list` takes the first item
        "block_parameters": _block_parameters,
        "binary": rewrites.concatenation(
            "+", word_set("string"), _string, "parenthesized_statements"
        ),
    },
)


# Imports: `require`, `require_relative`, `load` and `autoload`.
# A `module` that starts with `./` is relative to the file. Any other is on the load path.


_IMPORTS = """
(call method: (identifier) @_method arguments: (_)
  (#any-of? @_method "require" "require_relative" "require_dependency" "load" "autoload")) @import
"""
_STRING = rb""""[^"\n]*+"|'[^'\n]*+'|%[qQ]?(?:\([^()\n]*+\)|\{[^{}\n]*+\}|\[[^\[\]\n]*+\])"""
_OWN_FOLDER = rb"__dir__|File\.dirname\(\s*__FILE__\s*\)"
_ARGUMENT = lazy_pattern(
    rb"(?:(?P<plain>%(string)b)"
    rb"|File\.expand_path\(\s*(?P<expanded>%(string)b)\s*,\s*(?:%(folder)b|(?P<file>__FILE__))\s*\)"
    rb"|File\.join\(\s*(?:%(folder)b)(?P<joined>(?:\s*,\s*(?:%(string)b))++)\s*\)"
    rb"|(?:%(folder)b)\s*\+\s*(?P<added>%(string)b))(?![ \t]*+[+%%])"
    % {b"string": _STRING, b"folder": _OWN_FOLDER}
)


@by_query("ruby", rb"""\b(?:require\w*+|load|autoload)(?=[ \t("'])""", _IMPORTS)
def read_imports(nodes: list[Node], found: Collector) -> None:
    for call in nodes:
        method = find_child(call, "method") or call
        function, owner = name_text(method), name_text(find_child(call, "receiver")).lstrip(":")
        # `YAML.load "x"` is another method, but any module has `autoload`, whose path comes second.
        arguments = named_children(find_child(call, "arguments") or call)
        given = arguments[1:] if function == "autoload" else arguments
        if not given or (owner not in ("", "Kernel", "self") and function != "autoload"):
            continue
        argument = rewrites.inside_parentheses(given[0], "parenthesized_statements")
        if module := _module(function, text(argument)):
            shown = module.removeprefix("./") if function == "require_relative" else module
            found.add(method.start_byte, f'{function} "{shown}"', module)


def _module(function: str, source: bytes) -> str | None:
    """The path that an argument spells; None if code fills in a part of it."""
    argument = _ARGUMENT.match(source)
    if argument is None:
        return None
    strings = argument["plain"] or argument["expanded"] or argument["joined"] or argument["added"]
    path = "/".join(
        re.sub(rb"^%[qQ]?", b"", literal)[1:-1].decode() for literal in re.findall(_STRING, strings)
    )
    path, from_own_folder = re.subn(rf"^#\{{(?:{_OWN_FOLDER.decode()})\}}/", "", path)
    if "#{" in path or not path:
        return None
    if argument["file"]:
        path = path.removeprefix("../")
    if from_own_folder or not argument["plain"] or function == "require_relative":
        return "./" + path.removeprefix("./").lstrip("/")
    return path


class RubyLayout(Layout):
    """The load path is taken to hold the usual source folders above the file."""

    file_belongs_to_folder = True
    _ROOTS = ("lib", "app", "src", "test", "spec")

    def spell(self, name: str) -> str:
        return name.removesuffix(".rb")

    def names(self, path: str, imp: Import) -> Sequence[str]:
        if not imp.module.startswith("."):
            return [self.spell(imp.module)]
        return [*after_folders([self.spell(join(parent(path), imp.module))], ("lib", "src"))]

    def endings(self, path: str, imp: Import) -> Sequence[str]:
        return self.names(path, imp)

    def nearby(self, path: str, imp: Import) -> Sequence[str]:
        file = _ruby_file(imp)
        if not imp.module.startswith("."):
            return self.files.first_file([*under_roots(parent(path), self._ROOTS, file), file])
        beside = join(parent(path), file)
        if "relative" in imp.text:
            return [beside]
        # `require "./x"` starts from the working folder, which is mostly the root.
        return self.files.first_file([beside, join(file)]) or [beside]

    def elsewhere(self, path: str, imp: Import) -> Sequence[str]:
        return self.files.ending_with(f"/lib/{_ruby_file(imp)}", path)

    def in_sight(self, folder: str) -> tuple[str, ...]:
        return ("",)

    def autoloaded(self, name: str) -> str:
        is_rails = self.files.is_file("config/application.rb")
        return re.sub("[-_]", "", name.title()) if is_rails else ""


def _ruby_file(imp: Import) -> str:
    return imp.module if imp.module.endswith((".rb", ".rake")) else f"{imp.module}.rb"


_LOADERS = {b"require": rb"(?:_relative)?[ (]" + NOT_LITERAL, b"method": rb"\(:require"}
LANGUAGE = Language(
    TABLE,
    Dialect(
        "floor",
        floored_remainder=True,
        levels=("| ^", "&", "<< >>", "+ -", "* / %"),
        has_power=True,
        joins_neighbours=True,
        raw_quotes="'",
        interpolation=r"#[{$@]",
        nulls="nil",
    ),
    read_imports,
    RubyLayout,
    gap_finders=[import_reading.computed_imports(_LOADERS, lists=rb"%[wWiI][\[({<][^\])}>]*")],
)
