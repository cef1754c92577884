# yaml-language-server: $schema=../../.journal-schema/record.schema.json
schema: 2
id: c-no-broker
kind: constraint
time: '2026-12-25T15:58:32.639Z'
author: agent
statement: The queue needs no broker
rationale: It must run on one machine
rules:
- no import redis in src
base: c46977d2288220f9e9133bc745e118385e092bb0
accepted:
- rule: no import redis in src
  violations:
  - path: src/legacy.py
    text: import redis
    blob: 1a472c13070549ed311b09847814b7d33ab3035f
