"""Users' text as HTML in which it stays text. Only this and `documents` make `Markup`."""

from __future__ import annotations

import re
from html import escape

from markupsafe import Markup

from agent_journal.model.wording import clip
from agent_journal.output.terminal import safe
from agent_journal.site.gathering import Excerpt

_BACKTICKS = re.compile(r"(?<![^\s(])`([^`\n]+)`(?![^\s.,;:)?!])")
_BLANK_LINES = re.compile(r"\n(?:[ \t]*\n)+")
_WEB = re.compile(r"https?://[^\s/\\][^\s]*", re.IGNORECASE)
# As at a terminal, but for line feeds: what would not show, or would turn the text around.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_FOLDERS = re.compile(r"(?<!\S)(?:[\w.@+-]+/){3,}")
_LONGEST_FOLDERS, _BRIEF_LENGTH = 36, 200
_JOINTS = re.compile(r"(?<=[/:_])(?=[^/:_\s])|(?<=\w)(?=\.[a-zA-Z])")
_HUNK = re.compile(r"@@ -(\d+)\S* \+(\d+)\S* @@")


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


def code(excerpt: Excerpt) -> Markup:
    rows: list[str] = []
    for passage in excerpt.passages:
        rows += ['<span class="line gap">\n</span>'] if rows else []
        for number, runs in enumerate(passage.lines, passage.first):
            spans = [
                f'<span class="{style}">{escape(text, False)}</span>'
                if style
                else escape(text, False)
                for style, text in zip(runs[::2], runs[1::2], strict=True)
            ]
            rows.append(f'<span class="line" data-n="{number}">{"".join(spans)}\n</span>')
    return Markup("".join(rows))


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
            rows += ['<span class="line gap">\n</span>'] if rows else []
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
