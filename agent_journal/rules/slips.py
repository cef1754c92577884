"""Signs that a rule which parses could never fail. They are looked for when a rule is written or
validated, and only if it finds nothing.
"""

from __future__ import annotations

import builtins
import contextlib
import posixpath
import re
import sys
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from itertools import islice

from agent_journal.code import family, imports
from agent_journal.git.objects import Unavailable
from agent_journal.model.globs import Scope
from agent_journal.model.sentences import FileRule
from agent_journal.model.wording import clip
from agent_journal.rules.chains import parts_of
from agent_journal.rules.dependency_search import declared_packages
from agent_journal.rules.file_rules import FileRules, may_apply
from agent_journal.rules.import_search import ImportIndex, Place, may_be_code
from agent_journal.rules.searches import RuleTree

_BETWEEN_SLASHES = r"^/.+/[gimsu]*$", "has slashes around it, which are looked for too"
_VERSION = r".[@:][v^~]?\d[\d.x]*(?:-\w+)?$|@latest$", "has a version, which is no part of a name"
# By subject, patterns for the habits of other tools, each with what it means here.
_HABITS = {
    "match": (
        _BETWEEN_SLASHES,
        (r"""^r(["']).*\1$""", "has Python's r and quotes, which are looked for too"),
        (r"(?<!\\)\\\\[bsdw.(]", "has a doubled backslash, which looks for a backslash"),
        (r"\w\\\|\w", "has \\|, which is the sign itself: write | for 'or'"),
    ),
    "text": (
        (
            r"\\[bsdw.(]|\.[*+](?!\s|;|$)|\w\|\w|^\^\w",
            "is taken literally: use match for a pattern",
        ),
        (r"^/.*[^\w/-].*/[gimsu]*$", _BETWEEN_SLASHES[1]),
    ),
    "import": (_VERSION, _BETWEEN_SLASHES, (r"[\s?\[]", "is taken literally, but for a *")),
    "use": (_VERSION,),
    "call": (_VERSION,),
    "dependency": (_VERSION, (r"[\s?\[]|^npm:|://", "is no package's name: give the name alone")),
    "glob": (
        (r"[,;|]", "is one glob: list globs with spaces between them"),
        (r"[^/*]\*\*|\*\*[^/*]", "stays within one name: ** needs slashes, as in **/*.pem"),
    ),
}
_SEPARATOR = re.compile(r"::|[./\\]")


def slips(rule: FileRule, rules: FileRules) -> Iterator[str]:
    if rule.subject in ("layers", "cycle", "change"):
        yield from _in_globs(rule, rules)
        return
    subject, rule = rule.subject.removeprefix("runtime-"), rule._replace(indirectly=False)
    for glob in rule.scope.inside:
        if not rules.tree.matching(glob):
            yield from islice(_habits("glob", glob), 1)
            is_name = subject == "path" and "/" not in glob and not glob.startswith(("*.", "**"))
            if is_name and (below := rules.tree.matching(f"**/{glob}")):
                yield f"{glob} is looked for at the root alone; **/{glob} also finds {min(below)}"
            elif is_name and re.fullmatch(r"\.(?!git)\w+", glob):
                is_known_extension = family(f"a{glob}") or not imports.may_import(f"a{glob}")
                if is_known_extension or rules.tree.matching(f"**/*{glob}"):
                    yield f"{glob} is a file's whole name: for an extension, write **/*{glob}"
        elif subject == "path" and glob in rule.scope.excepted:
            yield f"{glob} is excepted too"
    if rule.quantifier != "no" or subject == "path":
        return
    for name in (name for name in rule.wanted if "*" not in name or subject in ("text", "match")):
        alone = rule._replace(wanted=(name,))
        if rules.outcome(rule).violations and rules.outcome(alone).violations:
            continue
        if name in rule.allowed:
            yield f"{name} is allowed too, after but"
        elif habits := [*_habits(subject, name)]:
            yield from habits
        elif subject == "import":
            yield from _in_import(name, alone, rules)
        elif subject in ("use", "call"):
            yield from _in_use(name, alone, rules)
        elif subject == "dependency":
            anywhere = FileRule("dependency", "no", (name,), Scope())
            if not rules.outcome(anywhere).violations:
                yield from _near(name, rules.tree.shared(declared_packages), "declared here")
        elif (
            re.fullmatch(r"[\w@: \\-]+", name)
            and rules.outcome(alone._replace(with_comments=True)).violations
        ):
            yield f"{clip(name, 60)} stands only in comments: to count those, add 'with comments'"


