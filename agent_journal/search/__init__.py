"""Memory: `search`, `handshake`, `review`, `sync`, `stats` and `curate`."""
