"""`use` and `call`: which of a file's uses a rule's NAME covers, and what may hide more of them."""

from __future__ import annotations

import builtins
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from agent_journal import code
from agent_journal.citations.parsed_files import MAX_PARSED
from agent_journal.code import comments, formats
from agent_journal.code.gaps import Gap, first_doubt
from agent_journal.code.imports import Import, Resolver
from agent_journal.code.syntax.import_reading import Naming, keyword
from agent_journal.git.objects import Node, TooLarge, blob_id
from agent_journal.model.globs import covering
from agent_journal.model.sentences import FileRule
from agent_journal.model.wording import clip, listing
from agent_journal.rules.import_search import CodeSearch, module_parts
from agent_journal.rules.searches import FileResult, Hit, LastRun, Nodes, RuleTree, cache_key
from agent_journal.rules.violations import fingerprint_of

if TYPE_CHECKING:
    from agent_journal.code.languages import Language
    from agent_journal.code.uses import Use

Parts = Sequence[str]  # `fs/promises.read` and `std::fs::read` have three each


@lru_cache(maxsize=4096)
def parts_of(name: str) -> Parts:
    """`src/db.ts:connect` is the `connect` of the module `src/db`."""
    name = re.sub(r"(?:/(?:index|__init__|mod))?\.\w+:(?!:)", "/", name.removeprefix("node:"))
    return tuple(filter(None, re.split(r"[./:]", name)))


def _covers(wanted: Parts, name: Parts) -> bool:
    return len(wanted) <= len(name) and all(map(_is_part, wanted, name))


def _is_part(wanted: str, part: str) -> bool:
    if "*" in wanted:
        return covering(wanted)(part)
    return part in (wanted, f"{wanted}!", wanted.replace("-", "_"))  # as Rust names `my-crate`


class _Reading(NamedTuple):
    """What a file has for one rule, whatever the other files are. So it can be cached."""

    uses: list[Use]
    package: str = ""
    doubt: str = ""
    types: Sequence[str] = ()  # those in the NAMEs that the file mentions


