"""The only place that opens a connection: what pages and trackers say."""
