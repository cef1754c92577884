# yaml-language-server: $schema=../../.journal-schema/record.schema.json
schema: 1
id: f-typescript
kind: finding
time: '2026-12-25T15:58:46.501Z'
author: agent
claim: A symbol in typescript
influences:
- type: codebase
  role: decisive
  ref: languages/queue.ts:parse
  pin:
    path: languages/queue.ts
    symbol: parse
    blob: 363ff2d18da61d446d5dead1a74be3fb8cf4b081
    fingerprint: v1:93c6cc.0d2b55b059.0.b4dcbcb0bd.0.8ce79b80187012ad.9
base: c46977d2288220f9e9133bc745e118385e092bb0