class UseSearch(CodeSearch):
    def __init__(self, rule: FileRule, tree: RuleTree) -> None:
        super().__init__(rule, tree)
        self._readings: dict[str, _Reading | None] = {}
        # Code that uses a NAME has its last word, unless an alias leads to a path of that name.
        words = [[p.removesuffix("!") for p in parts_of(n) if "*" not in p] for n in rule.wanted]
        is_open = not all(words) or any(
            "/" in n and self._index.place(n).files for n in rule.wanted
        )
        tops = (name.partition("/")[0] for name in (*rule.wanted, *rule.allowed) if "/" in name)
        self._as_paths = any("*" in top or self.tree.is_folder(top) for top in tops) or any(
            re.search(r"\.\w+:(?!:)", name) for name in rule.wanted
        )
        self._last = [] if is_open else [each[-1] for each in words]
        self._words = [re.escape(word) for each in words for word in each]
        self._owners = {each[-2] for each in words if each[1:]}

    @staticmethod
    def may_apply(path: str) -> bool:
        return CodeSearch.may_apply(path) and code.family(path) != "css"

    def applicable(self, files: Nodes) -> Nodes:
        return {p: node for p, node in super().applicable(files).items() if code.family(p) != "css"}

    def run(self, files: Nodes, *, whole_scope: bool) -> dict[str, FileResult]:
        """A run over the whole scope leaves its readings, so the next parses only what changed."""
        linked, files = dict(self._behind_links(files)), self.applicable(files)
        if not whole_scope:
            return dict(self._results(files)) | linked
        last = LastRun[_Reading | None](
            self.tree, cache_key("uses", (self.rule, self._last)), files
        )
        self._readings |= {path: row and _from_cached(*row) for path, row in last.known.items()}
        results = dict(self._results(files))
        last.replace(self._readings)
        return results | linked

    def in_file(self, path: str, node: Node) -> FileResult | None:
        if path not in self._readings:
            self._readings[path] = self._read(path, node)
        if (reading := self._readings[path]) is None:
            return None
        hits, doubt = list[Hit](), reading.doubt or next(self._opened_by_project(path), "")
        if not reading.uses:
            return FileResult([], doubt)
        language = formats.language(path, b"" if code.family(path) else self._text(path, node))
        assert language and language.naming
        file = _File(path, reading, language.naming, self._resolver, self._as_paths)
        for name in self.rule.wanted:
            found: dict[int, Use] = {}
            for use in reading.uses:
                verdict = self._judge(name, file, use)
                if verdict is True:
                    found.setdefault(use.start, use)
                elif verdict:
                    doubt = doubt or f"{path}:{use.line}: {verdict}"
            hits += self._hits(path, node, name, found) if found else ()
        return FileResult(sorted(hits), doubt)

    def _opened_by_project(self, path: str) -> Iterator[str]:
        """In C#, any name may be from a namespace that the project opens for all of its files."""
        for imp in self._index.global_imports(path):
            names = (parts_of(n.removesuffix("*")) for n in self.rule.wanted if n[0] != ".")
            for wanted in filter(None, names):
                opened = parts_of(imp.module)
                is_allowed = any(_covers(parts_of(each), opened) for each in self.rule.allowed)
                if _covers(wanted, opened) and not is_allowed:
                    yield f"{path}:1: its project has {imp.text}"

    def _text(self, path: str, node: Node) -> bytes:
        content = self.tree.content(path, node)
        if "tests" in self.rule.scope.ignoring:
            content = comments.without_tests(path, content)
        return _normalised(path, content)

    def _read(self, path: str, node: Node) -> _Reading | None:
        if self._index.source(path, node) is None:
            return None
        text = self._text(path, node)
        is_code = bool(code.family(path)) or (self.may_apply(path) and b"\0" not in text[:8000])
        if "." not in path.rpartition("/")[2] and not code.family(path):
            is_code = text.startswith(b"#!")
        # A relative import need not mention the folders that the file is in.
        is_open = not self._last or not set(self._last).isdisjoint(parts_of(path)[:-2])
        if not (
            is_open
            or any(word.encode() in text and _has_word(word, text) for word in self._last)
            or any(_has_computed_member(owner, text) for owner in self._owners)
        ):
            return _Reading([]) if is_code else None
        if len(text) > MAX_PARSED and is_code:
            raise TooLarge(f"it has {len(text):,} bytes")
        reading, why = _Reading([]), "names are not resolved in its language"
        language = formats.language(path, text)
        if language and language.naming:
            try:
                reading = self._parsed(path, text, language, is_open)
                if (scripts := language.code_of(text)) == text:
                    return reading
                # What lies outside the scripts of a component is its template.
                text = bytes(a if b < 33 else 32 for a, b in zip(text, scripts, strict=True))
            except ValueError as error:
                why = str(error)
        if comments.decoded(text) is not None:
            gap = Gap(why, comments.without_comments(path, text).text)
            if doubt := first_doubt(path, [gap], self.rule.wanted):
                return reading._replace(doubt=doubt.placed(path))
        return reading if is_code else None

    def _parsed(self, path: str, text: bytes, language: Language, is_open: bool) -> _Reading:
        from agent_journal.code.uses import COMPUTED, UseReader
        from agent_journal.masking import source

        rule = self.rule
        anything = r"[\w$\x80-\xff]+"
        reader = UseReader(path, text, language, [anything] if is_open else self._words)
        sought = "|".join(map(re.escape, self._last)) or anything
        uses = [
            use._replace(module=source(use.module)) if "://" in use.module else use
            for use in reader.uses(sought, rule.argument, "types" not in rule.scope.ignoring)
            if use.how in ("glob", "unread")
            or (
                (rule.subject == "use" or use.argument)
                and (
                    is_open
                    or COMPUTED in use.members
                    or re.search(sought, f"{use.module} {use.members} {use.known_as}")
                )
            )
        ]
        # An object's method may be that of any type which the file names.
        types = [w for w in self._words if w[0].isupper() and _has_word(w, text)]
        return _Reading(uses, reader.package, "", types)

    def _judge(self, name: str, file: _File, use: Use) -> bool | str:
        """Whether a use breaks or meets the rule; a text says why that is not known."""
        rule = self.rule
        if use.how == "unread":
            return f"a syntax error may hide a {rule.subject}"
        verdict = file.means(name, use)
        if not verdict or any(file.means(allowed, use) is True for allowed in rule.allowed):
            return False
        leads_to_allowed = any(
            _covers(each, parts_of(allowed)) for allowed in rule.allowed for each in file.names(use)
        )
        if use.how == "glob" and (leads_to_allowed or rule.subject == "call"):
            return f"it takes in all of {use.module}, and so any name may be from {name}"
        if leads_to_allowed and use.how == "import":
            return False
        if rule.argument is None or use.argument is None:
            return verdict
        if use.argument == "maybe" or (use.argument == "unlikely" and rule.argument.is_given):
            return f"it is not known whether this call of {name} has {rule.argument.key}"
        return (use.argument == "yes") == rule.argument.is_given and verdict

    def _hits(self, path: str, node: Node, name: str, found: dict[int, Use]) -> list[Hit]:
        """One for each line. An import that names the NAME stands for the uses that it serves."""
        if self.rule.quantifier != "no":
            return [Hit(0, "", name)]
        what = f"places:{blob_id(ascii([*map(tuple, found.values())]).encode())}"
        places = self.tree.cache.get(self.tree.key_of(what, path, node)) or self.tree.remember(
            what, path, node, [*_places(path, self._text(path, node), found)]
        )
        return [Hit(line, text, name, fingerprint) for line, text, fingerprint in places]


