"""The journal as static HTML. Templates escape all that they are given."""
