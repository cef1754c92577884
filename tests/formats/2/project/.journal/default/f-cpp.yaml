# yaml-language-server: $schema=../../.journal-schema/record.schema.json
schema: 1
id: f-cpp
kind: finding
time: '2026-12-25T15:58:36.377Z'
author: agent
claim: A symbol in cpp
influences:
- type: codebase
  role: decisive
  ref: languages/queue.cpp:parse
  pin:
    path: languages/queue.cpp
    symbol: parse
    blob: a030c17bacbd1c2a65b2457297c54b097cdd2cf9
    fingerprint: v1:279fce.feabbfa1d9.0.2e7f063773.0.7e9a83dca76f15d3.9
base: c46977d2288220f9e9133bc745e118385e092bb0
