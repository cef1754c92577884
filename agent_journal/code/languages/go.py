"""Go."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import pairwise, takewhile

from agent_journal.code.data import GoDirective, ParseError, parse_go_mod
from agent_journal.code.languages import Language
from agent_journal.code.layouts import Layout, below, cached_method, join, parent, upwards
from agent_journal.code.syntax import import_reading, rewrites, tree
from agent_journal.code.syntax.definitions import SimpleFinder
from agent_journal.code.syntax.expressions import Dialect
from agent_journal.code.syntax.import_reading import Collector, Import, Imported, Naming, keyword
from agent_journal.code.syntax.lexer import NAME, QUOTED, Lexer, Respelling, word_set
from agent_journal.code.syntax.rewrites import Item
from agent_journal.code.syntax.table import DefinitionNodes, LanguageTable, Scoping
from agent_journal.code.syntax.tree import Node, find_child, name_text, named_children, text
from agent_journal.model.lazy_pattern import lazy_pattern

_DIRECTIVE = lazy_pattern(rb"//(?:go:(?!generate|build)|export )")
_STRINGS = word_set("interpreted_string_literal raw_string_literal")
_PLACES = word_set("index_expression selector_expression parenthesized_expression unary_expression")


def _type_name(node: Node | None) -> Node | None:
    """`T` in `*pkg.T[K]`."""
    while node and node.named_child_count:
        inner = node.child_by_field_name("type") or node.child_by_field_name("name")
        node = inner or node.named_child(0)
    return node


def _method(node: Node) -> Iterator[DefinitionNodes]:
    name, receivers = find_child(node, "name"), find_child(node, "receiver")
    if receivers and (receiver := find_child(receivers, "parameter_declaration")):
        path = (name_text(_type_name(receiver)), name_text(name))
        found = DefinitionNodes("method", node, name, find_child(node, "body"), path=path)
        own = text(receiver.child_by_field_name("name"))
        yield replace(found, receiver=own, outer_signature=_directives(node))


def _directives(node: Node) -> list[Item]:
    """The comments before a declaration that are its attributes, such as `//go:embed`."""
    if node.prev_sibling and node.prev_sibling.type == "var" and node.parent:
        node = node.parent
    comments = takewhile(lambda each: each.type == "comment", tree.preceding(node))
    return [text(each).split() for each in comments if _DIRECTIVE.match(text(each))]


def _declared(kind: str, spec: Node, name: Node) -> DefinitionNodes:
    """One name of `a, b T = 1, 2`, without the others."""
    names = [each for each in spec.children_by_field_name("name") if each.is_named]
    value = find_child(spec, "value")
    values = named_children(value) if value else []
    if len(names) < 2 or len(values) not in (0, len(names)):
        return DefinitionNodes(kind, spec, name, value=value)
    value = values[names.index(name)] if values else None
    rest = [child for child in spec.children if child.start_byte >= names[-1].end_byte]
    own_declaration = [name, *rest[:-1], value] if value else [name, *rest]
    return DefinitionNodes(kind, spec, name, value=value, own_declaration=own_declaration)


def _names(node: Node) -> list[Node]:
    return [n for n in node.children_by_field_name("name") if n.is_named and text(n) != b"_"]


def _variables(node: Node) -> Iterator[DefinitionNodes]:
    for name in _names(node):
        found = _declared("variable", node, name)
        yield replace(found, outer_signature=[*_directives(node), b"var"])


def _constants(node: Node) -> Iterator[DefinitionNodes]:
    """A constant without a value repeats the last one, and `iota` is its position."""
    written: Node | None = None
    for position, spec in enumerate(named_children(node)):
        value = find_child(spec, "value")
        written = spec if value else written
        repeated = [n for f in ("type", "value") if written and (n := find_child(written, f))]
        implied: list[Item] = [] if value else [*repeated]
        if repeated and b"iota" in text(repeated[-1]):
            implied.append(b"%d" % position)
        for name in _names(spec):
            found = _declared("constant", spec, name)
            # Names that repeat several values differ only in their place among them.
            found.own_declaration = found.own_declaration if value else ()
            yield replace(found, outer_signature=[b"const"], implied=implied)


def _fields(node: Node) -> Iterator[DefinitionNodes]:
    if not node.child_by_field_name("name"):  # An embedded field goes by its type.
        yield DefinitionNodes("field", node, _type_name(find_child(node, "type")))
    yield from (_declared("field", node, name) for name in _names(node))


def _is_assigned(path: Sequence[Node]) -> bool:
    """Whether `x` is written to, as in `x = 1`, `x[k] += 1`, `x.n++` or `*x = y`."""
    if path[-1].type != "identifier":
        return False
    for node, outer in pairwise(reversed(path)):
        if outer.type in ("inc_statement", "dec_statement"):
            return True
        if node.type == "expression_list":
            return node == outer.child_by_field_name("left") and not tree.has_child(outer, ":=")
        is_operand = outer.type in _PLACES and node != outer.child_by_field_name("index")
        if not is_operand and outer.type != "expression_list":
            break
    return False


def _string(node: Node) -> Sequence[Item]:
    raw = node.type == "raw_string_literal"
    return [b'"' + text(node)[1:-1]] if raw else rewrites.quoted(node)


def _parentheses_matter(node: Node, inner: Node) -> bool:
    """In `(<-chan T)(x)` and `chan (<-chan T)`, they say what the arrow belongs to."""
    arrow = inner.type == "channel_type" and text(inner).startswith(b"<-")
    return arrow and (
        tree.parent_type(node) == "channel_type"
        or tree.next_sibling_type(node) in ("(", "argument_list")
    )


def _signature(node: Node) -> Sequence[Item]:
    """A single result needs no parentheses."""
    result = node.child_by_field_name("result")
    if result is None or result.type != "parameter_list":
        return node.children
    return [rewrites.lone_child(child) if child == result else child for child in node.children]


_RESPELLINGS = (
    # `new` takes any expression.
    Respelling(
        rb"(new)\((?![A-Za-z_][\w.]*\)|[*\[]|(?:map|struct|chan|func|interface)\b|[\w.]+\[[^()]*\]\))",
        NAME,
    ),
    Respelling(rb"func \([^()]*\) \w+(\[(?:[^\[\]]|\[[^\[\]]*\])*\])\("),  # A generic method.
)


TABLE = LanguageTable(
    grammar="tree_sitter_go",
    lexer=Lexer(strings=QUOTED + rb"|`[^`]*+`"),
    methods_need_receiver=True,
    is_assigned=_is_assigned,
    respellings=_RESPELLINGS,
    switches=rb"//go:build\b",
    scoping=Scoping(
        functions="function_declaration method_declaration func_literal",
        declarations="short_var_declaration.left var_spec.name const_spec.name "
        "range_clause.left/:= receive_statement.left/:= method_declaration.receiver "
        "func_literal.parameters",
        exposed="keyed_element.key",
    ),
    definitions={
        "function_declaration": SimpleFinder("function", outer_signature=_directives),
        "method_declaration": _method,
        "method_elem": SimpleFinder("method"),
        "type_spec": SimpleFinder("type", body="type"),
        "type_alias": SimpleFinder("type", value="type"),
        "const_declaration": _constants,
        "var_spec": _variables,
        "field_declaration": _fields,
    },
    skipped=word_set("block parameter_list expression_list import_declaration"),
    ignored=word_set("comment ;"),
    rewrites={
        **dict.fromkeys(_STRINGS, _string),
        "int_literal": rewrites.number_or_octal,
        "float_literal imaginary_literal": rewrites.number,
        "parenthesized_expression parenthesized_type": rewrites.parentheses(_parentheses_matter),
        "const_declaration var_spec_list type_declaration": rewrites.unwrap,
        "function_declaration method_declaration method_elem": _signature,
        "func_literal function_type": _signature,
        "binary_expression": rewrites.concatenation("+", _STRINGS, _string),
        "statement_list": lambda node: rewrites.statements(named_children(node)),
        "for_clause expression_switch_statement": rewrites.keep_semicolons,
    },
)


# Imports, and where they lead.


@import_reading.by_query("go", keyword(b"import"), "[(import_declaration) (import_spec)] @import")
def read_imports(nodes: list[Node], found: Collector) -> None:
    for path in filter(None, (node.child_by_field_name("path") for node in nodes)):
        module = text(path)[1:-1].decode()
        found.add(path.start_byte, f'import "{module}"', module)


_Module = tuple[str, str]  # its import path and its folder


class GoLayout(Layout):
    """Go's packages: a module's path from go.mod, and then the folders below that file."""

    def names(self, path: str, imp: Import) -> Sequence[str]:
        if not imp.module.startswith("."):
            return [imp.module]
        folder = join(parent(path), imp.module)
        rests = ((name, below(folder, root)) for name, root in self._visible(parent(path)))
        return [join(name, rest) for name, rest in rests if rest is not None][:1]

    def nearby(self, path: str, imp: Import) -> Sequence[str]:
        if imp.module.startswith("."):
            return [f"{join(parent(path), imp.module)}/"]
        vendored = join(self.files.nearest(parent(path), "go.mod") or "", "vendor", imp.module)
        folders = [*_folders(self._visible(parent(path)), imp.module), vendored]
        return [f"{folder}/" for folder in folders if self.files.is_folder(folder)][:1]

    def elsewhere(self, path: str, imp: Import) -> Sequence[str]:
        # A path without a host is in the standard library, or in a module that go.mod names.
        others = self._all_modules if "." in imp.module.partition("/")[0] else []
        folders = _folders([*self._visible(parent(path)), *others], imp.module)
        return [f"{folder}/" for folder in folders[:1]]

    def endings(self, path: str, imp: Import) -> Sequence[str]:
        """Without a go.mod, the repository may go by any name with a host."""
        parts = imp.module.split("/")
        is_unknown = "." in parts[0] and not self._visible(parent(path))
        return ["/".join(parts[at:]) for at in range(1, len(parts)) if is_unknown]

    @cached_method
    def _directives(self, folder: str, name: str) -> list[GoDirective]:
        """Those that can be read: a block that is left open hides none."""
        found: list[GoDirective] = []
        with suppress(ParseError):
            found.extend(parse_go_mod(self.files.text(join(folder, name))))
        return [each for each in found if each.words and each.verb != "require"]

    def _module_in(self, folder: str) -> list[_Module]:
        directives = self._directives(folder, "go.mod")
        return [(each.words[0], folder) for each in directives if each.verb == "module"][:1]

    @cached_method
    def _visible(self, folder: str) -> list[_Module]:
        """The modules around a folder, and those that their go.mod or go.work points to."""
        modules: list[_Module] = []
        for up in upwards(folder):
            modules += self._module_in(up)
            for each in (*self._directives(up, "go.work"), *self._directives(up, "go.mod")):
                if each.verb == "use":
                    modules += self._module_in(join(up, each.words[0]))
                elif each.replacement and each.replacement[0].startswith("."):
                    modules.append((each.words[0], join(up, each.replacement[0])))
        return modules

    @cached_property
    def _all_modules(self) -> list[_Module]:
        paths = (path for path in self.files.named("go.mod") if "/testdata/" not in f"/{path}")
        return [module for path in paths for module in self._module_in(parent(path))]


def _folders(modules: Iterable[_Module], package: str) -> list[str]:
    """The folder of a package in each module that it could be in, the most specific one first."""
    longest_first = sorted(modules, key=lambda module: -len(module[0]))
    rests = ((root, below(package, name)) for name, root in longest_first)
    return [join(root, rest) for root, rest in rests if rest is not None]


def _imported(declaration: Node) -> Iterator[Imported]:
    """Without an alias, a package is taken to be named as its path ends, less `go-` or `/v2`."""
    source = text(declaration.parent)
    for spec in named_children(find_child(declaration, "import_spec_list") or declaration):
        module = name_text(find_child(spec, "path"))
        usual = re.sub(r"^go-|[.-]go$", "", re.sub(r"[./]v\d+$", "", module).rpartition("/")[2])
        # Every import is used. So if the usual name is not, the package has some other one.
        is_used = re.search(keyword(re.escape(usual.encode()), rb"\.(?!v\d)"), source)
        name = name_text(find_child(spec, "name")) or (usual if is_used else ".")
        yield Imported(spec, {".": "*", "_": ""}.get(name, name), module)


_NAMING = Naming(
    "go", "import_declaration", _imported, own_module=".", shares_package=True, globs_pass_on=True
)
LANGUAGE = Language(
    TABLE,
    Dialect(levels=("+ - | ^", "* / % << >> &"), raw_quotes="`", nulls="nil"),
    read_imports,
    GoLayout,
    naming=_NAMING,
)
