"""One reader for each language: `read(text, language) -> FileImports`.

A reader looks for its keywords, has `scanning` say which of them stand in code, and reads the
statement at each. So a syntax error elsewhere in the file, or valid code that a grammar rejects,
hides nothing.
"""
