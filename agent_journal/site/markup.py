"""Users' text, code and documents as HTML in which they stay text. Only this makes `Markup`."""

from __future__ import annotations

import posixpath
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from html import escape
from typing import TYPE_CHECKING, NamedTuple

import pygments
from markupsafe import Markup

from agent_journal.adopt import register
from agent_journal.model import path_kinds
from agent_journal.model.wording import clip
from agent_journal.output.terminal import safe

if TYPE_CHECKING:
    from docutils import nodes
    from markdown_it.tree import SyntaxTreeNode
    from pygments.lexer import Lexer

_BACKTICKS = re.compile(r"(?<![^\s(])`([^`\n]+)`(?![^\s.,;:)?!])")
_BLANK_LINES = re.compile(r"\n(?:[ \t]*\n)+")
_WEB = re.compile(r"https?://[^\s/\\][^\s]*", re.IGNORECASE)
# As at a terminal, but for line feeds: what would not show, or would turn the text around.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_FOLDERS = re.compile(r"(?<!\S)(?:[\w.@+-]+/){3,}")
_LONGEST_FOLDERS, _BRIEF_LENGTH = 36, 200
_JOINTS = re.compile(r"(?<=[/:_])(?=[^/:_\s])|(?<=\w)(?=\.[a-zA-Z])")
_HUNK = re.compile(r"@@ -(\d+)\S* \+(\d+)\S* @@")
_GAP = '<span class="line gap">\n</span>'


def printable(page: str) -> str:
    return _UNSAFE.sub(lambda found: safe(found[0]), page)


def web_address(ref: str | None) -> str | None:
    """The ref, if it is one that may be a link."""
    return ref if ref and ref.isprintable() and _WEB.fullmatch(ref) else None


def inline(text: str) -> Markup:
    """What stands in backticks is shown as code, which is still text."""
    return Markup(_inline(text))


def _inline(text: str) -> str:
    return _BACKTICKS.sub(r"<code>\1</code>", escape(text)) if "`" in text else escape(text)


def prose(text: str) -> Markup:
    """Blank lines part paragraphs, which keep their line breaks and their indentation."""
    paragraphs = _BLANK_LINES.split(text.replace("\r\n", "\n").strip("\n"))
    return Markup("".join(f'<p class="typed">{_inline(each)}</p>' for each in paragraphs))


def breakable(path: str) -> Markup:
    """A path or a ref, which a narrow screen breaks between its parts."""
    return Markup(_JOINTS.sub("<wbr>", escape(path)))


def brief(text: str) -> Markup:
    """A ref or a finding's detail for a list: of a long path, only the last folder is kept."""

    def shortened(found: re.Match[str]) -> str:
        folders = found[0]
        return folders if len(folders) <= _LONGEST_FOLDERS else f"…/{folders.split('/')[-2]}/"

    return breakable(clip(_FOLDERS.sub(shortened, text[: _BRIEF_LENGTH * 10]), _BRIEF_LENGTH))


def in_folder(ref: str, folder: str) -> Markup:
    """A ref whose folder is set lighter than the file and symbol that follow it."""
    if not folder or not ref.startswith(f"{folder}/"):
        return breakable(ref)
    light = Markup('<span class="folder">{}</span><wbr>').format(breakable(f"{folder}/"))
    return light + breakable(ref[len(folder) + 1 :])


# Lines of code, in a few colours. Pygments knows the languages.


COLOURS_STAMP = f"1.{pygments.__version__}"  # changes whenever the colours may
# By the start of the name of Pygments' token; the first that fits counts.
_STYLES = (
    ("Comment.Preproc", "keyword"),
    ("Comment", "comment"),
    ("Literal.String.Doc", "comment"),
    ("Literal.String", "string"),
    ("Literal.Number", "value"),
    ("Keyword.Constant", "value"),
    ("Keyword.Type", "value"),
    ("Keyword", "keyword"),
    ("Operator.Word", "keyword"),
    ("Name.Constant", "value"),
    ("Name.Function", "name"),
    ("Name.Class", "name"),
    ("Name.Decorator", "name"),
    ("Name.Tag", "name"),
    ("Generic.Heading", "name"),
    ("Generic.Subheading", "name"),
)
_NAMED_FILES = ("CMakeLists.txt",)  # whose extension would mislead


class Excerpt(NamedTuple):
    """The first lines of some cited code."""

    encoded: bytes  # what `code_lines` made of them
    left_out: int  # lines

    @property
    def html(self) -> Markup:
        return Markup(self.encoded.decode())


def code_lines(path: str, passages: Iterable[tuple[int, list[str]]]) -> str:
    """Each passage is the number of a line of the file, and the lines from there on."""
    return _GAP.join(
        "".join(
            f'<span class="line" data-n="{number}">{line}\n</span>'
            for number, line in enumerate(_coloured(path, lines), first)
        )
        for first, lines in passages
    )


