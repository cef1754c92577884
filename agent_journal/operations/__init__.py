"""One file per use case. Each returns a result in the shape of its JSON, and never prints."""
