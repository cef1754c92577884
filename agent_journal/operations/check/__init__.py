"""Use cases that check citations against code."""
