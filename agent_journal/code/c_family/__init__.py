"""C and C++, whose macros no grammar can parse.

Brackets and semicolons cut the text into declarations, the grammar names each one once its
macros are gone, and what is compared is tokens. No step depends on layout or error recovery.
"""
