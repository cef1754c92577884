"""Rust."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import pairwise, takewhile
from typing import NamedTuple

from agent_journal.code.data import section, string
from agent_journal.code.languages import Language
from agent_journal.code.layouts import Layout, basename, below, cached_method, join, parent, upwards
from agent_journal.code.syntax import import_reading, rewrites, tree
from agent_journal.code.syntax.definitions import SimpleFinder, enum_members
from agent_journal.code.syntax.expressions import Dialect
from agent_journal.code.syntax.import_reading import Collector, Import, Imported, Naming
from agent_journal.code.syntax.lexer import NAME, NESTING_COMMENTS, Lexer, Respelling, word_set
from agent_journal.code.syntax.rewrites import Item
from agent_journal.code.syntax.table import DefinitionNodes, LanguageTable, Precedence, Scoping
from agent_journal.code.syntax.tree import Node, children, find_child, name_text, text
from agent_journal.model.lazy_pattern import lazy_pattern

_JUMPS = word_set("return_expression break_expression continue_expression")
_DEFINES = frozenset(b"fn struct enum union trait type const static ref mod".split())
_STRINGS = (
    rb'b?r(?P<fence>#*)"(?s:.*?)"(?P=fence)|"(?:[^"\\]|\\(?s:.))*+"'
    rb"|'(?:[^'\\\n]|\\.[^'\n]*|[\x80-\xff]+)'"
)


def _impl(node: Node) -> Iterator[DefinitionNodes]:
    """The members of `impl Trait for &a::Queue<T>` are named after `Queue`."""
    target = find_child(node, "type")
    while target and target.type != "array_type":
        inner = target.child_by_field_name("type") or target.child_by_field_name("name")
        if (inner := inner or target.child_by_field_name("trait")) is None:
            break
        target = inner
    yield DefinitionNodes("impl", node, None, path=(name_text(target),), citable=False)


def _function(node: Node) -> Iterator[DefinitionNodes]:
    """Functions of one name are sorted by their `impl` blocks, which may come in any order."""
    block = node.parent and node.parent.parent
    header = (find_child(block, "trait"), find_child(block, "type")) if block else ()
    sort_key = " ".join(map(name_text, header)).encode()
    name, body = find_child(node, "name"), find_child(node, "body")
    yield DefinitionNodes("function", node, name, body, sort_key=sort_key)


def _variants(body: Node) -> Iterator[DefinitionNodes]:
    """The number of a variant can only be seen if none has fields, or if numbers are written."""
    variants = tree.children_of_type(body, "enum_variant")
    has_fields = any(find_child(variant, "body") for variant in variants)
    visible = not has_fields or any(find_child(variant, "value") for variant in variants)
    for found in enum_members(variants):
        found.body, found.leading = find_child(found.node, "body"), _attributes(found.node)
        found.implied = found.implied if visible else ()
        yield found


def _attributes(node: Node) -> tuple[Node, ...]:
    before = takewhile(
        lambda each: each.type.endswith(("attribute_item", "comment")), tree.preceding(node)
    )
    return tuple(each for each in before if each.type == "attribute_item")[::-1]


def _quoted_items(call: Node) -> Node | None:
    """The arguments of a macro that is called where items stand: `cfg_rt! { fn f() {} }`."""
    outer = call.parent
    place = outer if outer and outer.type == "expression_statement" else call
    brackets = find_child(call, "token_tree")
    among_items = tree.parent_type(place) in ("source_file", "declaration_list")
    return brackets if among_items and brackets and not brackets.has_error else None


def _suggested(call: Node) -> Iterator[DefinitionNodes]:
    """What a macro with a syntax of its own seems to define."""
    brackets = _quoted_items(call)
    pending = [brackets] if brackets else []
    while pending:
        tokens = children(pending.pop())
        pending += (token for token in tokens if token.type == "token_tree")
        for keyword, name in pairwise(tokens):
            field = tokens[0].type == "{" and tree.next_sibling_type(name) == ":"
            keyed = not keyword.child_count and text(keyword) in _DEFINES
            if name.type == "identifier" and (field or keyed):
                yield DefinitionNodes(
                    "macro", name, name, precedence=Precedence.SUGGESTS, encloses=False
                )


def _macro(node: Node) -> Iterator[DefinitionNodes]:
    yield DefinitionNodes("macro", node, find_child(node, "name"), body=node)


def _string(node: Node) -> Sequence[Item]:
    prefix, _, rest = text(node).partition(b'"')
    content = rest[: rest.rfind(b'"')]
    if b"r" not in prefix:
        # A backslash at the end of a line also takes away the next one's indentation.
        continued = re.sub(rb"(\\\\)|\\\n\s*", lambda match: match[1] or b"", content)
        content = rewrites.unescape(continued)
    return [prefix.strip(b"r#") + b'"' + content]


def _is_jump(statement: Node) -> bool:
    return statement.child_count > 0 and statement.children[0].type in _JUMPS


def _statement(node: Node) -> Sequence[Item]:
    """After a jump a semicolon means nothing."""
    return node.children[:1] if _is_jump(node) else children(node)


def _unbraced(node: Node) -> Node:
    """The expression of a block that holds nothing else."""
    while node.type == "block" and len(inner := tree.named_children(node)) == 1:
        if text(inner[0]).endswith(b";") and not _is_jump(inner[0]):
            break
        node = inner[0]
    return node


def _arm_or_closure(node: Node) -> Sequence[Item]:
    """`=> { a }` is `=> a,`, and `|| { a }` is `|| a`."""
    return [_unbraced(child) for child in node.children if child.type != ","]


def _calls_a_field(node: Node, inner: Node) -> bool:
    """`(a.b)()` calls a field, and `a.b()` a method."""
    if inner.type == "generic_function":
        inner = inner.children[0]
    return inner.type == "field_expression" and tree.next_sibling_type(node) == "arguments"


def _token_tree(node: Node) -> Sequence[Item]:
    """A macro's arguments. Only after a name or `!` is `(x,)` a call, and not a tuple."""
    if re.search(rb",\s*\)\Z", text(node)[-200:]) and len(tree.children_of_type(node, ",")) == 1:
        before = node.prev_sibling
        if before and (before.type not in ("identifier", "!", ">") or text(before) == b"in"):
            return rewrites.keep_lone_comma(node)
    return rewrites.with_hidden_tokens(node)


