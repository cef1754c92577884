"""The HTML comments of a Markdown text. In a code block or span they are text."""

from __future__ import annotations

import re

from agent_journal.code.comments.ranges import Comments

_TOKEN = re.compile(
    # At the start of a line, a comment may run over several paragraphs.
    rb"(?m:^ {0,3})(?P<block><!--(?s:.*?)(?:-->|\Z))"
    rb"|(?P<inline><!--(?:(?!-->|<!--|\n\n)(?s:.))*+-->)"
    rb"|\\[<`\\]|(?P<ticks>`++)(?:(?:[^`\n]|\n(?!\n)|(?!(?P=ticks)(?!`))`++)*+(?P=ticks))?"
)


def find(text: bytes) -> Comments:
    if b"<!--" not in text:
        return Comments([])
    from markdown_it import MarkdownIt

    lines = text.split(b"\n")
    parser = MarkdownIt("commonmark").disable("inline")
    for token in parser.parse(text.decode().replace("\r", " ")):
        if token.type in ("fence", "code_block") and token.map:
            first, stop = token.map
            lines[first:stop] = [b" " * len(line) for line in lines[first:stop]]
    tokens = _TOKEN.finditer(b"\n".join(lines))
    ranges = [found.span(kind) for found in tokens for kind in ("block", "inline") if found[kind]]
    if ranges and ranges[-1][1] == len(text):
        return Comments(ranges[:-1], unsure=True)
    return Comments(ranges)
