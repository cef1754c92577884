"""Checks of rules: sentences that must stay true of the repository."""
