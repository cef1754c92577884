"""Setting up: `init` and `hooks`."""
