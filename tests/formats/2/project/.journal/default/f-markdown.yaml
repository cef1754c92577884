# yaml-language-server: $schema=../../.journal-schema/record.schema.json
schema: 1
id: f-markdown
kind: finding
time: '2026-12-25T15:58:42.064Z'
author: agent
claim: A symbol in markdown
influences:
- type: codebase
  role: decisive
  ref: languages/guide.md:Retry policy, v1.2
  pin:
    path: languages/guide.md
    symbol: Retry policy, v1.2
    blob: 35e218b5d2eaf6c52e298c0263e24abd8a1ea182
    fingerprint: v1:728cfb.0.0.561f8e7ca6.0.561f8e7ca6cd2d64.8
base: c46977d2288220f9e9133bc745e118385e092bb0
