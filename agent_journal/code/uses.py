"""Where a file refers to a name or calls it, through its imports and aliases.

One engine reads every language that has a `Naming`. It starts at the words that are asked for,
follows each to both ends of its chain (`os.path.join`), and looks up the chain's first name.
It knows no types, and reads no other file.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from itertools import takewhile
from typing import Literal, NamedTuple

from agent_journal.code.languages import Language
from agent_journal.code.syntax import definitions, scopes
from agent_journal.code.syntax.import_reading import Imported, Naming, ParsedText
from agent_journal.code.syntax.lexer import word_set
from agent_journal.code.syntax.pieces import ARGUMENT_LISTS, BLOCKS, GUARDS, KEYS, OPTIONAL_KEYS
from agent_journal.code.syntax.tree import (
    Node,
    ancestors,
    enclosing,
    find_child,
    following,
    name_text,
    named_children,
    next_sibling_type,
    parent_type,
    preceding,
    text,
)
from agent_journal.model.sentences import Argument, Word, written

# The node types that play each role, in all of the grammars.
_NAMES = re.compile("identifier$|^(?:import|self|super|crate|primitive_type)$")
_DOTS = word_set(". ?. :: optional_chain")
_PASSED_OVER = word_set("type_arguments type_argument_list ! !!")  # within a chain
_WRAPPERS = word_set(
    "parenthesized_expression as_expression satisfies_expression await_expression await"
)
_CALLS = ARGUMENT_LISTS | word_set(
    "annotation_argument_list attribute_argument_list annotated_lambda "
    "literal_value field_initializer_list initializer_expression"
)
_OBJECTS = word_set("object literal_value field_initializer_list initializer_expression")
_ENTRIES = KEYS | OPTIONAL_KEYS | {"assignment_expression"}
_SPREADS = re.compile("splat|spread|variadic|base_field|jsx_expression")
_LITERALS = re.compile(
    r"string|number|integer|(?:int|float|real|char|boolean|null)_literal|function|func_literal|lambda"
    r"|closure|^(?:true|false|none|null|nil|undefined|float|array|regex)$"
)
_ASSIGNMENTS = word_set(
    "assignment named_expression variable_declarator import_alias let_declaration type_item "
    "short_var_declaration var_spec property_declaration type_alias"
)
_DECLARATIONS = re.compile("declara|definition|parameter|signature|_item|_spec$|variant|constant")
_CONDITIONAL = GUARDS | word_set("try_statement class_definition")
_HAVE_LOCALS = GUARDS | word_set("with_statement try_statement statement_block lambda_literal")
_TYPES = word_set("type type_annotation type_arguments type_alias_declaration implements_clause")
_MAX_ALIASES = 16  # that are followed in a row
_MAX_PARTS = 32

# import: a statement that only brings the name in. glob: one that brings in all of a module.
# bound: the chain starts at an import, or at the file's own definition. free: it starts at a name
# that the file does not declare. member: what follows a dot, whatever precedes it. value: the
# same, where that is not known. unread: a place that the parser did not understand.
How = Literal["import", "glob", "bound", "free", "member", "value", "unread"]
# Whether a call has an argument. Its first one is seldom an object of options, but it may be.
Answer = Literal["yes", "no", "maybe", "unlikely"]
COMPUTED = "?"  # stands for a member whose name is only known when the program runs


class Use(NamedTuple):
    how: How
    start: int
    line: int
    module: str  # as an `Import` has it
    members: list[str]
    scope: str = ""  # as an `Import` has it
    origin: int = -1  # the start of the import or alias that it goes through
    argument: Answer | None = None  # None if it is no call
    known_as: Sequence[str] = ()  # its first name as the file spells it, and as it was imported


class _Chain(NamedTuple):
    head: Node
    parts: list[str]
    end: Node
    module: str = ""  # what it loads, as `require("fs").read` does; `parts` then follow that


class _Binding(NamedTuple):
    """What gives a name its meaning: a module's member, or else the members of a chain."""

    node: Node
    scope: Node
    module: str
    members: list[str]
    chain: _Chain | None = None
    is_definition: bool = False


