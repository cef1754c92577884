"""`search`, which starts in `hits`.

The `index` finds the entries that have every word of a query, as `words` spells them. Failing
that, `question` ranks the entries that have some, and `meaning` asks a model.
"""
