"""One file for each programming language, with a `LANGUAGE`. `java.py` is a short model.

To add one:

1. Write its file. `Language` below and `LanguageTable` say what each part is for. A node whose
   children do not cover its text, such as a string, needs a rewrite, or edits to it go unseen.
2. Add its row to `formats.py` and its grammar to pyproject.toml. Its files may have pins of lines
   already, so the row names a new revision.
3. Add `tests/code/languages/NAME.toml`, and a sample in `tests/code/imports/samples.py`.
4. Run the three measures in docs/figures.md on real code.

The golden fingerprints are frozen. To change one needs a new revision: `fingerprint.py` says how.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from agent_journal.code.layouts import Layout
from agent_journal.code.source import SourceText
from agent_journal.code.symbols import Outline
from agent_journal.code.syntax.expressions import Dialect
from agent_journal.code.syntax.import_reading import GapFinder, ImportReader, Naming
from agent_journal.code.syntax.lexer import NEVER
from agent_journal.code.syntax.table import LanguageTable


def read_tree(table: LanguageTable, source: SourceText) -> Outline:
    """The outline of a file that its grammar parses as a whole, as in most languages."""
    from agent_journal.code.syntax.reader import TreeReader

    return TreeReader(table, source).outline()


class Language(NamedTuple):
    """All that is known of a language. Nothing in it loads tree-sitter until a text is parsed."""

    table: LanguageTable  # its grammar, lexer, definitions and rewrites
    dialect: Dialect  # its literals and its arithmetic
    read_imports: ImportReader | None  # mostly made by `by_query`
    layout: type[Layout] = Layout  # resolves each import whose `kind` is this language's name
    read_outline: Callable[[LanguageTable, SourceText], Outline] = read_tree
    code_of: Callable[[bytes], bytes] = lambda text: text  # blanks what the grammar must not see
    # False where the patterns in `comments.py` find them better.
    parser_finds_comments: bool = True
    docstrings: bytes = NEVER  # a pattern for the strings that serve as comments
    inline_tests: bytes = b""  # a pattern for what marks the next item as test code
    gap_finders: Sequence[GapFinder] = ()  # for the ways to import that `read_imports` passes over
    naming: Naming | None = None  # without it, `use` and `call` can only look for mentions
