"""The search for where missing code went."""
