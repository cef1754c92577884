# yaml-language-server: $schema=../../.journal-schema/record.schema.json
schema: 1
id: f-go
kind: finding
time: '2026-12-25T15:58:38.591Z'
author: agent
claim: A symbol in go
influences:
- type: codebase
  role: decisive
  ref: languages/queue.go:Parse
  pin:
    path: languages/queue.go
    symbol: Parse
    blob: 115a8f87f3318e3a7437117d742d55aa3c85d5cd
    fingerprint: v1:910e84.ef76345c44.0.c5ba4173ba.0.60e17ababa172145.9
base: c46977d2288220f9e9133bc745e118385e092bb0
