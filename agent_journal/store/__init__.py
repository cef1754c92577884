"""What lies on disk: record files, the config, the cache and the usage log."""