def _use_list(node: Node) -> Sequence[Item]:
    """Neither the order of imports nor braces around a single one matter."""
    return sorted(tree.named_children(node), key=lambda name: b"".join(text(name).split()))


_RESPELLINGS = (
    Respelling(rb"(safe) +(?:fn|static)\b"),  # in an `unsafe extern` block
    Respelling(rb"(unsafe) +static\b"),
    Respelling(rb"(try)!", NAME),  # Macros that are named like keywords.
    Respelling(rb"(str)!\[", NAME),
    Respelling(rb"(~const|\[const\]) +[A-Z]"),  # `T: ~const A`
    Respelling(rb"impl(?:<[^{;]*>)? +(const) +\w"),  # `impl const A for B`
    Respelling(rb"(for *<[^<>]*>) *(?:move *)?\|"),  # `for<'a> |b| …`
    Respelling(rb"dyn +('\w+ *\+) *\w"),  # `dyn 'a + B`
    Respelling(rb"struct +\w+ *<[^;{(]*>\s*(where\b[^;{]*);"),  # `struct A<T> where T: B;`
    Respelling(rb"type +\w+ *:[^;={<]*(=[^;]*);"),  # `type A: B = C;`
    # An attribute on a type parameter or in a pattern.
    Respelling(
        rb"(#\[(?:cfg|allow|expect|may_dangle)\b[^\]]*\]) *(?:'?\w+ *[,>]|\.\.)", after=rb"[<,{]"
    ),
    Respelling(rb"::<(?:[^<>()\n]*, *)?(-)\d"),  # `A::<-1>`
    # `A { b, .. } = c;`
    Respelling(rb"\n[ \t]*[A-Z][\w:]* \{[^{}]*(\.\.)\s*\} = ", after=rb"[;{}]"),
    Respelling(rb"\$\w+:(expr_2021)\b", b"expr"),
    # In a macro, these are tokens like any other.
    Respelling(rb"(~)(?!const\b)", b"^"),
    Respelling(rb"(\$)[\s{)\]]", b"^"),
)


