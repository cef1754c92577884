"""What in a text looks like a file or a symbol, where that may lead, and what is said of it."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from typing import Literal, NamedTuple
from urllib.parse import unquote

from agent_journal import code
from agent_journal.adopt import words
from agent_journal.adopt.documents import Block, Span
from agent_journal.git.repository import Repository
from agent_journal.model import path_kinds, refs
from agent_journal.remote import forge

# `import` knows the first four. A "tree" is a path in a drawing of folders.
Form = Literal["code", "prose", "link", "url", "command", "tree", "script", "flag", "variable"]

_LONGEST = 300
_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?!\d|:)|//", re.IGNORECASE)
PLACEHOLDER = re.compile(r"[*?{}<>\[\]$…]|\.\.\.|\b(?:[xX]{3,}|N{3,}|YYYY\w*|path/to|foo)\b")
_SYMBOL = re.compile(r"[A-Za-z_]\w*(?:(?:\.|::|#|->|\\)[A-Za-z_]\w*)*[?!]?")
_CALL = re.compile(rf"({_SYMBOL.pattern})\([^()]*\)")
_PATH = re.compile(r"[\w.@+/\\-]+(?:(?:::?|#)[\w.:#-]+)?")
_IN_PROSE = re.compile(
    r"https?://[^\s<>()`]+"
    r"|(?<![\w./@*{}<>$:-])(?:[\w./-]{1,200}\.[A-Za-z]\w{0,7}(?:::?[\w.]+)?|\w[\w.]{0,200}\(\))"
    r"(?![\w/*{<(-])"
)
_FILE_WITHOUT_PARSER = re.compile(
    r".*\.(?:txt|cfg|ini|conf|lock|html|scss|sql|proto|gradle|erb|rst|mod|env)|[A-Z]\w+file"
)
_COMPOUND = re.compile(r"[^\W_][_.:#>\\-]+[^\W_]|[a-z\d][A-Z]|[A-Z]{2}[a-z]{2}|^[_.]\w")

_REMOVAL = words.any_of("removal")
_NAMES_BEFORE = r"(?:`[^`]+`,? (?:and |or )?)*"
_NAMES_AFTER = r"(?:,?(?: and| or)? `[^`]+`)*"
_REMOVED_NEXT = re.compile(
    rf"\b(?:{_REMOVAL}(?:e|ing|al of)?|instead of)(?: \w+){{0,2}} {_NAMES_BEFORE}$", re.I
)
_IS_REMOVED = re.compile(
    rf"{_NAMES_AFTER}(?: \w+){{0,2}} (?:be|been|is|are|was|were) (?:\w+ )?{_REMOVAL}ed\b", re.I
)
_OF_THE_PAST = re.compile(rf"\b{words.any_of('of the past')}\b", re.IGNORECASE)
_DISOWNED = re.compile(rf"\b{words.any_of('disowned')} (?:\w+ )?{_NAMES_BEFORE}$", re.I)


class Mention(NamedTuple):
    text: str  # as written
    form: Form
    name: str  # a ref or a symbol; of a URL, the path and fragment
    called: bool = False
    project: str = ""  # of a URL
    revision: str = ""  # of a URL
    tool: str = ""  # what runs a script
    drawing: int = 0  # the line at which a tree starts

    @property
    def target(self) -> refs.Target:
        """The name read as a path, which may have a symbol or a line after it."""
        target = refs.readings(self.name)[0]
        return target._replace(path=target.path.lstrip("/"))

    @property
    def is_bare_symbol(self) -> bool:
        """Whether it may be a symbol that is given without its file."""
        is_name = self.form in ("code", "prose") and _SYMBOL.fullmatch(self.name) is not None
        return is_name and (self.called or not is_file_name(self.target.path))

    @property
    def is_link(self) -> bool:
        return self.form in ("link", "url")

    @property
    def may_be_partial(self) -> bool:
        """Whether it may give only the end of a path, as `net/client.py` may."""
        return self.form in ("code", "prose", "tree") and not self.name.startswith(("/", "../"))

    def places(self, folders: list[str]) -> list[str]:
        """Where it leads as a path, the likeliest first. `folders` have held the text."""
        if self.form in ("flag", "variable"):
            return []
        path = self.target.path
        if self.form == "url":
            return [path]
        if self.name.startswith("/"):  # `/users` is more likely a route than a folder
            return [path] if self.form == "link" or re.search("[./]", self.name[1:]) else []
        beside = [refs.clean(posixpath.join(folder, path)) for folder in folders]
        if self.name.startswith("../"):
            return beside
        if self.form == "link":
            return [*beside, path]
        is_path = re.search(r"[/\\]", self.name) or is_compound(path) or is_file_name(path)
        return anchored(path, folders) if is_path and not self.called else []

    def stands_in(self, source: str) -> bool:
        """Whether a file's source has it. A link changes its start when the file moves."""
        text = re.sub(r"^(?:\.\.?/)+|\(\)$", "", self.text)
        if f"`{self.text}`" in source:
            return True
        if not all(word in source for word in re.findall(r"[A-Za-z0-9]+", text)):
            return False
        # Markdown may escape an underscore, and a link a space.
        spelled = re.escape(text).replace("_", r"\\?_").replace(r"\ ", r"(?:\s+|%20)")
        starts = (found.start() for found in re.finditer(rf"{spelled}(?!(?<=\w)\w)", source))
        return any(not re.match(r"\w", source[start - 1 : start]) for start in starts)


def anchored(path: str, folders: list[str]) -> list[str]:
    """What a path means from each folder around a text, the nearest first, and from the root."""
    around = [outer for folder in folders for outer in refs.folders_of(f"{folder}/")[::-1]]
    return list(dict.fromkeys(refs.clean(posixpath.join(f, path)) for f in [*around, ""]))


