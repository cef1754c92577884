# yaml-language-server: $schema=../../.journal-schema/record.schema.json
schema: 2
id: f-lua
kind: finding
time: '2026-12-25T15:58:41.591Z'
author: agent
claim: A symbol in lua
influences:
- type: codebase
  role: decisive
  ref: languages/queue.lua:parse
  pin:
    path: languages/queue.lua
    symbol: parse
    blob: 4d8908e0a46901efc8ee55d3c63221dcb30400ff
    fingerprint: v2:22273c.0daf47ab5a.0.a55975c518.0.c363fcc571ada0d4.9
base: c46977d2288220f9e9133bc745e118385e092bb0
