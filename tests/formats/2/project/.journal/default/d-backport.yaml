# yaml-language-server: $schema=../../.journal-schema/record.schema.json
schema: 2
id: d-backport
kind: decision
time: '2026-12-25T15:58:34.055Z'
author: agent
question: Do we keep the backport?
chosen: Yes, for now
until:
- version pyproject.toml:project.requires-python >= 3.12
- date 2020-01-01
- closed up/stream#1
influences:
- type: url
  role: decisive
  ref: https://example.com/backport
base: c46977d2288220f9e9133bc745e118385e092bb0
