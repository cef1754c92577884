"""Use cases that set a repository up."""
