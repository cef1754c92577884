"""`scan`: the code that a repository's own prose names, and that is gone."""
