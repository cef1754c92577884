"""Revisions of the rules by which files are read. A pin is judged by those that it was made with.

To change what any fingerprint would be, raise `NEWEST` and keep the old behaviour in `old_pins.py`.
Then add the number to the format's row in `formats.py` or, for code that all share, to `SHARED`.
"""

FIRST = 1
# This one brought parameters, list items by identity, excerpts, casts as annotations, respellings,
# multi-byte encodings, and the comparison of unparsed text as it is written.
SECOND = 2
NEWEST = 2

SHARED: tuple[int, ...] = (SECOND,)
