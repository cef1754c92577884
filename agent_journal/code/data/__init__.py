"""Key paths in JSON, YAML and TOML, compared by value."""
