# yaml-language-server: $schema=../../.journal-schema/record.schema.json
schema: 1
id: f-json
kind: finding
time: '2026-12-25T15:58:40.453Z'
author: agent
claim: A symbol in json
influences:
- type: codebase
  role: decisive
  ref: languages/package.json:engines.node
  pin:
    path: languages/package.json
    symbol: engines.node
    blob: e3d54bdf2f2f4f42e2a0a113519138df9310b9d3
    fingerprint: v1:e5b197.0.0.0.1aaf981f60.1aaf981f604ce6a6.1
base: c46977d2288220f9e9133bc745e118385e092bb0
