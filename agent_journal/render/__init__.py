"""Results as text, JSON, Markdown and annotations. All escaping happens here."""
