# yaml-language-server: $schema=../../.journal-schema/record.schema.json
schema: 1
id: f-ruby
kind: finding
time: '2026-12-25T15:58:43.553Z'
author: agent
claim: A symbol in ruby
influences:
- type: codebase
  role: decisive
  ref: languages/queue.rb:parse
  pin:
    path: languages/queue.rb
    symbol: parse
    blob: 80cb9fe3dd648417f9105bcc4c040928e5f0f723
    fingerprint: v1:39eb55.e8f2c1accd.0.4473c4efce.0.880a48ea67aa5cac.9
base: c46977d2288220f9e9133bc745e118385e092bb0
