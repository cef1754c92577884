"""Reading: `show`, `trace`, `why`, `coverage`, `validate` and `digest`."""