TABLE = LanguageTable(
    grammar="tree_sitter_rust",
    lexer=Lexer(NESTING_COMMENTS, _STRINGS),
    methods_need_receiver=True,
    respellings=_RESPELLINGS,
    switches=rb"#!?\[cfg\(",
    scoping=Scoping(
        functions="function_item closure_expression",
        declarations="let_declaration.pattern let_condition.pattern for_expression.pattern "
        "match_arm.pattern closure_expression.parameters",
        never_local=rb"_|[A-Z].*",
        exposed="token_tree macro_definition shorthand_field_initializer use_declaration "
        "block>function_item declaration_list lifetime attribute",
        reflection=rb"\binclude!",
    ),
    definitions={
        "function_item": _function,
        "function_signature_item": SimpleFinder("function"),
        "struct_item": SimpleFinder("struct"),
        "union_item": SimpleFinder("union"),
        "enum_item": SimpleFinder("enum"),
        "enum_variant_list": _variants,
        "field_declaration": SimpleFinder("field"),
        "trait_item": SimpleFinder("trait"),
        "type_item": SimpleFinder("type", value="type"),
        "associated_type": SimpleFinder("type"),
        "const_item static_item": SimpleFinder("constant", value="value"),
        "macro_definition": _macro,
        "mod_item": SimpleFinder("namespace"),
        "impl_item": _impl,
        "macro_invocation": _suggested,
    },
    macro_bodies={"macro_invocation": _quoted_items},
    marks_names_in_strings=b"{",
    overloads_ordered=False,
    fields_differ_from_methods=True,
    attributes=word_set("attribute_item"),
    skipped=word_set("token_tree macro_rule use_declaration parameters"),
    ignored=word_set("line_comment block_comment empty_statement"),
    rewrites={
        "string_literal raw_string_literal": _string,
        "integer_literal float_literal": rewrites.number,
        "tuple_expression tuple_type tuple_pattern": rewrites.keep_lone_comma,
        "match_arm closure_expression": _arm_or_closure,
        "token_repetition token_repetition_pattern token_tree_pattern": rewrites.with_hidden_tokens,
        "token_tree": _token_tree,
        "macro_definition": rewrites.dropping(";"),
        "parenthesized_expression": rewrites.parentheses(_calls_a_field),
        "expression_statement": _statement,
        "or_pattern": rewrites.lone_child,
        "use_list": _use_list,
    },
)


# Imports: `use`, `extern crate`, `mod name;`, and paths such as `std::fs::read` that need no `use`.
# An import's `module` starts with `crate`, `self`, `super` or the name of another crate. Its
# `scope` is the inline modules around it.


# A string that is never closed takes the rest of the file, as such a comment does. Here and in
# `_ITEM`, look-aheads make the search two or three times as fast.
_NOT_CODE = lazy_pattern(
    rb"""(?=[/"'br])(?:%b|%b|(?:r#*+)?"(?s:.*))""" % (NESTING_COMMENTS, _STRINGS)
)
_NAME = rb"(?:r#)?[A-Za-z_\x80-\xff][\w\x80-\xff]*+"
_ITEMS = [
    # What a macro fills in, as in `use $name;` or `use #name;`, is not known.
    rb"use\b(?!\s*+<)(?P<tree>(?:\$crate|r#|(?!\buse\b)[^;()<>.$#])*+)(?![$#])(?P<end>;?)",
    rb"mod\s++(?P<module>%b)\s*+(?P<after>[{;]?)" % _NAME,
    rb"extern\s++crate\s++(?P<crate>%b)(?:\s++as\s++(?P<alias>%b))?" % (_NAME, _NAME),
    # `::std::fs` starts a path, also after a keyword. `<T>::name` and `Type::name` continue one.
    rb"(?:(?<![\w>)]::)|(?<=[-=]>::))"
    rb"(?!(?:as|break|const|dyn|else|for|if|impl|in|let|match|mut|pub|return|use|where|while)\b)"
    rb"(?P<path>(?:\$crate|(?![A-Z_])%b)(?:\s*+::\s*+%b)++)" % (_NAME, _NAME),
]
_ITEM = lazy_pattern(
    rb"[{}]|(?=[\w$\x80-\xff])(?<![\w$#'\x80-\xff])(?=use|mod|extern|[\w$#\x80-\xff]++\s*+::)(?:%b)"
    % b"|".join(_ITEMS)
)
_INNERMOST_GROUP = lazy_pattern(rb"(?<![^{,])([^{},]*+)\{([^{}]*+)\}")
_LEAF = lazy_pattern(
    rb"\s*+((?:\$|::\s*+)?(?:%b\s*+::\s*+)*+(?:%b|\*))(?:\s++as\s++(%b))?\s*+" % ((_NAME,) * 3)
)
_PATH_ATTRIBUTE = lazy_pattern(
    rb'#\[\s*path\s*=\s*"([^"\n]+)"\s*\]\s*(?:#\[[^\]]*\]\s*)*(?:pub(?:\([^)]*\))?\s*)?\Z'
)
# These start paths, but are neither crates nor modules.
_NOT_MODULES = word_set(
    "bool char str f16 f32 f64 f128 i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize "
    "clippy rustfmt rustdoc diagnostic"
)
_MAX_NESTING = 32