def _coloured(path: str, lines: list[str]) -> Iterator[str]:
    name = posixpath.basename(path)
    extension = "" if name in _NAMED_FILES else posixpath.splitext(name)[1]
    lexer = _lexer(f"file{extension}" if extension else name)
    text = "\n".join(lines) + "\n"
    tokens = list(lexer.get_tokens_unprocessed(text)) if lexer else []
    # A few lexers drop or add text. The code matters more than its colours.
    if "".join([token[2] for token in tokens]) != text:
        yield from (_styled("", line) for line in lines)
        return
    runs: list[str] = []  # of one line: a style and a text, then the next style and text
    for _, kind, value in tokens:
        style = _style(kind)
        for index, part in enumerate(value.split("\n") if "\n" in value else (value,)):
            if index:
                yield "".join(map(_styled, runs[::2], runs[1::2]))
                runs = []
            if runs and (runs[-2] == style or part.isspace()):
                runs[-1] += part
            elif part:
                runs += (style, part)


@lru_cache(maxsize=256)
def _lexer(name: str) -> Lexer | None:
    from pygments.lexers import get_lexer_for_filename
    from pygments.util import ClassNotFound

    try:
        # An excerpt of PHP starts after `<?php`.
        return get_lexer_for_filename(name, startinline=True)
    except ClassNotFound:
        return None


@lru_cache(maxsize=512)
def _style(kind: tuple[str, ...]) -> str:
    name = ".".join(kind)
    return next((style for start, style in _STYLES if name.startswith(start)), "")


def _styled(style: str, text: str) -> str:
    text = escape(text, quote=False)
    return f'<span class="{style}">{text}</span>' if style else text


# Diffs and documents.


def diff(text: str) -> Markup:
    """A unified diff, with the numbers of the lines as they are now."""
    lines, number = text.split("\n"), 0
    rows: list[str] = []
    # A header is `---` and `+++` before a hunk. A removed comment of SQL starts in the same way.
    headers = {
        index + offset
        for index, line in enumerate(lines[:-2])
        if line[:4] + lines[index + 1][:4] == "--- +++ " and _HUNK.fullmatch(lines[index + 2])
        for offset in (0, 1)
    }
    for index, line in enumerate(lines):
        if hunk := _HUNK.fullmatch(line):
            number = int(hunk[2])
            if rows:
                rows.append(_GAP)
        elif index in headers:
            continue
        elif line.startswith("-"):
            rows.append(f'<del class="line">{escape(line)}\n</del>')
        else:
            tag = "ins" if line.startswith("+") else "span"
            shown = number if line[:1] in "+ " else ""
            rows.append(f'<{tag} class="line" data-n="{shown}">{escape(line)}\n</{tag}>')
            number += 1
    return Markup("".join(rows))


# An imported record's document. A parser only gives its structure: every tag is written here, so
# the document's own HTML stays text, and its pictures become links.

ANCHOR = "doc-"  # starts the id of each heading, so that none is an id of the page around it

_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
_BARE_URL = re.compile(r"(https?://[^\s<>]*[\w/=])")
# The title and the fields stay in the text, and no configuration file is read.
_DOCUTILS_SETTINGS = {"doctitle_xform": False, "docinfo_xform": False, "_disable_config": True}
# The nodes of docutils that each tag stands for. Any other node gives just its content.
_NODES = {
    "p": ("paragraph", "caption", "line", "title", "attribution"),
    "blockquote": ("block_quote",),
    "tr": ("row",),
    "code": ("literal",),
    "ul": ("bullet_list",),
    "ol": ("enumerated_list",),
    "li": ("list_item",),
    "em": ("emphasis", "title_reference"),
    "dl": ("definition_list", "field_list"),
    "dt": ("term", "field_name"),
    "dd": ("definition", "field_body"),
    "strong": ("strong", "rubric"),
    "sup": ("superscript", "footnote_reference", "citation_reference", "label"),
}
_TAGS = {node: tag for tag, nodes in _NODES.items() for node in nodes}


class _Heading(NamedTuple):
    level: int
    slug: str
    html: str