def is_file_name(name: str) -> bool:
    """Whether a name without a folder has an ending, or a form, that only files have."""
    return bool(("." in name and code.family(name)) or _FILE_WITHOUT_PARSER.fullmatch(name))


def is_compound(name: str) -> bool:
    """Whether it is spelled as no ordinary word is."""
    return _COMPOUND.search(name) is not None


def in_block(block: Block) -> Iterator[tuple[Span, Mention]]:
    for span in block.links:
        if mention := of_link(span.value):
            yield span, mention
    for span in block.codes:
        link = next((s for s in block.links if s.start <= span.start < s.end), None)
        mention = of_code(span.value.strip())
        if mention and link is None:
            yield span, mention
        elif mention and link and mention.is_bare_symbol and (target := of_link(link.value)):
            # The link says which file is meant. One that leaves the project speaks of another's.
            path = target.name.partition("#")[0]
            if code.family(path) and not path_kinds.markup(path):
                yield span, target._replace(text=mention.text, name=f"{path}:{mention.name}")
    for found in _IN_PROSE.finditer(block.text):
        if any(s.start <= found.start() < s.end for s in (*block.codes, *block.links)):
            continue
        text = found[0].rstrip(".,;:")
        mention = of_code(text)
        if mention and mention.form == "url":
            yield Span(*found.span(), text), mention
        elif mention and (mention.called or "/" in text or is_file_name(text.partition(":")[0])):
            yield Span(*found.span(), text), mention._replace(form="prose")


def of_link(target: str) -> Mention | None:
    if (page := forge.parse_page(target, forge.FILES)) and "/" in page.rest:
        revision, _, path = page.rest.partition("/")
        name = unquote("".join([path, *target.partition("#")[1:]]))
        return Mention(target, "url", name, project=page.project, revision=revision)
    if target.startswith("mdc:"):  # Cursor's rules link from the root so
        return Mention(target[4:], "url", target[4:], revision="HEAD")
    is_foreign = _SCHEME.match(target) and not is_file_name(target.partition(":")[0])
    if is_foreign or target[:1] in ("", "#", "?") or len(target) > _LONGEST:
        return None
    return Mention(unquote(target), "link", unquote(re.sub(r"\?[^#]*", "", target)))


def of_code(text: str) -> Mention | None:
    if "://" in text:
        return of_link(text) if re.fullmatch(r"https?://\S+", text) else None
    if len(text) > _LONGEST:
        return None
    if call := _CALL.fullmatch(text):
        return Mention(text, "code", call[1], called=True)
    name = text.removesuffix("()")
    if _SYMBOL.fullmatch(name) or (_PATH.fullmatch(name) and not PLACEHOLDER.search(name)):
        is_telling = is_compound(name) or "/" in name or re.fullmatch(r"[A-Z][a-z]+", name)
        if is_telling and re.search(r"[^\W\d_]", name) and not name.startswith("-"):
            return Mention(text, "code", name)
    return None


def text_removes(block: Block, span: Span) -> bool:
    """As in "Remove `x`" and "`x` will be renamed"."""
    before = block.text[max(span.start - 200, 0) : span.start].replace("\n", " ")
    after = block.text[span.end : span.end + 200].replace("\n", " ")
    return bool(_REMOVED_NEXT.search(before) or _IS_REMOVED.match(after))


def text_calls_old(block: Block, span: Span) -> bool:
    """As in "the old `x`" and "We no longer have `x`"."""
    is_disowned = _DISOWNED.search(block.text, max(span.start - 200, 0), span.start)
    return bool(is_disowned) or is_of_the_past(block.sentence_around(span).text)


def is_of_the_past(text: str) -> bool:
    # A name such as `deprecated` says nothing of the past.
    return _OF_THE_PAST.search(" ".join(re.sub("`[^`]*`", "`", text).split())) is not None


class Hosting:
    """Whether the URL of a file on a forge leads to this project."""

    def __init__(self, repo: Repository, mentions: Iterable[Mention]) -> None:
        self._linked = set(map(_project, mentions))
        self._repo = repo
        self._resolve = cache(repo.resolve)

    def is_ours(self, url: Mention) -> bool:
        # With no remote to go by, a folder has to tell: every project has a README.md.
        is_named = _project(url) in self._projects if self._projects else "/" in url.name
        return is_named or not url.project or self.permalink(url) is not None

    def permalink(self, url: Mention) -> str | None:
        """The commit that the URL is fixed to."""
        is_id = re.fullmatch(r"[0-9a-f]{7,64}", url.revision)
        return self._resolve(url.revision) if is_id else None

    def follows_head(self, url: Mention) -> bool:
        """Whether it shows today's code, and not that of a commit, a tag or another branch."""
        return url.revision in self._main_lines and self.is_ours(url)

    @cached_property
    def _main_lines(self) -> set[str]:
        current = self._repo.ask("symbolic-ref", "--short", "--quiet", "HEAD") or "HEAD"
        return {"HEAD", "main", "master", "trunk", "develop", current}

    @cached_property
    def _projects(self) -> set[str]:
        """The names under which this repository is hosted. A fork, and a clone, keep the name."""
        hosted = filter(None, map(forge.parse_remote, self._repo.remote_urls()))
        folder = {os.path.basename(self._repo.root or "").lower()} & self._linked - {""}
        return {posixpath.basename(remote.path).lower() for remote in hosted} or folder


def _project(url: Mention) -> str:
    return url.project.rpartition("/")[2].lower()
