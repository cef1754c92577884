"""Verdicts on citations of code, records, commits, environments, URLs and tickets."""
