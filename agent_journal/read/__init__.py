"""The commands that read the journal: `show`, `why`, `digest`, `handshake`, `review` and so on."""
