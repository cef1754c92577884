# yaml-language-server: $schema=../../.journal-schema/record.schema.json
schema: 1
id: f-c
kind: finding
time: '2026-12-25T15:58:35.920Z'
author: agent
claim: A symbol in c
influences:
- type: codebase
  role: decisive
  ref: languages/queue.c:parse
  pin:
    path: languages/queue.c
    symbol: parse
    blob: f672f728a6403c68e988cbf29c65821ce70f737a
    fingerprint: v1:549e1e.feabbfa1d9.0.2e7f063773.0.7e9a83dca76f15d3.9
base: c46977d2288220f9e9133bc745e118385e092bb0
