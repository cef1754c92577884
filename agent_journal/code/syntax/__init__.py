"""The engine that reads every programming language, given its table."""
