"""From the prose that a team already has: `import` and `scan`.

Both read a page as a `Document` (documents/), find the `mentions` of code in it, and look those
up in a `code_index`. `scan/` reports the ones that went stale.

`import` starts in `importing`. It finds the records in some files (`sources`), reads the `status`
and the `decision` of each, gives it an id (`register`), and pins what it mentions (`citing`).
"""