class UseReader:
    """Raises ValueError for a text that cannot be parsed at all."""

    def __init__(self, path: str, source: bytes, language: Language, words: Collection[str]):
        """Only what has one of the `words` is followed. Each is a pattern."""
        assert language.naming
        self._path, self._language, self._table = path, language, language.table
        self._naming: Naming = language.naming
        self._text = self._table.prepare(language.code_of(source))
        self._words = "|".join(words)
        self._parsed = ParsedText(self._text, self._table, self._matches(self._words))
        if self._parsed.root is None:
            raise ValueError("it could not be parsed")
        self._root = self._parsed.root
        self._bindings: dict[str, list[_Binding]] = {}
        self._imports: list[tuple[Node, Imported]] = []  # each with its statement
        self._headers: set[int] = set()  # the offsets in imports and in the names of packages
        self._chains: dict[int, _Chain] = {}
        self._members: list[tuple[_Chain, _Chain]] = []  # each with the chain that it seems part of
        self._taken_apart: dict[int, list[_Binding]] = {}  # by the start of each alias's value
        self.package = ""
        self._read_imports()
        self._follow_words()

    def uses(self, sought: str, argument: Argument | None, with_types: bool) -> Iterator[Use]:
        """Those that may match the pattern `sought`, and every import."""
        for_types = set() if with_types else self._lines_of_type_imports()
        for statement, (node, name, module, members) in self._imports:
            if statement.start_point.row + 1 not in for_types:
                use = self._use("glob" if name == "*" else "import", node, module, [*members])
                yield use if name == "*" else self._named(use, [name])
        for start, chain in self._chains.items():
            if with_types or not enclosing(chain.head, *_TYPES):
                yield from self._uses_of(chain, self._taken_apart.get(start), argument)
                if chain.module:  # `require("fs")` is also a call of `require`.
                    yield from self._uses_of(self._chain(chain.head, loads=False), None, argument)
        for member, whole in self._members:
            is_named = member.head.end_byte <= whole.end.end_byte and any(
                origin >= 0 or (how == "free" and re.search(r"\b[A-Z]+[a-z]", " ".join(names[:-1])))
                for how, _, names, origin in self._meanings(whole)
            )
            call = self._call(member, argument)
            yield self._use("member" if is_named else "value", member.head, "", member.parts, call)
            if self._naming.has_extensions and not is_named:
                name = name_text(member.head)
                for _, (_, given, module, _) in self._imports:
                    if given in (name, "*"):
                        yield self._use("bound", member.head, module, [name] * (given == "*"), call)
        matches = self._matches(sought) if self._parsed.has_errors else []
        in_code, is_hidden = self._parsed.in_code(matches)
        for match in matches if is_hidden else filter(self._parsed.in_error, in_code):
            yield Use(
                "unread", match.start(), self._text.count(b"\n", 0, match.start()) + 1, "", []
            )

    def _uses_of(
        self, chain: _Chain, aliases: list[_Binding] | None, argument: Argument | None
    ) -> Iterator[Use]:
        call = self._call(chain, argument)
        is_forwarded = call and chain.parts[1:] and chain.parts[-1] in self._naming.forwarders
        for how, module, members, origin in self._meanings(chain):
            use = self._use(how, chain.head, module, members, "maybe" if is_forwarded else call)
            use = use if chain.module else self._named(use, chain.parts)
            only_brings_in = aliases and (chain.module or all(each.members for each in aliases))
            yield use._replace(origin=origin, how="import" if only_brings_in else how)
            for alias in (each for each in aliases or () if each.members):
                use = self._use(how, alias.node, module, members + alias.members)
                yield self._named(use._replace(origin=origin), [name_text(alias.node)])

    def _named(self, use: Use, written: list[str]) -> Use:
        separator = self._naming.separator
        full = [*(use.module.split(separator) if separator else ()), *use.members]
        return use._replace(known_as=[written[0], *full[: len(full) - len(written) + 1][-1:]])

    def _use(
        self, how: How, node: Node, module: str, members: list[str], call: Answer | None = None
    ) -> Use:
        around = ancestors(node) if module.startswith(("self", "super")) else ()
        inline = [name_text(find_child(n, "name")) for n in around if n.type == "mod_item"]
        scope, line = "::".join(inline[::-1]), node.start_point.row + 1
        return Use(how, node.start_byte, line, module, members, scope, -1, call)

    def _matches(self, words: str) -> list[re.Match[bytes]]:
        pattern = rb"(?<![\w$\x80-\xff])(?:%b)(?![\w$\x80-\xff])" % words.encode()
        return [*re.finditer(pattern, self._text)]

    def _tokens(self, words: str) -> Iterator[Node]:
        return filter(None, map(self._parsed.token, self._matches(words)))

    # What the file's names stand for.

    def _read_imports(self) -> None:
        keywords = self._tokens("import|export|use|using|extern|package|namespace")
        for node in dict.fromkeys(token.parent for token in keywords if token.parent):
            if re.fullmatch(r"package_\w+|\w*namespace_declaration", node.type):
                name = find_child(node, "name") or node.named_children[-1]
                self._headers.update(range(*name.byte_range))
                self.package = self.package or name_text(name)
            elif node.type in self._naming.imports.split():
                for each in map(self._in_full, self._naming.imported(node)):
                    self._imports.append((node, each))
                    if node.start_byte not in self._headers:
                        self._headers.update(range(*node.byte_range))
                    binding = _Binding(each.node, self._scope(node), each.module, [*each.members])
                    self._bindings.setdefault(each.name, []).append(binding)

    def _in_full(self, imported: Imported) -> Imported:
        """In Rust, `use fs::read` may go on from `use std::fs` or from `mod fs`."""
        first, separator, rest = imported.module.partition("::")
        for _, _, module, members, *_ in self._visible(imported.node, first)[0] if rest else ():
            if members[-1:] == [first] or not module.startswith(f"{first}::"):
                return imported._replace(module=separator.join([module, *members, rest]))
        return imported

    def _lines_of_type_imports(self) -> set[int]:
        assert self._language.read_imports
        found = self._language.read_imports(self._text, self._table).imports
        return {i.line for i in found if i.for_types} - {i.line for i in found if not i.for_types}

    def _follow_words(self) -> None:
        """Finds the chains with a word, and then those with a name that stands for such a chain."""
        names = {
            each.name
            for _, each in self._imports
            if re.search(self._words, " ".join([each.module, *each.members]))
        }
        done, names = {"", "*"}, names | set(self._naming.loaders.split())
        words = "|".join([self._words, *map(re.escape, names - done)])
        for _ in range(_MAX_ALIASES):
            done, names = done | names, set()
            for token in self._tokens(words):
                names.update(self._follow(token))
            if not (words := "|".join(map(re.escape, names - done))):
                break

    def _follow(self, token: Node) -> Iterator[str]:
        """Notes the chain around a token. Yields the aliases that it is assigned to."""
        if token.type == "string_content" and _is_quoted_type(token):
            for name in re.findall(r"[\w.]+", name_text(token))[:1]:
                self._chains[token.start_byte] = _Chain(token, name.split("."), token)
        if not _NAMES.search(token.type) or token.start_byte in self._headers:
            return
        head = _head(token)
        chain = self._chains.get(head.start_byte) or self._chain(head)
        if _follows_dot(token):
            self._members.append((self._chain(token), chain))
        if head.start_byte in self._chains or not _is_reference(head):
            return
        self._chains[head.start_byte] = chain
        statement = chain.end.parent
        if (
            statement
            and statement.type in _ASSIGNMENTS
            and not next_sibling_type(chain.end).strip(";")
        ):
            target = find_child(statement, "left", "name", "pattern", "variable_declaration")
            target = target or statement.named_children[0]
            for node, members in _targets(target, []) if target != chain.end else ():
                alias = _Binding(node, self._scope(statement), "", members, chain)
                self._bindings.setdefault(name_text(node), []).append(alias)
                self._taken_apart.setdefault(head.start_byte, []).append(alias)
                yield name_text(node)

    def _scope(self, node: Node) -> Node:
        scoping = self._table.scoping
        for each in ancestors(node):
            if (
                each.type in BLOCKS
                if scoping.has_block_scope
                else scopes.is_function(each, scoping)
            ):
                return each
        return self._root

    @cached_property
    def _definitions(self) -> dict[str, list[_Binding]]:
        found: dict[str, list[_Binding]] = {}
        file = self._path.rpartition("/")[2]
        stem = file.rpartition(".")[0].replace("__init__", "")
        module = self._naming.own_module.format(file=file, stem=stem, package=self.package or "_")
        for each in definitions.find(self._root, self._table, self._text):
            name, is_member = each.found.name, len(each.path) > 1
            if not name or (is_member and self._table.methods_need_receiver):
                continue
            # A constructor has the name of its type, and so may a property: `Color Color`.
            if each.kind != "constructor" and text(name.prev_named_sibling) != text(name):
                own = _Binding(name, self._scope(each.found.node), module, [*each.path], None, True)
                found.setdefault(each.path[-1], []).append(own)
        return found

    def _meanings(self, chain: _Chain, depth: int = 0) -> Iterator[tuple[How, str, list[str], int]]:
        """Each thing that a chain may stand for, with the start of the binding that says so."""
        if chain.module:
            yield "bound", chain.module, chain.parts, -1
            return
        head, (name, *rest) = chain.head, chain.parts
        bindings, may_be_free = self._visible(head, name.removesuffix("!"))
        # Variables hide no macro, no type and no module of Rust, and in Java no method.
        is_path = self._naming.separator == "::" == next_sibling_type(head)
        is_apart = is_path or name.endswith("!")
        is_variable = head.type != "type_identifier" and next_sibling_type(head) != "argument_list"
        is_variable |= parent_type(head) in ("call", "call_expression", "invocation_expression")
        if is_variable and not is_apart and self._is_local(head, bindings):
            return
        for node, _, module, members, alias, is_definition in bindings:
            if alias is None:
                # `use std::fmt::write` leaves `write!` alone, and `use log::log` the crate `log`.
                if name.endswith("!") and parent_type(node) != "macro_definition":
                    may_be_free, module = True, module + "!" * (not members)
                may_be_free |= is_path and module.startswith(f"{name}::")
                yield "bound", module, members + rest, -1 if is_definition else node.start_byte
            elif is_apart and parent_type(node) == "let_declaration":
                may_be_free = True
            elif depth < _MAX_ALIASES:
                for how, module, before, _ in self._meanings(alias, depth + len(bindings)):
                    origin = (node if members else alias.head).start_byte
                    yield how, module, before + members + rest, origin
        if may_be_free and _is_reference(head):
            is_relative = is_path and name in ("self", "super", "crate")
            yield ("bound", name, rest, -1) if is_relative else ("free", "", chain.parts, -1)

    def _visible(self, head: Node, name: str) -> tuple[list[_Binding], bool]:
        """The bindings of a name in the nearest scope that has any, and whether all may not run."""
        found = self._bindings.get(name, [])
        known = {each.node for each in found}
        found = found + [each for each in self._definitions.get(name, ()) if each.node not in known]
        scoping, at = self._table.scoping, head.start_byte
        found = [
            each
            for each in sorted(found, key=lambda each: each.node.start_byte)
            if each.scope.start_byte <= at < each.scope.end_byte or each.scope == self._root
            if not (each.chain and each.chain.head == head)
        ]
        sizes = [each.scope.end_byte - each.scope.start_byte for each in found]
        nearest = min(sizes, default=0)
        found = [each for each, size in zip(found, sizes, strict=True) if size == nearest]
        if scoping.has_block_scope or not found:
            return found, not found
        # In Python a name has the meaning that it was given last, by the time that the code runs.
        scope = found[0].scope
        if self._scope(head) == scope:
            found = [each for each in found if _statement_end(each) <= at]
        for index, each in reversed([*enumerate(found)]):
            around = takewhile(each.scope.__ne__, ancestors(each.node))
            if not any(n.type in _CONDITIONAL and n != each.node.parent for n in around):
                return found[index:], False
        return found, scope == self._root or not found

    def _is_local(self, head: Node, bindings: list[_Binding]) -> bool:
        """Whether a variable, nearer than the `bindings`, has its name."""
        scoping, unit = self._table.scoping, None
        places = [each.node.start_byte for each in bindings]
        for node in ancestors(head):
            if any(node.start_byte <= at < node.end_byte for at in places):
                break
            if node.type in _HAVE_LOCALS or scopes.is_function(node, scoping):
                unit = node
        if unit and not scopes.is_function(unit, scoping):
            scoping = scoping._replace(scopes=f"{scoping.scopes} for_statement with_statement")
        use = scopes.uses_in(unit, scoping).get(head.start_byte) if unit else None
        return use is not None and use.is_local

    # Chains and calls.

    def _chain(self, head: Node, *, loads: bool = True) -> _Chain:
        naming, module, parts, end = self._naming, "", [name_text(head)], head
        start = head.start_byte
        while (parent := end.parent) and len(parts) < _MAX_PARTS:
            after = next(following(end), None)
            kind = after.type if after else ""
            member = next(following(after), None) if after else None
            is_first = end.prev_named_sibling is None
            start = min(start, end.start_byte)
            if kind in _DOTS and member and (name := _leftmost(member)).type.endswith("identifier"):
                parts, end = [*parts, name_text(name)], member
            elif kind == "!" and member and member.type == "token_tree":
                return _Chain(head, [*parts[:-1], f"{parts[-1]}!"], end)
            elif after and (kind in _PASSED_OVER or (kind in _DOTS and member)):
                end = after
            elif kind == "[" and parent.type == "subscript_expression" and member:
                parts, end = [*parts, _member_name(member)], parent
            elif kind == "," and is_first and text(parent.prev_sibling) == b"getattr":
                parts, end = [*parts, _member_name(member or end)], parent.parent or parent
            elif after and kind in _CALLS and parts and parts[-1] in naming.loaders.split():
                loaded = named_children(after)[:1]
                if not (loads and loaded and "string" in loaded[0].type):
                    break
                module, parts, end = name_text(loaded[0]), [], parent
            elif (
                is_first
                if parent.type in _WRAPPERS
                else not after and _is_chain(parent, end, start)
            ):
                end = parent
            else:
                break
        # `import("fs").then(…)` hands the module to a function.
        return _Chain(head, [COMPUTED] if module and parts[:1] == ["then"] else parts, end, module)

    def _call(self, chain: _Chain, wanted: Argument | None) -> Answer | None:
        """None if the chain is not called; else whether the call has the argument."""
        end, parent = chain.end, chain.end.parent
        if "".join(chain.parts).endswith("!"):
            return "maybe"  # The arguments of a macro are only tokens.
        lists = [*takewhile(lambda each: _is_arguments(each, end), following(end))]
        callee = parent.prev_sibling if parent and parent.type == "argument_list" else None
        is_partial = text(callee) in (b"partial", b"functools.partial")
        if parent and (is_partial or re.match("jsx_.*element", parent.type)):
            if end.prev_named_sibling:
                return None
            lists = [parent]
        elif not lists and parent_type(end) not in ("decorator", "new_expression"):
            return None
        if wanted is None:
            return "no"
        given = [each for one in lists for each in named_children(one) if each != end]
        answer = _answer(given, wanted)
        if answer != "no":
            return answer
        if is_partial or any(each.type == "token_tree" for each in lists):
            return "maybe"
        if self._naming.has_keywords or not lists or lists[0].type not in ARGUMENT_LISTS:
            return "no"
        if objects := [*filter(None, map(_object_in, given))]:
            return _answer([each for one in objects for each in named_children(one)], wanted)
        unknown = [at for at, each in enumerate(given) if not _LITERALS.search(each.type)]
        if any(unknown):
            return "maybe"
        return "unlikely" if unknown and not given[1:] else "no"


