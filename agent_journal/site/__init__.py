"""`site`: the journal as static pages."""
