"""Verdicts on rules. Their grammar is part of the format: see `model/sentences.py`."""
