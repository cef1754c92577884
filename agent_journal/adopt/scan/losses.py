"""For each kind of thing that a page may mention: whether the code once had it, and lost it."""

from __future__ import annotations

import posixpath
import re
from contextlib import suppress
from functools import cache, partial

from agent_journal.adopt import code_index, documents, mentions, words
from agent_journal.adopt.code_index import is_aside, is_foreign, is_source, parts_of, words_in
from agent_journal.adopt.mentions import PLACEHOLDER, Mention, is_compound
from agent_journal.adopt.scan.pages import Claim
from agent_journal.adopt.scan.past import Loss, Past
from agent_journal.code.comments import decoded, without_comments
from agent_journal.code.data import ParseError, section
from agent_journal.code.data.json import load_json
from agent_journal.git.snapshot import Snapshot
from agent_journal.model import path_kinds
from agent_journal.model.refs import Target
from agent_journal.session import Session

_CODE_LINE = re.compile(
    r"[;{}(\[=]\s*$|[\w\])] ?[-+|:]?= ?[\w\"'\[({&*]|=>|>>>"
    r"|^(?:(?:return|await|assert|import|from|def|if|for|let|const|var) .*[(:\[.]\w)"
    r"|^[\w.:]+\(.*\),?$"
)
_MAX_FILES = 6  # of those that once seemed to define a name
# How code reads a variable, and declares a flag. NAME stands for its name, and WORD for a_name.
_READS = {
    "variable": r"""(?i:env)[\w.:]*\W{1,4}NAME\b|["']NAME["']|\$\{?NAME\b"""
    r"""|\bNAME\b[^\n{}]{0,200}\} ?= ?[\w.]*\.env\b""",
    "flag": r"""(?i:argument|option|flag)\w*(?:\(\))?(?:\.(?!push|append|extend)\w+)?\(\s*"""
    r"""[^\n"']{0,60}(?:["']-\w["'],\s*)?["'](?:-\w[, |]+)?(?:--)?NAME(?![\w-])"""
    r"""|(?:== ?|case |includes\(|long ?[=(] ?)["'](?:--)?NAME["']|[\s|]--NAME[)|]|--NAME["'] in """
    r"""|\blong\b[^\n]*\]\s*(?:pub )?WORD:""",
}


class Paths:
    """Paths that are gone, and links that lead nowhere."""

    def __init__(self, session: Session, past: Past) -> None:
        self._session = session
        self._past = past
        self._index = past.index
        self._is_ignored = cache(session.repo.ignores)

    def loss(self, claim: Claim) -> Loss | None:
        mention, path = claim.mention, claim.mention.target.path
        places = mention.places([posixpath.dirname(claim.path)]) if path else []
        old = [place for place in places if place in self._index.ending_in(place)]
        if places and mention.may_be_partial and ("/" not in path or not old):
            longer = self._index.ending_in(path)
            places, old = places + longer, old or longer
        if there := list(dict.fromkeys(filter(self._exists, places))):
            return None if there[1:] else self._of_symbol(mention.target._replace(path=there[0]))
        meant = (place for place in old if self._may_mean(claim, place))
        losses = [loss for place in meant if (loss := self._past.deletion(place))]
        is_made = losses and self._is_made(claim, [loss.target.path for loss in losses])
        return None if is_made else Loss.last_of(losses)

    def dead_link(self, claim: Claim) -> Target | None:
        """Where a link would lead. On a site it may be a route, or a generated page."""
        mention, path = claim.mention, claim.mention.target.path
        if mention.form != "link" or PLACEHOLDER.search(mention.name) or mention.name[0] in "/~":
            return None
        places = mention.places([posixpath.dirname(claim.path)])
        if claim.is_front and "docs/" not in claim.path:
            is_a_file = ("." in path or "/" in path) and not path.endswith(".html")
        else:
            is_a_page = path_kinds.markup(path) and not self._has_namesake(posixpath.basename(path))
            is_a_file = bool(is_a_page) and self._exists(posixpath.dirname(places[0]))
        is_dead = is_a_file and not any(map(self._exists, places))
        return Target(places[0]) if is_dead and not self._is_made(claim, places[:1]) else None

    def _may_mean(self, claim: Claim, old: str) -> bool:
        """A short name may be that of the reader's own file, and ours only a namesake."""
        mention, path = claim.mention, claim.mention.target.path
        is_anchored = old in mentions.anchored(path, [posixpath.dirname(claim.path)])
        if mention.form in ("link", "url", "tree") or (is_anchored and "/" in path):
            return True
        if is_anchored:  # `build/` is a folder, and `setup.py` a file
            return claim.is_front and ("/" in mention.name or old in self._past.timeline.versions)
        is_telling = claim.is_front and is_compound(posixpath.splitext(path)[0]) and "." in path
        is_reachable = is_aside(path) or not is_aside(old)
        return is_reachable and ("/" in path or is_source(old) or is_telling)

    def _is_made(self, claim: Claim, places: list[str]) -> bool:
        """A file that is not committed may well be made by a build, or by the reader."""
        session, form, path = self._session, claim.mention.form, claim.mention.target.path
        if any(session.current_tree.locate(place).kind != "absent" for place in places):
            return True
        # On a site, `/guide/install` leads to a page of that name, wherever it lies.
        is_route = form == "link" and (claim.mention.name[0] == "/" or "." not in path)
        pages = (path + ending for ending in ("", ".md", ".mdx", ".rst", ".adoc"))
        if is_route and not claim.is_front and any(map(self._has_namesake, pages)):
            return True
        is_typed = form in ("code", "prose", "command") and not path.isalpha()
        if is_typed and not all(map(is_aside, self._index.files_using(path, session.head))):
            return True
        spellings = (place + end for place in places for end in ("", "/"))
        return bool(session.repo.root) and any(map(self._is_ignored, spellings))

    def _of_symbol(self, target: Target) -> Loss | None:
        """The file is still there, and the mention may give a symbol in it."""
        if not (target.name and is_source(target.path)) or target.line is not None:
            return None
        blob = self._session.head.oid(target.path)
        # A bare name that the file now imports is still there.
        is_used = any(code_index.text_before(self._past.code(target.path, blob), target.name))
        is_there = is_used or self._past.definitions(target, blob)
        return None if is_there else self._past.symbol_loss(target)

    def _exists(self, path: str) -> bool:
        return self._session.head.locate(path).kind != "absent"

    def _has_namesake(self, tail: str) -> bool:
        return any(map(self._exists, self._index.ending_in(tail)))


