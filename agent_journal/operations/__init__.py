"""The use cases, in groups that do not import each other. They return results and never print."""
