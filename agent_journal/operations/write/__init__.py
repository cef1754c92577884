"""Use cases that add records."""
