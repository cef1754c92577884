"""Use cases for coding agents."""
