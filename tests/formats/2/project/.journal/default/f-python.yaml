# yaml-language-server: $schema=../../.journal-schema/record.schema.json
schema: 1
id: f-python
kind: finding
time: '2026-12-25T15:58:43.114Z'
author: agent
claim: A symbol in python
influences:
- type: codebase
  role: decisive
  ref: languages/queue.py:parse
  pin:
    path: languages/queue.py
    symbol: parse
    blob: b05e9401d3d35ba3b80352087e814ed7b5c2408e
    fingerprint: v1:da1b0f.7a531061f2.1ee090d568.76c83c4aa2.0.addd5917fe63f167.9
base: c46977d2288220f9e9133bc745e118385e092bb0
