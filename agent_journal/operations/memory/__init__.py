"""Use cases that find entries, and that track which are used."""
