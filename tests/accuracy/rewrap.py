"""Lay files out afresh, for a language whose formatter is not at hand or leaves lines as they are.

Comments go, indentation doubles, and a line breaks after each comma inside round or square
brackets. Pygments says what is code, so the engine has no say.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

from pygments.lexers import get_lexer_for_filename
from pygments.token import Comment, String


def rewrapped(path: Path) -> Iterator[str]:
    text = path.read_text()
    brackets, margin, line = [], "", ""
    for offset, kind, token in get_lexer_for_filename(path.name).get_tokens_unprocessed(text):
        if kind in String or kind in Comment.Preproc:
            line += token
            yield token
            continue
        is_comment = kind in Comment
        for at, character in enumerate(token, offset):
            if character == "\n":
                line = ""
            elif is_comment:
                continue
            elif character == " " and not line.strip():
                character = "  "
            elif character in "([{":
                brackets.append(character)
            elif character in ")]}":
                del brackets[-1:]
            elif character == "," and brackets[-1:] in (["("], ["["]):
                start = text.rfind("\n", 0, at) + 1
                # A string's interpolation cannot span lines.
                if text.count('"', start, at) % 2 == 0 and not re.search(r"[\\$][({]", line):
                    margin = re.match(" *", line)[0]
                    character = f",\n{margin}    "
            line += character if character != "\n" else ""
            yield character


if __name__ == "__main__":
    for file in map(Path, sys.argv[1:]):
        file.write_text("".join(rewrapped(file)))