def _in_globs(rule: FileRule, rules: FileRules) -> Iterator[str]:
    for glob in (*rule.wanted, *rule.needs):
        if not rules.tree.matching(glob):
            yield from islice(_habits("glob", glob), 1)
    if rule.subject == "change":
        yield from (f"{g} matches no file yet" for g in rule.needs if not rules.tree.matching(g))
        if {*map(Scope(rule.needs).covers, rules.tree.in_scope(rule.scope))} == {True}:
            yield "all that it watches lies within what it needs, so any change will do"
    elif rule.wanted:
        files = (path for path in rules.tree.in_scope(rule.scope) if may_apply(rule, path))
        if len({*map(parts_of(rule), files)} - {None}) < 2:
            yield "it takes two parts with code in them to break it, and there are fewer"


def _habits(subject: str, word: str) -> Iterator[str]:
    return (f"{clip(word, 60)} {why}" for habit, why in _HABITS[subject] if re.search(habit, word))


def _in_import(name: str, rule: FileRule, rules: FileRules) -> Iterator[str]:
    anywhere, parts = rule._replace(scope=Scope(), allowed=()), _SEPARATOR.split(name)
    if rules.outcome(anywhere._replace(subject="dependency")).violations:
        files = rules.tree.in_scope(Scope())
        # One import of it is enough, and is mostly among the first files.
        batches = (list(files)[at : at + 500] for at in range(0, len(files), 500))
        if not any(r.hits for each in batches for r in rules.results_in(anywhere, each).values()):
            yield f"{name} is a declared package that nothing imports: has its module another name?"
        return
    # The repository's own modules, as far as their files tell, and those that the scope imports.
    stems = (posixpath.splitext(path)[0] for path in rules.tree.paths() if parts[0] in path)
    own = [each[each.index(parts[0]) :] for s in stems if parts[0] in (each := s.split("/"))]
    imported = [_SEPARATOR.split(each) for each in _imported_modules(rule, rules.tree)]
    for depth, part in enumerate(parts if "/" not in name or not own else ()):
        known = {e[depth] for e in own + imported if len(e) > depth and e[:depth] == parts[:depth]}
        if part not in known:
            yield from _near(part, known, f"a module here, so {name} may be mistyped")
            return
    if len(parts) == 1 and not own:
        yield from _near(name, rules.tree.shared(declared_packages), "declared here")


def _in_use(name: str, rule: FileRule, rules: FileRules) -> Iterator[str]:
    first, *members = _SEPARATOR.split(name.replace(":", ".") if "::" not in name else name)
    if members and first:
        if "/" in name and rules.tree.is_folder(first):
            module = re.sub(r"[.:][^/]*$", "", name)
            if not Place(module, rules.tree).files:
                yield f"{module} is no path of this repository"
        elif first not in sys.stdlib_module_names:
            imported = {_SEPARATOR.split(each)[0] for each in _imported_modules(rule, rules.tree)}
            yield from _near(first, imported, f"a module here, so {name} may be mistyped")
    elif first and not any(rules.outcome(rule._replace(argument=None, allowed=())).violations):
        as_method = rule._replace(wanted=(f".{name}",))
        if not hasattr(builtins, name) and rules.outcome(as_method).violations:
            yield f"{name} stands only after a dot: write .{name} for any method, or its full name"
            return
        word = rf"(?:^|[^\w.$'\"-]){re.escape(name)}" + (r"\(" if rule.subject == "call" else r"\b")
        found = rules.outcome(FileRule("match", "no", (word,), rule.scope)).violations
        for each in islice((each for each in found if may_apply(rule, each.path)), 1):
            yield f"{name} stands at {each.path}:{each.line}, but a local name does not count"


def _imported_modules(rule: FileRule, tree: RuleTree) -> set[str]:
    """All that the files in its scope import. What a filter stores is never quoted."""
    index, modules = tree.shared(ImportIndex), set[str]()
    files = {p: node for p, node in tree.in_scope(rule.scope).items() if may_be_code(p, node)}
    index.read(files)
    for path, node in files.items():
        with contextlib.suppress(Unavailable):
            if not tree.filter_of(path) and (found := index.imports(path, node)):
                modules.update(each.module for each in found.imports)
    return modules


def _near(name: str, known: Iterable[str], what: str) -> Iterator[str]:
    """For a slip of one letter, of their order, or of case and signs, or a Go path left out."""
    typed = re.sub(r"[\W_]", "", name.lower())
    for other in () if name in known else sorted(known):
        letters = re.sub(r"[\W_]", "", other.lower())
        is_last_part = re.sub(r"/v[0-9]+$", "", other).endswith(f"/{name}") and "." in other
        is_close = abs(len(letters) - len(typed)) < 3 and (
            sorted(letters) == sorted(typed) or SequenceMatcher(None, typed, letters).ratio() >= 0.8
        )
        if is_close or is_last_part:
            yield f"{name} is not, but {other} is {what}"
            return