class _Path(NamedTuple):
    offset: int
    keyword: str  # "use", "mod", "extern crate", or empty for a path in an expression or a type
    parts: tuple[str, ...]
    scope: tuple[str, ...]


def read_imports(text: bytes, table: LanguageTable) -> import_reading.FileImports:
    """Patterns read them, and so also see what stands in a macro call."""
    code = _code(text)
    finder, found = _PathFinder(code), Collector(text, table, "rust")
    found.unreadable = finder.unreadable or not code.endswith(b"\n")
    for offset, keyword, parts, scope in finder.paths:
        first, spelled = parts[0], "::".join(parts).removeprefix("::")
        is_local = keyword != "extern crate" and (*scope, first) in finder.modules
        # A path through a name that a `use` brought in adds nothing to that `use`.
        if not keyword and (is_local or first in finder.used or first in _NOT_MODULES):
            continue
        module = f"self::{spelled}" if is_local else spelled
        if keyword == "use" and not is_local and (origin := finder.used.get(first)):
            module = "::".join([*origin, *parts[1:]]).removeprefix("::")
        if keyword == "mod" and (file := _PATH_ATTRIBUTE.search(text, offset - 300, offset)):
            # This is a path, like that of the shell's `source`.
            found.add(offset, f"mod {spelled}", f"./{file[1].decode()}", kind="bash")
        else:
            spelled = f"{keyword} {spelled}".lstrip()
            found.add(offset, spelled, module.removesuffix("::*"), "::".join(scope))
    return found.result()


class _PathFinder:
    """Finds the paths in code that has no comments and no strings."""

    def __init__(self, code: bytes) -> None:
        self.paths: list[_Path] = []
        self.used: dict[str, tuple[str, ...]] = {}  # the names that `use` binds, with their paths
        self.modules: set[tuple[str, ...]] = set()  # those that the file declares
        self.unreadable = False
        self._scopes: list[tuple[str, ...]] = [()]  # one for each open brace
        for item in _ITEM.finditer(code):
            if item[0] == b"{":
                self._scopes.append(self._scopes[-1])
            elif item[0] == b"}":
                del self._scopes[max(len(self._scopes) - 1, 1) :]
            elif item["path"]:
                self._add(item, "", _parts(item["path"]))
            elif item["module"]:
                self._module(item)
            elif item["crate"]:
                self._add(item, "extern crate", _parts(item["crate"]))
                if item["alias"]:
                    self.used[_parts(item["alias"])[0]] = _parts(item["crate"])
            else:
                self._use(item)

    def _module(self, item: re.Match[bytes]) -> None:
        name = _parts(item["module"])
        module = self._scopes[-1] + name
        self.modules.add(module)
        if item["after"] == b";":
            self._add(item, "mod", name)
        elif item["after"] == b"{":
            self._scopes.append(module[:_MAX_NESTING])

    def _use(self, item: re.Match[bytes]) -> None:
        leaves = _leaves(item["tree"]) if item["end"] else None
        self.unreadable |= leaves is None
        for parts, alias in leaves or ():
            self._add(item, "use", parts)
            # `use anyhow::anyhow` binds a macro, and `anyhow` still means the crate.
            if alias != parts[0] or len(parts) == 1:
                self.used.setdefault(alias, parts)

    def _add(self, item: re.Match[bytes], keyword: str, parts: tuple[str, ...]) -> None:
        self.paths.append(_Path(item.start(), keyword, parts, self._scopes[-1]))


