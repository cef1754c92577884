"""One table for each programming language."""
