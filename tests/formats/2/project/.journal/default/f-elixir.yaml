# yaml-language-server: $schema=../../.journal-schema/record.schema.json
schema: 2
id: f-elixir
kind: finding
time: '2026-12-25T15:58:38.226Z'
author: agent
claim: A symbol in elixir
influences:
- type: codebase
  role: decisive
  ref: languages/queue.ex:App.Queue.parse
  pin:
    path: languages/queue.ex
    symbol: App.Queue.parse
    blob: 53d8bbb454fdc06a8cccb3090e5a4c9aba196ee3
    fingerprint: v2:6e0021.5855109e9f.0.4bb39a16fb.0.142ae7ec929f3080.9
base: c46977d2288220f9e9133bc745e118385e092bb0
