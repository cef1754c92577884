# yaml-language-server: $schema=../../.journal-schema/record.schema.json
schema: 1
id: f-csharp
kind: finding
time: '2026-12-25T15:58:36.919Z'
author: agent
claim: A symbol in csharp
influences:
- type: codebase
  role: decisive
  ref: languages/Queue.cs:Queue.Parse
  pin:
    path: languages/Queue.cs
    symbol: Queue.Parse
    blob: 0fad8010a264bfe234bb9d069ac371ab9edd65a1
    fingerprint: v1:32671f.296bc21f73.0.846ae6c33b.0.decfb5f40bca125d.9
base: c46977d2288220f9e9133bc745e118385e092bb0