class Names:
    """Symbols, flags and environment variables."""

    def __init__(self, head: Snapshot, past: Past) -> None:
        self._head = head
        self._past = past
        self._index = past.index
        self._find = cache(self._last_loss)
        self.absent_word = cache(self._absent_word)
        self.only_in_comments: dict[str, list[str]] = {}  # words, each with its files
        for path, comments in self._index.search(head, bool).items():
            for word in set(words_in(comments)) - self._index.words:
                self.only_in_comments.setdefault(word.decode(), []).append(path)

    def _absent_word(self, mention: Mention) -> str:
        """The word to look for in history. Empty if today's code has the name."""
        if mention.form == "flag":  # it is often made from the name of a field or a parameter
            parts = re.split("[-_]", mention.name)
            pascal = "".join(map(str.capitalize, parts))
            is_used = any(map(self._has, ["_".join(parts), pascal, pascal[0].lower() + pascal[1:]]))
            return "" if is_used else mention.name.replace("-", "_")
        if not (mention.is_bare_symbol or mention.form == "variable") or not mention.name.isascii():
            return ""
        *owner, word = parts_of(mention.name)
        if not self._has(word):
            return word
        if owner and not self._has(owner[0]):
            return owner[0]
        return word if owner and not self._index.files_with_symbol(mention.name, self._head) else ""

    def of_page(self, claim: Claim) -> Loss | None:
        mention, word = claim.mention, self.absent_word(claim.mention)
        if not self._past.lost_lines(word):
            return None
        if mention.form == "flag":
            spellings = mention.name, "--" + mention.name.removeprefix("no-")
            is_used = any(any(self._index.files_using(each, self._head)) for each in spellings)
            return None if is_used else self._find("flag", mention.name, word)
        is_telling = claim.is_front or mention.called or is_compound(mention.name)
        # The page's own example may take the name from another project.
        modules = re.findall(rf"\bfrom (\w+)[\w.]* import [^\n]*\b{word}\b", claim.source)
        if not is_telling or not all(map(self._index.ending_in, modules)):
            return None
        prefix, _, rest = mention.name.partition("_")
        if mention.name.isupper() and self._has(f"{prefix}_") and self._has(rest.lower()):
            return None  # settings are often read by a prefix and the name of a field
        loss = self._find("variable", word, word) if rest and mention.name.isupper() else None
        if loss is None and mention.form != "variable":
            if mention.name.rstrip("?!").endswith(word):
                loss = self._find("symbol", mention.name, word)
            # In `queue.push_all()`, `queue` may be a variable.
            if loss is None and is_compound(word) and not self._has(word):
                loss = self._find("symbol", word, word)
        is_ours = loss and not is_aside(loss.target.path)
        return loss if loss and is_ours and self._is_sure(loss, word) else None

    def of_comments(self, word: str) -> Loss | None:
        loss = self._find("symbol", word, word)
        return loss if loss and self._is_sure(loss, word) else None

    def comment_lines(self, path: str, word: str) -> dict[int, str] | None:
        """The lines of prose in a file's comments that have a word. None if its code has it."""
        content = self._index.content(path, self._head.oid(path))
        code = without_comments(path, content).text
        held = re.compile(rf"\b{word}\b")
        if held.search(code):
            return None
        found, lines = {}, (decoded(content) or "").split("\n")
        for n, (line, blanked) in enumerate(zip(lines, code.split("\n"), strict=False)):
            comment = line[len(blanked.rstrip()) :].strip()
            prose = re.sub(r"`[^`]*`", "`", comment.strip("#/*-!\"' \t"))
            is_prose = re.search(r"(?<![\w.])[A-Za-z]{2,} \S", prose) and not _CODE_LINE.search(
                prose
            )
            around = " ".join(lines[max(n - 1, 0) : n + 2])
            if held.search(comment) and is_prose and not mentions.is_of_the_past(around):
                found[n + 1] = comment
        return found

    def _has(self, word: str) -> bool:
        return word.encode() in self._index.words

    def _last_loss(self, kind: str, name: str, word: str) -> Loss | None:
        """While it only moved between files, a mention stayed true. `word` finds the lost lines."""
        pattern = _READS.get(kind, "").replace("WORD", word, 1).replace("NAME", re.escape(name))
        reads = re.compile(pattern.encode()).search
        latest: dict[str, int] = {}  # by path, the last step at which the file seemed to have it
        for step, path, lines in self._past.lost_lines(word):
            code = code_index.split_comments(path, lines)[0]
            if kind == "symbol":
                seems_to = code_index.may_declare(code, word)
            else:
                seems_to = kind == "flag" or reads(code) is not None
            if seems_to:
                latest.setdefault(path, step)

        def is_read(path: str, blob: str) -> bool:
            return reads(self._past.code(path, blob)) is not None

        own = [path for path in latest if not is_aside(path)]
        targets = [Target(path, f":{name}") for path in (own or list(latest))[:_MAX_FILES]]
        return Loss.last_of(
            self._past.symbol_loss(each, latest[each.path])
            if kind == "symbol"
            else self._past.loss(kind, each, partial(is_read, each.path), latest[each.path])
            for each in targets
        )

    def _is_sure(self, loss: Loss, word: str) -> bool:
        """No, if a parser finds the word in code, or if its class has since gained a base."""
        if any(self.comment_lines(p, word) is None for p in self.only_in_comments.get(word, ())):
            return False
        path, owner = loss.target.path, "".join(parts_of(loss.target.name)[:-1])
        header = re.compile(rf"\bclass {re.escape(owner)}\b([^{{\n]*)".encode())
        blobs = self._past.timeline.before(loss.step).oid(path), self._head.oid(path)
        then, now = (words_in(b" ".join(header.findall(self._past.code(path, b)))) for b in blobs)
        return not owner or not (now if self._has(word) else set(now) - set(then))


