"""A file's text without its comments. Parsers load when a file first needs them."""

from agent_journal.code.comments.code_text import CodeText, decoded, without_comments

__all__ = ["CodeText", "decoded", "without_comments"]
