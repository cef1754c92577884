# yaml-language-server: $schema=../../.journal-schema/record.schema.json
schema: 1
id: f-javascript
kind: finding
time: '2026-12-25T15:58:39.818Z'
author: agent
claim: A symbol in javascript
influences:
- type: codebase
  role: decisive
  ref: languages/queue.js:parse
  pin:
    path: languages/queue.js
    symbol: parse
    blob: 3358620da5afb9e2fd7c367e32f9fd8d440ed9e8
    fingerprint: v1:f6ebbc.0d2b55b059.0.b4dcbcb0bd.0.8ce79b80187012ad.9
base: c46977d2288220f9e9133bc745e118385e092bb0