def _code(text: bytes) -> bytes:
    """A text with spaces for its comments and strings."""
    return _NOT_CODE.sub(lambda found: b" " * len(found[0]), text)


def _parts(path: bytes) -> tuple[str, ...]:
    """The first is empty if the path starts with `::`."""
    return tuple(re.sub(rb"\s|\$|r#", b"", path).decode().split("::"))


def _leaves(tree: bytes) -> list[tuple[tuple[str, ...], str]] | None:
    """Each path in a tree like `a::{b, c as d}`, with the name that it binds; None at an error."""

    def spread(group: re.Match[bytes]) -> bytes:
        return b",".join(group[1] + each for each in group[2].split(b",") if each.strip())

    for _ in range(min(tree.count(b"{"), _MAX_NESTING)):
        tree = _INNERMOST_GROUP.sub(spread, tree)
    leaves = []
    for written in filter(bytes.strip, tree.split(b",")):
        if not (leaf := _LEAF.fullmatch(written)):
            return None
        parts = _parts(leaf[1])
        parts = parts[:-1] if len(parts) > 1 and parts[-1] == "self" else parts
        leaves.append((parts, _parts(leaf[2])[0] if leaf[2] else parts[-1]))
    return leaves


_DEPENDENCY_TABLES = ("dependencies", "dev-dependencies", "build-dependencies")
# Each file directly in one of these folders of a package is a crate of its own.
_TARGET_FOLDERS = ("src/bin", "tests", "examples", "benches")
_BUILT_IN = ("std", "core", "alloc", "proc_macro", "test")


class _Place(NamedTuple):
    """Where a file stands in its crate."""

    package: str | None  # the folder of its Cargo.toml
    root: str  # the crate's root file
    module: list[str]


class _Dependency(NamedTuple):
    package: str  # its real name, if Cargo.toml renames it
    folder: str | None  # None for one from a registry


