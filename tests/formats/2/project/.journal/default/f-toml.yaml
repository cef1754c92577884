# yaml-language-server: $schema=../../.journal-schema/record.schema.json
schema: 1
id: f-toml
kind: finding
time: '2026-12-25T15:58:45.668Z'
author: agent
claim: A symbol in toml
influences:
- type: codebase
  role: decisive
  ref: languages/pyproject.toml:project.requires-python
  pin:
    path: languages/pyproject.toml
    symbol: project.requires-python
    blob: 913bc08878632e4e9ef44c78410dc1761c3f7b00
    fingerprint: v1:1c0cf1.0.0.0.a4d558d929.a4d558d929015300.1
base: c46977d2288220f9e9133bc745e118385e092bb0
