# yaml-language-server: $schema=../../.journal-schema/record.schema.json
schema: 2
id: c-forms
kind: constraint
time: '2026-12-25T15:58:33.464Z'
author: agent
statement: The queue stays small
rules:
- value src/queue.py:SLOTS <= 1024
- no match \bprint\( in src/**/*.py
- no dependency celery except languages
- no runtime-dependency * but anyio httpcore in pyproject.toml
- no path **/*.lock
- text USER in every Dockerfile with comments
- version pyproject.toml:project.requires-python >= 3.10
base: c46977d2288220f9e9133bc745e118385e092bb0
