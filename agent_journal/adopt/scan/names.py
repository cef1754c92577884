"""Symbols, flags and environment variables that the code once had, and lacks today."""

from __future__ import annotations

import re
from functools import cache, partial

from agent_journal.adopt import code_index
from agent_journal.adopt.code_index import is_aside, parts_of, words_in
from agent_journal.adopt.mentions import Mention, is_compound
from agent_journal.adopt.scan import claims
from agent_journal.adopt.scan.past import Loss, Past
from agent_journal.git.snapshot import Snapshot
from agent_journal.model.refs import Target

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


class Names:
    def __init__(self, head: Snapshot, past: Past) -> None:
        self._head = head
        self._past = past
        self._index = past.index
        self._find = cache(self._last_loss)
        self.only_in_comments: dict[str, list[str]] = {}  # words, each with its files
        for path, comments in self._index.search(head, bool).items():
            for word in set(words_in(comments)) - self._index.words:
                self.only_in_comments.setdefault(word.decode(), []).append(path)

    def absent_word(self, mention: Mention) -> str:
        """The word to look for in history. Empty if today's code has the name."""
        if mention.form == "flag":  # it is often made from the name of a field or a parameter
            parts = re.split("[-_]", mention.name)
            pascal = "".join(map(str.capitalize, parts))
            is_used = any(map(self._has, ["_".join(parts), pascal, pascal[0].lower() + pascal[1:]]))
            return mention.name.replace("-", "_") * (not is_used)
        if not (mention.is_bare_symbol or mention.form == "variable") or not mention.name.isascii():
            return ""
        *owner, word = parts_of(mention.name)
        if not (self._has(word) and owner and self._has(owner[0])):
            return "".join(owner) if self._has(word) else word
        named, holders = (self._index.files_with(each, self._head) for each in (owner[0], word))
        return word * (not any(p in named or owner[0].lower() in p.lower() for p in holders))

    def of_page(self, claim: claims.Claim, source: str) -> Loss | None:
        mention, word = claim.mention, self.absent_word(claim.mention)
        if not self._past.lost_lines(word):
            return None
        if mention.form == "flag":
            spellings = mention.name, "--" + mention.name.removeprefix("no-")
            is_used = any(any(self._index.files_using(each, self._head)) for each in spellings)
            return None if is_used else self._find("flag", mention.name, word)
        is_telling = claim.is_front or mention.called or is_compound(mention.name)
        # The page's own example may take the name from another project.
        modules = re.findall(rf"\bfrom (\w+)[\w.]* import [^\n]*\b{word}\b", source)
        if not is_telling or not all(map(self._index.ending_in, modules)):
            return None
        prefix, _, rest = mention.name.partition("_")
        if mention.name.isupper() and self._has(f"{prefix}_") and self._has(rest.lower()):
            return None  # settings are often read by a prefix and the name of a field
        loss = self._find("variable", word, word) if rest and mention.name.isupper() else None
        if loss is None and mention.form != "variable":
            # In `queue.push_all()`, `queue` may be a variable.
            is_alone = is_compound(word) and not self._has(word)
            names = [mention.name] * mention.name.rstrip("?!").endswith(word) + [word] * is_alone
            loss = next(filter(None, (self._find("symbol", name, word) for name in names)), None)
        is_ours = loss and not is_aside(loss.target.path)
        return loss if loss and is_ours and self._is_sure(loss, word) else None

    def of_comments(self, word: str) -> Loss | None:
        loss = self._find("symbol", word, word)
        return loss if loss and self._is_sure(loss, word) else None

    def comment_lines(self, path: str, word: str) -> dict[int, str] | None:
        return claims.comment_lines(path, self._index.content(path, self._head.oid(path)), word)

    def _has(self, word: str) -> bool:
        return word.encode() in self._index.words

    def _last_loss(self, kind: str, name: str, word: str) -> Loss | None:
        """While it only moved between files, a mention stayed true. `word` finds the lost lines."""
        pattern = _READS.get(kind, "").replace("WORD", word, 1).replace("NAME", re.escape(name))
        reads = re.compile(pattern.encode()).search
        latest: dict[str, int] = {}
        for step, path, lines in self._past.lost_lines(word):
            code = code_index.split_comments(path, lines)[0]
            if (
                code_index.may_declare(code, word)
                if kind == "symbol"
                else kind == "flag" or reads(code)
            ):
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
