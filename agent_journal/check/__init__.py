"""Checking: `decay`, `rule`, `explain`, `diff`, `watch` and what the git hooks say."""