def _head(token: Node) -> Node:
    """The first name of the chain that a token is in. It may be a call's, as in `f().token`."""
    node = token.parent if token.parent and token.parent.type == "generic_name" else token
    while _follows_dot(node) and (before := next(preceding(next(preceding(node))), None)):
        node = before
    node = _leftmost(node)
    # C#'s `global::System` starts at `System`.
    is_root = text(node) == b"global" and next_sibling_type(node) == "::"
    return (is_root and node.next_named_sibling) or node


def _is_chain(node: Node, last: Node, start: int) -> bool:
    """Whether a node holds only the chain that ends with `last`, or what that is a member of."""
    if node.type in BLOCKS or node.type.endswith("statement") or node.parent is None:
        return False
    is_from_root = node.children[0].type == "::" or node.type == "alias_qualified_name"
    return node.start_byte == start or is_from_root or _follows_dot(last)


def _follows_dot(node: Node) -> bool:
    node = node.parent if node.parent and node.parent.type == "generic_name" else node
    dot = next(preceding(node), None)
    if dot is None or dot.type not in _DOTS:
        return False
    return dot.type != "::" or text(dot.prev_sibling) not in (b"", b"global")


def _leftmost(node: Node) -> Node:
    while node.named_child_count:
        node = node.named_child(0) or node
    return node


