"""C#."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from agent_journal.code import layouts
from agent_journal.code.languages import Language
from agent_journal.code.layouts import basename, below, cached_method, join, parent, upwards
from agent_journal.code.syntax import import_reading, lexer, rewrites, tree
from agent_journal.code.syntax.definitions import SimpleFinder, enum_members, record_components
from agent_journal.code.syntax.expressions import OVERFLOWING, Dialect
from agent_journal.code.syntax.import_reading import Collector, Import, Imported, Naming, keyword
from agent_journal.code.syntax.lexer import NAME, QUOTED, WORD, Lexer, Respelling, word_set
from agent_journal.code.syntax.repair import blanked
from agent_journal.code.syntax.rewrites import Item, Rewrite
from agent_journal.code.syntax.table import DefinitionNodes, LanguageTable, Scoping
from agent_journal.code.syntax.tree import Node, children, find_child, name_text, text
from agent_journal.model.lazy_pattern import lazy_pattern

_STRINGS = word_set("string_literal verbatim_string_literal")
_CONDITIONAL = lazy_pattern(rb"(?m)^[ \t]*#[ \t]*(if|elif|else|endif)\b.*")
PLAIN_LEXER = Lexer(strings=rb'(?P<fence>"{3,}+)(?s:.*?)(?P=fence)|@\$?"(?:[^"]|"")*+"|' + QUOTED)
# A string in another's braces would seem to end that one, so the rest of the line counts with it.
_INTERPOLATING = Lexer(strings=rb'\$@?"(?!"")[^"\n]*\{[^}"\n]*"[^\n]*|' + PLAIN_LEXER.strings)


_BODY = "body declaration_list enum_member_declaration_list"


def _enum_members(body: Node) -> Iterator[DefinitionNodes]:
    return enum_members(tree.children_of_type(body, "enum_member_declaration"))


def _variable(node: Node) -> Iterator[DefinitionNodes]:
    value = tree.after_equals(children(node)[1:][-2:])
    yield DefinitionNodes("field", node, find_child(node, "name"), value=value)


def _operator(node: Node) -> Iterator[DefinitionNodes]:
    symbol = name_text(node.child_by_field_name("operator") or find_child(node, "type"))
    body = find_child(node, "body")
    yield DefinitionNodes("method", node, None, body, path=(f"operator{symbol}",))


def _string(node: Node) -> Sequence[Item]:
    source = text(node)
    if not source.endswith(b'"'):
        return rewrites.verbatim(node)
    if source.startswith(b"@"):
        return [b'"' + source[2:-1].replace(b'""', b'"')]
    return rewrites.quoted(node)


def _parentheses_matter(node: Node, inner: Node) -> bool:
    """The grammar reads `not a or b` as `not (a or b)`, and `new A[1][2]` as an index."""
    if inner.type == "array_creation_expression":
        return tree.next_sibling_type(node) == "bracketed_argument_list"
    tighter = {
        "or_pattern": ("negated_pattern", "and_pattern"),
        "and_pattern": ("negated_pattern",),
    }
    return inner.type in tighter and tree.parent_type(node) in tighter[inner.type]


def _lambda(node: Node) -> Sequence[Item]:
    """`(a) =>` is `a =>`."""
    return [rewrites.lone_child(c) if c.type == "parameter_list" else c for c in node.children]


def _keep_last_branches(source: bytes) -> tuple[bytes, list[tuple[int, int]]]:
    """The grammar reads only the first branch of an `#if`. This leaves only the last."""
    skipped, dead = [], []
    groups: list[list[re.Match[bytes]]] = []
    for line in _CONDITIONAL.finditer(source):
        if line[1] == b"if":
            groups.append([line])
        elif groups and line[1] != b"endif":
            groups[-1].append(line)
        elif groups and len(group := groups.pop()) > 1:
            skipped.append((group[1].start(), line.start()))
            dead += [(group[0].start(), group[-1].end()), line.span()]
    return blanked(source, dead), skipped


def skipped_branch(lexer: Lexer) -> Rewrite:
    """The rewrite for an `#else` branch, of which the grammar makes no tree."""
    return lambda node: lexer.tokens(text(node))


_RESPELLINGS = (
    Respelling(rb"(async)(?: *[,;)]| +=[^>])", NAME),  # `async` as a variable
    Respelling(rb"(await):", NAME, after=rb"[(,]"),  # `await` as an argument's name
)


TABLE = LanguageTable(
    grammar="tree_sitter_c_sharp",
    lexer=Lexer(
        strings=PLAIN_LEXER.strings,
        directives=rb"#[ \t]*el(?:se|if)\b(?s:.*?)#[ \t]*endif|#[^\n]*",
    ),
    skipped_branches=_keep_last_branches,
    respellings=_RESPELLINGS,
    switches=rb"\[(?:[^\]\n]*, *)?(?:Ignore|Explicit)\b",
    has_directives=True,
    scoping=Scoping(
        functions="method_declaration constructor_declaration local_function_statement "
        "accessor_declaration lambda_expression anonymous_method_expression",
        declarations="variable_declarator.name foreach_statement.left catch_declaration.name "
        "declaration_expression.name declaration_pattern.name "
        "lambda_expression>implicit_parameter",
        names="identifier implicit_parameter",
        scopes="using_statement fixed_statement lock_statement",
        exposed="anonymous_object_creation_expression tuple_expression query_expression "
        "subpattern generic_name>identifier",
        reflection=rb"#\s*if\b",
        quotation=rb"\b(?:nameof|ThrowIf\w*|Guard[\w.]*)\s*\([^;]*|\bnew\s*\{[^;]*",
    ),
    definitions={
        "class_declaration record_declaration": SimpleFinder("class", body=_BODY),
        "struct_declaration": SimpleFinder("struct", body=_BODY),
        "interface_declaration": SimpleFinder("interface", body=_BODY),
        "enum_declaration": SimpleFinder("enum", body=_BODY),
        "enum_member_declaration_list": _enum_members,
        "delegate_declaration": SimpleFinder("type"),
        "method_declaration": SimpleFinder("method"),
        "local_function_statement": SimpleFinder("function"),
        "constructor_declaration": SimpleFinder("constructor"),
        "destructor_declaration": SimpleFinder("method", path=lambda name: [f"~{name}"]),
        "operator_declaration conversion_operator_declaration": _operator,
        # In `int A => 1`, the expression is the body.
        "property_declaration indexer_declaration event_declaration": SimpleFinder(
            "property", body="accessors value", value="value", default_name="this"
        ),
        "variable_declarator": _variable,
        "parameter_list": record_components,
    },
    wrappers=word_set("field_declaration event_field_declaration variable_declaration"),
    closures=word_set("block"),
    namespaces=word_set("namespace_declaration file_scoped_namespace_declaration"),
    skipped=word_set("attribute_list using_directive"),
    overloads_ordered=False,
    ignored=word_set("comment documentation_comment # preproc_region preproc_endregion"),
    rewrites={
        **dict.fromkeys(_STRINGS, _string),
        "preproc_else": skipped_branch(_INTERPOLATING),
        "raw_string_literal": rewrites.text_block,
        "interpolated_string_expression": lambda node: rewrites.joined(
            rewrites.string_parts(node, ["interpolation"])
        ),
        "interpolation_format_clause character_literal": rewrites.verbatim,
        "integer_literal real_literal": rewrites.number,
        "parenthesized_expression parenthesized_pattern": rewrites.parentheses(_parentheses_matter),
        "array_rank_specifier type_argument_list": rewrites.keep_commas,
        "lambda_expression": _lambda,
        "binary_expression": rewrites.concatenation("+", _STRINGS, _string),
    },
)


# Imports: `using` directives, also global, static or aliased.


# `using (…)` and `using var x = …` dispose of an object, and `using the cache` is prose.
_USING = keyword(b"using", rb"(?=[\s/])(?!\s*+\(| ++(?!static|unsafe)\w++ ++\w)")
_NAMESPACE = lazy_pattern(rb"(?m)(?:^[ \t]*+|; *)namespace\s++([\w\x80-\xff.@]++)")
_QUALIFIED = lazy_pattern(rb"@?%b(?:\s*+(?:\.|::)\s*+@?%b)*+" % (WORD, WORD))


@import_reading.by_query(
    "csharp", _USING, "(using_directive) @import", misread=_CONDITIONAL.pattern
)
def read_imports(nodes: list[Node], found: Collector) -> None:
    declared = _NAMESPACE.search(found.text)
    namespace = _plain(declared[1]) if declared else ""
    for node in nodes:
        words = [each.type for each in tree.children_of_type(node, "global", "using", "static")]
        target = re.sub(lexer.SLASH_COMMENTS, b" ", text(tree.named_children(node)[-1]))
        names = [*map(_plain, _QUALIFIED.findall(target))]
        # An alias may name several types: `using Rows = List<Acme.Db.Row>;`.
        aliased = [name for name in names if "." in name] if tree.has_child(node, "=") else []
        for name in aliased or names[:1]:
            found.add(node.start_byte, " ".join([*words, name]), name, namespace)


def _plain(name: bytes) -> str:
    """A name without `global::`, and without the `@` that lets a keyword be a part of it."""
    return import_reading.compact(name).rpartition("::")[2].replace("@", "")


_GLOBAL_USING = r'(?m)(?:^\W*global using (?:static |\w+ = |global::)*|<Using Include=")([\w.]+)'
_IMPLICIT_USINGS = r"(?i)<ImplicitUsings[^>]*>\s*(\w+)"
# What the SDKs for the web and for workers add to the language's implicit usings.
_HOSTING = {
    "Microsoft.Extensions": "Configuration DependencyInjection Hosting Logging",
    "Microsoft.AspNetCore": "Builder Hosting Http Routing",
}


class CSharpLayout(layouts.NamespaceLayout):
    """A project's folder is its root namespace, which by default is the name of the project."""

    extensions = (".cs",)

    def global_imports(self, folder: str) -> Sequence[Import]:
        return self._usings(folder)

    def nearby(self, path: str, imp: Import) -> Sequence[str]:
        return []

    def elsewhere(self, path: str, imp: Import) -> Sequence[str]:
        # `using` mostly names a namespace. Only `static` and aliases can name a type.
        if folders := self._folders.get(self._slashed(imp.module)):
            return [f"{folder}/" for folder in folders]
        return super().elsewhere(path, imp)

    def _namespace_lengths(self, imp: Import) -> Iterable[int]:
        # A namespace often has no folder of its own. A first part alone is only a company's name.
        length = imp.module.count(".") + 1
        return range(length, min(length, 2) - 1, -1)

    def _namespaces_of(self, folder: str) -> Iterator[str]:
        project = next((up for up in upwards(folder) if up in self._projects), None)
        if project is None:
            yield from super()._namespaces_of(folder)
        else:
            for root in self._projects[project]:
                yield f"{root}/{below(folder, project)}".replace(".", "/").strip("/")

    @cached_method
    def _usings(self, folder: str) -> list[Import]:
        """From the files at the top of the project around a folder."""
        files = self.files
        own = [path for path in files.directly_in(folder) if path.endswith((".cs", ".csproj"))]
        if folder and not any(path.endswith(".csproj") for path in own):
            return self._usings(parent(folder))
        own += (p for p in files.directly_in(join(folder, "Properties")) if p.endswith(".cs"))
        # Of two settings the later one counts, so the nearest file comes last.
        above = (path for up in [*upwards(folder)][::-1] for path in files.directly_in(up))
        shared = [path for path in above if basename(path).startswith("Directory.Build.")]
        text = "".join(map(files.text, shared + own))
        names = re.findall(_GLOBAL_USING, text)
        if not (said := re.findall(_IMPLICIT_USINGS, text)[-1:]):
            # Where the project does not say, any file that it imports may.
            props = (files.text(path) for path in files.everything if path.endswith(".props"))
            said = re.findall(_IMPLICIT_USINGS, "".join(props))
        if {"enable", "true"} & {each.lower() for each in said}:
            names += _NAMING.implicit.split()
            for top, rest in _HOSTING.items() if re.search(r"Sdk\.(?:Web|Worker)\b", text) else ():
                names += (f"{top}.{each}" for each in rest.split())
        removed = re.findall(r'<Using Remove="([\w.]+)', text)
        return [Import(1, f"global using {n}", "csharp", n) for n in names if n not in removed]

    @cached_property
    def _projects(self) -> dict[str, set[str]]:
        projects: dict[str, set[str]] = {}
        for path in self.files.everything:
            if path.endswith(".csproj"):
                declared = re.findall(r"<RootNamespace>([\w.]+)<", self.files.text(path))
                names = projects.setdefault(parent(path), set())
                names.update([basename(path).removesuffix(".csproj"), *declared])
        return projects


def _imported(directive: Node) -> Iterator[Imported]:
    alias, target = find_child(directive, "name"), directive.named_children[-1]
    module = _plain(text(target).partition(b"<")[0])
    yield Imported(directive, name_text(alias) if alias and alias != target else "*", module)


_NAMING = Naming(
    "csharp",
    "using_directive",
    _imported,
    own_module="{package}",
    separator=".",
    # What .NET's ImplicitUsings bring in.
    implicit="System System.Collections.Generic System.IO System.Linq System.Net.Http "
    "System.Threading System.Threading.Tasks",
    shares_package=True,
    has_keywords=True,
)
LANGUAGE = Language(
    TABLE,
    Dialect(leading_zero_is_octal=False, overflowing=OVERFLOWING, interpolation=r"^@?\$"),
    read_imports,
    CSharpLayout,
    naming=_NAMING,
)
