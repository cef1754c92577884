"""Use cases that show what the journal holds."""