def _is_reference(name: Node) -> bool:
    """False for a member, a key, a label, and for the name that a declaration gives."""
    parent = name.parent
    if name.type == "string_content" or parent is None:
        return _is_quoted_type(name)
    if not _NAMES.search(name.type) or re.match("property|field|statement|private", name.type):
        return False
    if _follows_dot(name) or enclosing(name, "jsx_closing_element"):
        return False
    if _DECLARATIONS.search(parent.type):
        # Kotlin's grammar has no fields for names.
        first = name if next_sibling_type(name) == ":" or parent.child_count == 1 else None
        if name == (find_child(parent, "name", "pattern") or first):
            return False
    key = parent if parent.type == "literal_element" else name
    is_key = parent_type(key) != "pair" and parent_type(key) in _ENTRIES | {"assignment"}
    return not (is_key and not key.prev_sibling and next_sibling_type(key) in ("=", ":"))


def _is_quoted_type(content: Node) -> bool:
    """Python's `x: "os.PathLike"`, but not `Literal["os"]`."""
    annotation = enclosing(content, "type")
    return annotation is not None and not re.search(rb"Literal|Annotated", text(annotation.parent))


def _statement_end(binding: _Binding) -> int:
    node = binding.node
    return (node if node.type.endswith("statement") else node.parent or node).end_byte


