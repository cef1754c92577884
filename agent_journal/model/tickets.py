"""How a ticket is named without its URL: `#12`, `owner/repo#12`, `!12` or `OPS-7`."""

KEY_PREFIX = "[A-Z][A-Z0-9_]*-"  # of a Jira key
SHORT = rf"(?:(?P<project>[\w.-]+/[\w./-]+)?(?P<sign>[#!])|{KEY_PREFIX})(?P<number>[0-9]+)"
