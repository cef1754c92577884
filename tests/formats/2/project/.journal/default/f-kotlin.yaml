# yaml-language-server: $schema=../../.journal-schema/record.schema.json
schema: 1
id: f-kotlin
kind: finding
time: '2026-12-25T15:58:41.059Z'
author: agent
claim: A symbol in kotlin
influences:
- type: codebase
  role: decisive
  ref: languages/Queue.kt:parse
  pin:
    path: languages/Queue.kt
    symbol: parse
    blob: 096e1864891cbddc98a0409f0c631aac0caf9840
    fingerprint: v1:23aa72.434dbfac85.0.a080566691.0.f5a47cd9ea13e677.9
base: c46977d2288220f9e9133bc745e118385e092bb0