def _places(path: str, text: bytes, found: dict[int, Use]) -> Iterator[tuple[int, str, str]]:
    from agent_journal.code.statements import Statements
    from agent_journal.masking import source

    statements = Statements(path, text, comments.without_comments(path, text).comments)
    lines, by_line = source(text.decode()).split("\n"), dict[int, list["Use"]]()
    for _, use in sorted(found.items()):
        first = use
        for _ in found:  # Aliases may form a circle.
            if first.origin not in found:
                break
            first = found[first.origin]
        by_line.setdefault(first.line, []).append(use)
    for line, uses in sorted(by_line.items()):
        fingerprints = (
            fingerprint_of(".".join([use.module, *use.members]))
            if use.how in ("import", "glob")
            else statements.fingerprint(use.start, use.start + 1)
            for use in uses
        )
        shown = clip(" ".join(lines[line - 1].split()), 160)
        others = [*dict.fromkeys(f"line {use.line}" for use in uses if use.line != line)]
        yield (
            line,
            f"{shown} (used on {listing(others)})" if others else shown,
            "-".join(fingerprints),
        )


class _File:
    """Gives the full names for which a file's uses stand."""

    def __init__(
        self, path: str, reading: _Reading, naming: Naming, resolver: Resolver, as_paths: bool
    ) -> None:
        self._path, self._naming, self._resolver = path, naming, resolver
        self._types, self._as_paths = [*reading.types, *naming.implicit_types.split()], as_paths
        self._globs = [use for use in reading.uses if use.how == "glob"]
        # Without an import, a file sees the language's builtins and the packages around it.
        own = naming.own_module.format(package=reading.package, file="", stem="")
        around = [".".join(parts_of(own)[: at + 1]) for at in range(len(parts_of(own)))]
        packages = [own, *around * (naming.kind == "csharp")] if naming.shares_package else []
        self._opened = [(each, "") for each in (*naming.implicit.split(), *packages) if each]
        self._opened += ((each.module, each.scope) for each in self._globs)

    def names(self, use: Use) -> Iterator[Parts]:
        """Each way in which a rule may spell what a use stands for."""
        return self._spellings(use.module, use.members, use.scope)

    def means(self, name: str, use: Use) -> bool | str:
        """Whether a use stands for a NAME; a text says why that is not known."""
        wanted, written = parts_of(name), use.members
        is_called_so = len(wanted) == 1 and any(_is_part(wanted[0], n) for n in use.known_as)
        if name.startswith(".") and not name.startswith("./"):
            # What is imported or defined is a member of its module.
            is_member = use.how in ("member", "value") and _covers(wanted, written)
            return is_member or (is_called_so and use.how != "free")
        # `Thread.sleep` may be what is called in `thread.sleep()`, or in a subclass of `Thread`.
        may_be_method = wanted[1:] and wanted[-2] in self._types and _covers(wanted[-1:], written)
        if use.how in ("member", "value"):
            return (
                bool(use.how == "value" and may_be_method)
                and f"the type before .{written[0]} is not known"
            )
        names = [*self.names(use)]
        if any(_covers(wanted, each) for each in names):
            return True
        # In Python, `print` means the builtin, and not what takes its place.
        is_builtin = self._naming.kind == "python" and hasattr(builtins, name)
        if not is_builtin and (is_called_so or self._is_in_own_module(wanted, use)):
            return True
        if use.how == "free":
            for module, scope in self._opened:
                full = [*self._spellings(module, written, scope)]
                # A NAME that covers all of the module says nothing of where a free name is from.
                beyond = [e for e in full if 0 <= len(e) - len(written) < len(wanted)]
                if any(_covers(wanted, e) and wanted[len(e) - len(written)] != "*" for e in beyond):
                    return True
            # Another file may supply the name: by a `global using`, or as a glob passes it on.
            is_open = self._naming.kind == "csharp" or (
                self._naming.globs_pass_on and any(not g.scope for g in self._globs)
            )
            tails = (wanted[at:] for at in range(1, len(wanted)) if wanted[at] != "*")
            starts = (written, written[1:]) if self._naming.kind == "go" else (written,)
            if (is_open and any(_covers(t, w) for t in tails for w in starts)) or (
                may_be_method and self._naming.shares_package
            ):
                return f"{written[0]} may come from another file, and be {name}"
        for each in names:
            if "?" in each and _covers(wanted[: each.index("?")], each) and each.index("?"):
                return f"a member is computed, and may be {name}"
            if wanted[-1] in each[1:] and self._may_pass_on(wanted, each, use):
                return f"{'.'.join(each)} may be another name for {name}"
        return False

    def _is_in_own_module(self, wanted: Parts, use: Use) -> bool:
        """Whether a bare name is the `load` of `config.load`, where the repository has `config`."""
        if len(wanted) != 1 or not (use.module and _covers(wanted, use.members)):
            return False
        imp = Import(0, "", self._naming.kind, use.module, use.scope)
        return any(
            not self._naming.separator or module_parts(path)[-1] in parts_of(use.module)[-1:]
            for path in self._resolver.resolve(self._path, imp)
        )

    def _may_pass_on(self, wanted: Parts, name: Parts, use: Use) -> bool:
        """Whether it may be the NAME as a package of the repository exports it, or the reverse."""
        one, other = wanted[:-1], name[: name.index(wanted[-1], 1)]
        is_near = bool(one) and (_covers(one, other) or _covers(other, one))
        is_module = not any(part[:1].isupper() for part in (*one[len(other) :], *other[len(one) :]))
        imp = Import(0, "", self._naming.kind, use.module, use.scope)
        return (
            is_near and is_module and bool(use.module and self._resolver.resolve(self._path, imp))
        )

    def _spellings(self, module: str, members: Parts, scope: str) -> Iterator[Parts]:
        naming, full = self._naming, [tuple(members)]
        members = [each for each in members if each != "default" or naming.kind != "javascript"]
        if module:
            layout, separator = self._resolver.layout(naming.kind), naming.separator
            if separator and members:  # Here a name does not show where its module ends.
                module = separator.join([module.removesuffix(separator), *members])
            imp = Import(0, "", naming.kind, module, scope)
            rest: Parts = () if separator else members
            full = [(*parts_of(each), *rest) for each in layout.names(self._path, imp)]
            for path in self._resolver.resolve(self._path, imp) if self._as_paths else ():
                own, whole = parts_of("/".join(module_parts(path))), parts_of(module)
                if separator and own and own[-1] in whole:
                    rest = whole[whole.index(own[-1]) + 1 :]
                full.append((*own, *(rest or members)))
        for name in filter(None, full):
            yield name
            # `window.eval` is `eval`, and `datetime.datetime.now` is often said without one part.
            for implicit in map(parts_of, naming.implicit.split()):
                if name[len(implicit) :] and _covers(implicit, name):
                    yield name[len(implicit) :]
            if name[1:] and name[0] == name[1]:
                yield name[1:]
            if naming.has_short_names:
                yield from _short_names(name, len(name) - len(members) if module else 0, naming)


