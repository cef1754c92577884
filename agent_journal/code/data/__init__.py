"""Data files. `documents` reads their values; the rest gives their key paths and fingerprints."""
