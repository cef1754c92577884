"""Repositories and read-only trees. git resolves names; pygit2 reads objects."""
