"""Data files.

`documents` gives their values to those who read them, and `outline` their key paths and
fingerprints to those who cite them.
"""