def _targets(node: Node, members: list[str]) -> Iterator[tuple[Node, list[str]]]:
    """The names that an assignment sets, each with the members of the value that it takes."""
    inner = named_children(node)
    if "identifier" in node.type and not inner:
        yield node, [*members, name_text(node)] if node.type.startswith("shorthand") else members
    elif node.type == "pair_pattern" and len(members) < _MAX_ALIASES:
        yield from _targets(inner[-1], [*members, _member_name(inner[0])])
    elif node.type == "object_pattern":
        yield from (each for one in inner for each in _targets(one, members))
    elif re.search("(?:assignment|rest)_pattern|variable_declaration", node.type) or (
        node.type == "expression_list" and len(inner) == 1
    ):
        yield from _targets(inner[0], members)


def _member_name(key: Node) -> str:
    is_written = "string" in key.type or key.type == "property_identifier"
    return name if is_written and (name := name_text(key)).isidentifier() else COMPUTED


def _is_arguments(node: Node, callee: Node) -> bool:
    if node.type == "token_tree":  # Inside a macro call of Rust, there are only tokens.
        return text(node).startswith(b"(") and callee.next_sibling == node
    return node.type in _CALLS or find_child(node.parent or node, "arguments") == node


def _object_in(node: Node) -> Node | None:
    """The keys and values of an argument such as `{a: 1}` or `&Options{A: 1}`."""
    while node.type not in _OBJECTS:
        if not re.search("unary|reference|composite|struct_|parenthes|^as_|satisfies", node.type):
            return None
        node = find_child(node, "body", "operand", "value") or named_children(node)[0]
    return node


