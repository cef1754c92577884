# yaml-language-server: $schema=../../.journal-schema/record.schema.json
schema: 1
id: f-tsx
kind: finding
time: '2026-12-25T15:58:46.074Z'
author: agent
claim: A symbol in tsx
influences:
- type: codebase
  role: decisive
  ref: languages/queue.tsx:parse
  pin:
    path: languages/queue.tsx
    symbol: parse
    blob: fc801f6a07f868aa6c94b7282354ff8df4c8cbd4
    fingerprint: v1:402dce.0d2b55b059.0.b4dcbcb0bd.0.8ce79b80187012ad.9
base: c46977d2288220f9e9133bc745e118385e092bb0
