"""An imported record's document as HTML.

A parser only gives the structure. Every tag is written here and all text is escaped, so a
document's own HTML stays text, and its pictures become links.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable
from html import escape
from typing import TYPE_CHECKING

from markupsafe import Markup

from agent_journal.model import path_kinds

if TYPE_CHECKING:
    from docutils import nodes
    from markdown_it.tree import SyntaxTreeNode

ANCHOR = "doc-"  # starts the id of each heading, so that none is an id of the page around it

_FRONT_MATTER = re.compile(r"\A(---|\+\+\+)[ \t]*\n(?=\w)(.*?)\n\1[ \t]*\n", re.DOTALL)
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
_BARE_URL = re.compile(r"(https?://[^\s<>]*[\w/=])")
_DOCUTILS_SETTINGS = {
    **dict.fromkeys(("file_insertion_enabled", "raw_enabled", "warning_stream"), False),
    **dict.fromkeys(("doctitle_xform", "docinfo_xform"), False),
    "_disable_config": True,
    "halt_level": 5,
    "syntax_highlight": "none",
}
# The nodes of docutils that each tag stands for. Any other node gives just its content.
_NODES = """
    p:paragraph,caption,line,title,attribution  blockquote:block_quote  tr:row  code:literal
    ul:bullet_list  ol:enumerated_list  li:list_item  em:emphasis,title_reference
    dl:definition_list,field_list  dt:term,field_name  dd:definition,field_body
    strong:strong,rubric  sup:superscript,footnote_reference,citation_reference,label
"""
_TAGS = {
    name: tag for tag, names in re.findall(r"(\w+):(\S+)", _NODES) for name in names.split(",")
}


class Document:
    def __init__(self, path: str, text: str, address: Callable[[str], str | None]) -> None:
        """`address` says where a link leads on the site, if anywhere."""
        self._address = address
        self._headings: list[tuple[int, str, str]] = []  # the level, words and HTML of each
        self._anchors: Counter[str] = Counter()
        readers = {"markdown": self._read_markdown, "restructured": self._read_restructured}
        try:
            self.html = Markup(readers.get(path_kinds.markup(path) or "", _as_written)(text))
        except Exception:  # Odd input makes docutils raise all kinds, and the text is still good.
            self.html, self._headings = Markup(_as_written(text)), []

    def section(self, slug: str) -> Markup | None:
        """One decision of a file that has many, by the first words of its heading."""
        for number, (level, words, html) in enumerate(self._headings):
            if words.startswith(_words(slug)):
                later = (each for each in self._headings[number + 1 :] if each[0] <= level)
                end = next((self.html.index(each[2]) for each in later), None)
                return self.html[self.html.index(html) : end]
        return None

    def _read_markdown(self, text: str) -> str:
        from markdown_it import MarkdownIt
        from markdown_it.tree import SyntaxTreeNode

        front = _FRONT_MATTER.match(text)
        parser = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"])
        tree = SyntaxTreeNode(parser.parse(text[front.end() :] if front else text))
        return (_listing(front[2]) if front else "") + "".join(map(self._markdown, tree.children))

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

        return self._restructured(publish_doctree(text, settings_overrides=_DOCUTILS_SETTINGS), 0)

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
        html = f'<{tag} id="{ANCHOR}{escape(slug)}{f"-{repeats}" * bool(repeats)}">{inner}</{tag}>'
        self._headings.append((level, _words(text), html))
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


def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text.lower())) + " "