class RustLayout(Layout):
    """Rust's modules: a crate's root file, and then a file or a folder for each module."""

    file_belongs_to_folder = True
    configuration_files = ("Cargo.toml",)

    def spell(self, name: str) -> str:
        # A NAME with a slash is a path. Cargo's `serde-json` is the crate `serde_json`.
        return name.removeprefix("::").replace("/", "\0").replace("::", "/").replace("-", "_")

    def names(self, path: str, imp: Import) -> Sequence[str]:
        place = self._place(path)
        crate, *rest = self._absolute(place, imp)
        crates = [crate]
        if place.package is not None:
            if crate == "crate" and parent(place.root) == parent(self._library(place.package)):
                crates.append(self._crate_name(place.package))
            elif dependency := self._dependencies(place.package).get(crate):
                crates.append(dependency.package)
        return ["/".join([name, *rest]) for name in dict.fromkeys(crates) if name]

    def nearby(self, path: str, imp: Import) -> Sequence[str]:
        place = self._place(path)
        crate, *rest = self._absolute(place, imp)
        if crate == "crate":
            return self._descend(place.root, rest)
        if place.package is None:
            return []
        dependency = self._dependencies(place.package).get(crate)
        folder = dependency.folder if dependency else None
        folder = place.package if crate == self._crate_name(place.package) else folder
        return [] if folder is None else self._descend(self._library(folder), rest)

    def elsewhere(self, path: str, imp: Import) -> Sequence[str]:
        place = self._place(path)
        crate, *rest = self._absolute(place, imp)
        declared = place.package is not None and crate in self._dependencies(place.package)
        if declared or crate in _BUILT_IN or not crate[:1].islower() or crate not in self._crates:
            return []
        return self._descend(self._library(self._crates[crate]), rest)

    def _absolute(self, place: _Place, imp: Import) -> list[str]:
        """The parts of an import's path, with `crate` in the place of `self` and `super`."""
        parts = imp.module.split("::")
        if parts[0] not in ("self", "super"):
            return parts
        module = [*place.module, *filter(None, imp.scope.split("::"))]
        for part in parts:
            if part == "super":
                del module[-1:]
            elif part != "self":
                module.append(part)
        return ["crate", *module]

    def _descend(self, root: str, parts: Sequence[str]) -> list[str]:
        """The file of the innermost module in a path. The remaining parts are items in it."""
        file, folder = root, parent(root)
        for part in parts:
            folder = join(folder, part)
            if found := self.files.first_file([f"{folder}.rs", f"{folder}/mod.rs"]):
                file = found[0]
            elif self.files.is_folder(folder):
                file = folder
            else:
                break
        return [file]

    @cached_method
    def _place(self, path: str) -> _Place:
        package = self.files.nearest(parent(path), "Cargo.toml")
        root = self._crate_root(path, package)
        inner = "" if path == root else (below(path, parent(root)) or "").removesuffix(".rs")
        parts = inner.split("/") if inner else []
        return _Place(package, root, parts[:-1] if parts[-1:] == ["mod"] else parts)

    def _crate_root(self, path: str, package: str | None) -> str:
        targets = [join(package or "", name) for name in _TARGET_FOLDERS]
        if basename(path) in ("lib.rs", "main.rs") or path == join(package or "", "build.rs"):
            return path
        if parent(path) in targets:
            return path
        library = self._library(package or "")
        for up in upwards(parent(path)):
            if found := self.files.first_file([join(up, "lib.rs"), join(up, "main.rs")]):
                return found[0]
            if up == parent(library):
                return library
            if up in targets or up == package or basename(up) == "src":
                return join(up, "lib.rs")
        return "lib.rs"

    @cached_method
    def _manifest(self, folder: str) -> Mapping[str, object]:
        return self.files.settings(join(folder, "Cargo.toml"))

    def _library(self, package: str) -> str:
        declared = string(section(self._manifest(package), "lib").get("path"))
        return join(package, declared or "src/lib.rs")

    def _crate_name(self, package: str) -> str:
        manifest = self._manifest(package)
        name = section(manifest, "lib").get("name") or section(manifest, "package").get("name")
        return string(name).replace("-", "_")

    @cached_method
    def _dependencies(self, package: str) -> Mapping[str, _Dependency]:
        manifest = self._manifest(package)
        workspace = next(
            (up for up in upwards(package) if "workspace" in self._manifest(up)), package
        )
        shared = section(self._manifest(workspace), "workspace", "dependencies")
        patched = section(self._manifest(workspace), "patch", "crates-io")
        found = {}
        for owner in [manifest, *section(manifest, "target").values()]:
            for table in _DEPENDENCY_TABLES:
                for key, value in section(owner, table).items():
                    inherits = bool(section(value).get("workspace"))
                    base, spec = (
                        (workspace, section(shared, key)) if inherits else (package, section(value))
                    )
                    name = string(spec.get("package")) or key
                    if "path" not in spec:
                        base, spec = workspace, section(patched, name)
                    folder = join(base, string(spec["path"])) if "path" in spec else None
                    dependency = _Dependency(name.replace("-", "_"), folder)
                    found[key.replace("-", "_")] = dependency
                    if folder is not None:
                        found.setdefault(self._crate_name(folder), dependency)
        return found

    @cached_property
    def _crates(self) -> dict[str, str]:
        folders = map(parent, self.files.named("Cargo.toml"))
        return {self._crate_name(folder): folder for folder in folders}


# `#[cfg(test)]`, `#[cfg(all(unix, test))]`, `#[test]` and `#[tokio::test]`
_TEST_MARK = (
    rb"#!?\[(?:cfg\((?:test|all\((?:[^()\]]*, *)?test\b[^\]]*)\)|(?:\w+::)*test(?:\([^\]]*)?)\]"
)
_DIALECT = Dialect(leading_zero_is_octal=False, nulls="none")


def _imported(statement: Node) -> Iterator[Imported]:
    source = text(find_child(statement, "argument")) or b" as ".join(
        text(each) for each in statement.children if each.type == "identifier"
    )
    for parts, name in _leaves(_code(source)) or ():
        yield Imported(statement, name, "::".join(filter(None, parts)).removesuffix("::*"))


_NAMING = Naming(
    "rust",
    "use_declaration extern_crate_declaration",
    _imported,
    own_module="self",
    separator="::",
    implicit="std core std::boxed std::mem std::option std::result std::string std::vec",
    implicit_types="Option Result",
    globs_pass_on=True,
)
LANGUAGE = Language(
    TABLE,
    _DIALECT,
    read_imports,
    RustLayout,
    inline_tests=_TEST_MARK,
    gap_finders=[import_reading.computed_imports({b"include": rb"!\("})],
    naming=_NAMING,
)