def _answer(entries: list[Node], wanted: Argument) -> Answer:
    answer: Answer = "no"
    for entry in entries:
        inner = named_children(entry) or [entry]
        is_keyed = entry.type in _ENTRIES and (len(inner) > 1 or entry.type not in OPTIONAL_KEYS)
        is_keyed |= entry.type.startswith(("shorthand", "method_definition"))
        if is_keyed and name_text(inner[0]) == wanted.key:
            answer = _has_value(entry, inner[-1], wanted)
        elif _SPREADS.search(entry.type) or (
            entry.type in _ENTRIES and re.search("spread|computed", inner[0].type)
        ):
            # In an object, a later key replaces an earlier one. A keyword cannot come twice.
            is_settled = answer == "yes" and (wanted.value is None or "splat" in entry.type)
            answer = "yes" if is_settled else "maybe"
    return answer


def _has_value(entry: Node, value: Node, wanted: Argument) -> Answer:
    if wanted.value is None:
        return "yes"
    while re.search("literal_element|jsx_expr|parenthes", value.type) and value.named_child_count:
        value = named_children(value)[0]
    source = (
        "true" if entry.type == "jsx_attribute" and b"=" not in text(entry) else name_text(value)
    )
    is_string = "string" in value.type
    given = written(Word(source, quoted=is_string))
    if source == wanted.value.text or given.value == wanted.value.value:
        return "yes"
    is_plain = is_string and not re.search(r"[{$\\\"']", source)
    return "no" if is_plain or not isinstance(given.value, str) else "maybe"