class Document:
    def __init__(self, path: str, text: str, address: Callable[[str], str | None]) -> None:
        """`address` says where a link leads on the site, if anywhere."""
        self._address = address
        self._headings: list[_Heading] = []
        self._anchors: Counter[str] = Counter()
        readers = {"markdown": self._read_markdown, "restructured": self._read_restructured}
        try:
            self.html = Markup(readers.get(path_kinds.markup(path) or "", _as_written)(text))
        except Exception:  # Odd input makes docutils raise all kinds, and the text is still good.
            self.html, self._headings = Markup(_as_written(text)), []

    def section(self, name: str) -> Markup | None:
        """One decision of a file that has many, by the slug that `import` made of its heading."""
        # The slug leaves out a status at the end of the heading.
        fitting = [each for each in self._headings if f"{each.slug}-".startswith(f"{name}-")]
        if not fitting:
            return None
        start = min(fitting, key=lambda each: (each.slug != name, each.level))
        later = self._headings[self._headings.index(start) + 1 :]
        end = next(
            (self.html.index(each.html) for each in later if each.level <= start.level), None
        )
        return self.html[self.html.index(start.html) : end]

    def _read_markdown(self, text: str) -> str:
        from markdown_it.tree import SyntaxTreeNode

        from agent_journal.adopt.documents import markdown, split_front_matter

        front, text = split_front_matter(text)
        tree = SyntaxTreeNode(markdown.parser().parse(text))
        return (_listing(front) if front else "") + "".join(map(self._markdown, tree.children))

    def _markdown(self, node: SyntaxTreeNode) -> str:
        inner = "".join(map(self._markdown, node.children))
        match node.type:
            case "text":
                pieces = enumerate(_BARE_URL.split(node.content))
                return "".join(self._link(p, escape(p)) if n % 2 else escape(p) for n, p in pieces)
            case "softbreak":
                return "\n"
            case "hardbreak" | "hr":
                return f"<{node.tag}>"
            case "code_inline":
                return f"<code>{escape(node.content)}</code>"
            case "fence" | "code_block":
                return _listing(node.content)
            case "html_inline" | "html_block":
                raw = _COMMENT.sub("", node.content).strip()
                if re.fullmatch(r"<br ?/?>", raw):
                    return "<br>"
                return raw and (_as_written(raw) if node.block else f"<code>{escape(raw)}</code>")
            case "link":
                return self._link(str(node.attrs["href"]), inner)
            case "image":
                return self._picture(str(node.attrs["src"]), node.content)
            case "heading":
                text = "".join(each.content for each in node.walk() if not each.children)
                slug = re.sub(r"[^\w\- ]", "", text.lower()).replace(" ", "-")
                if not node.level:
                    return self._heading(int(node.tag[1]), text, slug, inner)
                return f"<p><strong>{inner}</strong></p>"
            case "ordered_list":
                return f'<ol start="{int(node.attrs.get("start", 1))}">{inner}</ol>'
            case "table":
                return f'<table tabindex="0">{inner}</table>'
        return f"<{node.tag}>{inner}</{node.tag}>" if node.tag and not node.hidden else inner

    def _read_restructured(self, text: str) -> str:
        from docutils.core import publish_doctree

        from agent_journal.adopt.documents.restructured import SETTINGS

        tree = publish_doctree(text, settings_overrides=SETTINGS | _DOCUTILS_SETTINGS)
        return self._restructured(tree, 0)

    def _restructured(self, node: nodes.Node, level: int) -> str:
        from docutils import nodes

        if not isinstance(node, nodes.Element):
            return escape(node.astext())
        if isinstance(node, nodes.comment | nodes.substitution_definition):
            return ""
        if isinstance(node, nodes.system_message):
            # What docutils could not read, such as a directive of Sphinx, is shown as written.
            texts = [each.astext() for each in node.findall(nodes.literal_block)]
            return "".join(_listing(t) for t in texts if node["level"] > 2 or t.startswith(".. "))
        if isinstance(node, nodes.FixedTextElement):
            return _listing(node.astext())
        if isinstance(node, nodes.image):
            return self._picture(node["uri"], node.get("alt", ""))
        level += isinstance(node, nodes.section)
        inner = "".join(self._restructured(child, level) for child in node.children)
        if isinstance(node, nodes.title) and isinstance(node.parent, nodes.section):
            return self._heading(level, node.astext(), "".join(node.parent["ids"][:1]), inner)
        if isinstance(node, nodes.reference):
            return self._link(node.get("refuri") or f"#{node.get('refid', '')}", inner)
        if isinstance(node, nodes.Admonition):
            return f"<blockquote><p><strong>{node.tagname.title()}</strong></p>{inner}</blockquote>"
        if isinstance(node, nodes.table):
            return f'<table tabindex="0">{inner}</table>'
        if isinstance(node, nodes.entry):
            cell = "th" if isinstance(node.parent.parent, nodes.thead) else "td"
            columns, rows = (node.get(more, 0) + 1 for more in ("morecols", "morerows"))
            return f'<{cell} colspan="{columns}" rowspan="{rows}">{inner}</{cell}>'
        tag = _TAGS.get(node.tagname)
        return f"<{tag}>{inner}</{tag}>" if tag else inner

    def _heading(self, level: int, text: str, slug: str, inner: str) -> str:
        repeats, tag = self._anchors[slug], f"h{min(level + 1, 6)}"
        self._anchors[slug] += 1
        anchor = f"{slug}-{repeats}" if repeats else slug
        html = f'<{tag} id="{ANCHOR}{escape(anchor)}">{inner}</{tag}>'
        self._headings.append(_Heading(level, register.slug(text), html))
        return html

    def _link(self, target: str, inner: str) -> str:
        inner = re.sub(r"</?a\b[^>]*>", "", inner)  # Links cannot nest.
        if address := self._address(target):
            return f'<a href="{escape(address)}">{inner}</a>'
        return inner if escape(target) in inner else f"{inner} <small>({escape(target)})</small>"

    def _picture(self, target: str, description: str) -> str:
        target = "embedded" if target.startswith("data:") else target
        return self._link(target, escape(f"[Picture: {description or target}]"))


def _listing(text: str) -> str:
    return f'<pre tabindex="0"><code>{escape(text.rstrip())}</code></pre>'


def _as_written(text: str) -> str:
    return f'<pre class="as-written">{escape(text)}</pre>'