# npm scripts, make targets and just recipes.

_FILES = {
    "make": re.compile(r"(?i)(?:^|/)(?:gnu)?makefile[^/]*$|\.(?:mk|make|mak)$"),
    "just": re.compile(r"(?i)(?:^|[/.])justfile$|\.just$"),
    "npm": re.compile(r"(?:^|/)package\.json$"),
}
_TARGETS = re.compile(r"^(?!\.PHONY)([^\s#=:][^#=:\n]*):(?!=)", re.MULTILINE)
_LIST = re.compile(r"^\w+ *[:+?]?=((?:.*\\\n)*.*)", re.MULTILINE)
_RECIPE = re.compile(r"^(?:alias |mod |@)?([\w-]+)(?:[^\n]*:(?!=)|(?= :=|$))", re.MULTILINE)


def script_loss(head: Snapshot, past: Past, mention: Mention) -> Loss | None:
    """A script of that name anywhere in the repository keeps the mention true."""
    tool, name = mention.tool if mention.tool in _FILES else "npm", mention.name
    # Without `run`, pnpm and its like prefer their own commands, and also run a dependency's.
    is_loose = tool != mention.tool and " run " not in mention.text
    tables = ["scripts", "dependencies", "devDependencies"] if is_loose else ["scripts"]

    def runs(tables: list[str], path: str, blob: str) -> bool:
        content = past.index.content(path, blob)
        is_possible = name.encode() in content or tool == "make"
        return is_possible and _runs(tool, documents.text_of(content), name, tables)

    paths = [p for p in past.timeline.versions if _FILES[tool].search(p) and not is_foreign(p)]
    runs_today = any(runs(tables, path, head.oid(path)) for path in paths)
    if runs_today or (is_loose and words.is_a("npm command", name)):
        return None
    own = (Target(path, f":{name}") for path in paths if not is_aside(path))
    losses = (past.loss("script", each, partial(runs, ["scripts"], each.path)) for each in own)
    return Loss.last_of(losses)


def _runs(tool: str, text: str, name: str, tables: list[str]) -> bool:
    if tool == "just":
        return name in _RECIPE.findall(text)
    if tool == "npm":
        with suppress(ParseError):
            return any(name in section(load_json(text), table) for table in tables)
        return False
    # `build-%:` and `$(TOOLS):` stand for many targets.
    targets = " ".join(_TARGETS.findall(text)).split()
    stems = (each.split("%", 1) for each in targets if "%" in each and each != "%")
    listed = " ".join(_LIST.findall(text)).split() if "$" in "".join(targets) else []
    fits_a_stem = any(name.startswith(start) and name.endswith(end) for start, end in stems)
    return fits_a_stem or name in targets + listed
