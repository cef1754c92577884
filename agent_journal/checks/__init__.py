"""One checker per kind of citation; `table` maps them and `run` applies them."""