def _short_names(name: Parts, imported: int, naming: Naming) -> Iterator[Parts]:
    """`Thread.sleep` and `http.Get`: the name from its type or its package on."""
    if naming.kind == "go":
        package = [part for part in name[:imported] if not re.fullmatch(r"v\d+", part)][-1:]
        yield (*package, *name[imported:])
        return
    first_type = next((at for at, part in enumerate(name) if part[:1].isupper()), len(name))
    last = len(name) if naming.kind == "csharp" else max(first_type + 1, imported)
    for at in range(1, min(last, len(name))):
        if name[at + 1 :] or (name[at][:1].isupper() and (at == first_type or at < imported)):
            yield name[at:]


@lru_cache(maxsize=64)  # Many rules ask the same of one file.
def _has_computed_member(owner: str, text: bytes) -> bool:
    """Whether it has `owner[key]` or `getattr(owner, key)`, which need not spell the member."""
    name = re.escape(owner.encode())
    signs = keyword(name, rb"(?:\?\.| as \w+\))?\["), rb"getattr\(\s*%b\b" % name
    return any(re.search(sign, text) for sign in signs)


def _has_word(word: str, text: bytes) -> bool:
    return re.search(keyword(re.escape(word.encode())), text) is not None


@lru_cache(maxsize=64)
def _normalised(path: str, content: bytes) -> bytes:
    return formats.source_text(path, content).text


def _from_cached(uses: list[Use], package: str, doubt: str, types: Sequence[str]) -> _Reading:
    if uses:
        from agent_journal.code.uses import Use

        uses = [*map(Use._make, uses)]
    return _Reading(uses, package, doubt, types)
