# yaml-language-server: $schema=../../.journal-schema/record.schema.json
schema: 1
id: f-bash
kind: finding
time: '2026-12-25T15:58:35.454Z'
author: agent
claim: A symbol in bash
influences:
- type: codebase
  role: decisive
  ref: languages/queue.sh:parse
  pin:
    path: languages/queue.sh
    symbol: parse
    blob: 5ed00c42a993c74e01f10b8ffdeca9d36cba98a0
    fingerprint: v1:f0161e.d1699102a4.0.ab8c69be25.0.4ba3e355d0b11533.9
base: c46977d2288220f9e9133bc745e118385e092bb0
